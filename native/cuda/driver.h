#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "library.h"

namespace commyard::cuda {

using Status = int;
using Ordinal = int;
using Address = uint64_t;
using ContextHandle = struct OpaqueContext*;
using Stream = struct OpaqueStream*;
using Event = struct OpaqueEvent*;
using IpcHandle = std::array<uint8_t, 64>;

constexpr Status kSuccess = 0;
constexpr Status kOutOfMemory = 2;
constexpr Status kNoDevice = 100;
constexpr Status kAlreadyMapped = 208;
constexpr Status kNotReady = 600;

// The few entry points of libcuda that we call, so that building needs no toolkit.
class Driver {
  Driver() = default;
  static constexpr const char* kFile = "libcuda.so.1";
  Library library_{kFile, "The CUDA driver"};

 public:
  // Loads the library at the first call.
  static const Driver& get();
  // Whether anything in this process has called cuInit. Loads nothing.
  static bool isInitialized();

  // Throws unless `status` is success. `action` follows "CUDA could not".
  void check(Status status, const char* action) const;

  Status (*init)(unsigned) = library_["cuInit"];
  Status (*version)(int*) = library_["cuDriverGetVersion"];
  Status (*errorName)(Status, const char**) = library_["cuGetErrorName"];
  Status (*errorText)(Status, const char**) = library_["cuGetErrorString"];

  Status (*deviceCount)(int*) = library_["cuDeviceGetCount"];
  Status (*deviceName)(char*, int, Ordinal) = library_["cuDeviceGetName"];
  Status (*deviceUuid)(uint8_t (*)[16], Ordinal) = library_["cuDeviceGetUuid_v2"];
  Status (*deviceBytes)(size_t*, Ordinal) = library_["cuDeviceTotalMem_v2"];

  Status (*primaryState)(Ordinal, unsigned*, int*) = library_["cuDevicePrimaryCtxGetState"];
  Status (*retainPrimary)(ContextHandle*, Ordinal) = library_["cuDevicePrimaryCtxRetain"];
  Status (*currentContext)(ContextHandle*) = library_["cuCtxGetCurrent"];
  Status (*currentDevice)(Ordinal*) = library_["cuCtxGetDevice"];
  Status (*setContext)(ContextHandle) = library_["cuCtxSetCurrent"];
  Status (*pushContext)(ContextHandle) = library_["cuCtxPushCurrent_v2"];
  Status (*popContext)(ContextHandle*) = library_["cuCtxPopCurrent_v2"];
  Status (*synchronizeContext)() = library_["cuCtxSynchronize"];

  Status (*memoryInfo)(size_t* free, size_t* total) = library_["cuMemGetInfo_v2"];
  Status (*allocate)(Address*, size_t) = library_["cuMemAlloc_v2"];
  Status (*free)(Address) = library_["cuMemFree_v2"];
  Status (*pointerAttribute)(void*, int, Address) = library_["cuPointerGetAttribute"];
  Status (*upload)(Address, const void*, size_t, Stream) = library_["cuMemcpyHtoDAsync_v2"];
  Status (*download)(void*, Address, size_t, Stream) = library_["cuMemcpyDtoHAsync_v2"];
  Status (*copy)(Address to, Address from, size_t, Stream) = library_["cuMemcpyDtoDAsync_v2"];
  Status (*fill)(Address, uint8_t, size_t, Stream) = library_["cuMemsetD8Async"];

  Status (*addressRange)(Address*, size_t*, Address) = library_["cuMemGetAddressRange_v2"];
  Status (*getIpcHandle)(IpcHandle*, Address) = library_["cuIpcGetMemHandle"];
  Status (*openIpcHandle)(Address*, IpcHandle, unsigned) = library_["cuIpcOpenMemHandle_v2"];
  Status (*closeIpcHandle)(Address) = library_["cuIpcCloseMemHandle"];

  Status (*createStream)(Stream*, unsigned) = library_["cuStreamCreate"];
  Status (*synchronize)(Stream) = library_["cuStreamSynchronize"];
  Status (*streamWait)(Stream, Event, unsigned) = library_["cuStreamWaitEvent"];
  Status (*createEvent)(Event*, unsigned) = library_["cuEventCreate"];
  Status (*recordEvent)(Event, Stream) = library_["cuEventRecord"];
  Status (*queryEvent)(Event) = library_["cuEventQuery"];
  Status (*destroyEvent)(Event) = library_["cuEventDestroy_v2"];
};

}  // namespace commyard::cuda
