// A libcuda for machines without a GPU: enough for our addon and for UCX's cuda_copy and cuda_ipc.
// As with the real one, the host faults if it touches a device pointer, streams run on their own,
// and calls fail without a current context.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <thread>

#include "machine.h"

namespace {

enum {
  kOk = 0,
  kInvalidValue = 1,
  kOutOfMemory = 2,
  kNotInitialized = 3,
  kNoDevice = 100,
  kInvalidDevice = 101,
  kNoContext = 201,
  kNotReady = 600,
  kUnsupported = 801,
};

struct Context {
  int ordinal;
  FakeDevice* device;
  std::atomic<bool> active{false};
  std::atomic<uint64_t> usedBytes{0};
};

std::atomic<bool> initialized{false};
auto& visible = *new std::deque<Context>;
thread_local Context* contextStack[16];
thread_local int contextDepth = 0;

Context*& current() { return contextStack[contextDepth]; }

FakeDevice* deviceNamed(const std::string& token) {
  std::vector<FakeDevice*> gpus;
  for (auto& device : machine()) {
    if (token.size() > 4 && device.uuid().rfind(token, 0) == 0) return &device;
    std::string parent = findDevice(device.gpu, -1)->uuid();
    if (token == "MIG-" + parent + "/" + std::to_string(device.mig + 1) + "/0") return &device;
    if (device.mig < 0) gpus.push_back(&device);
  }
  if (getenv("FAKE_CUDA_REVERSED")) std::reverse(gpus.begin(), gpus.end());
  bool isIndex = !token.empty() && isdigit(token[0]) && stoul(token) < gpus.size();
  return isIndex ? gpus[stoul(token)] : nullptr;
}

// Device memory is a memfd, mapped twice: the address we hand out, and one that can be touched.
struct Memory {
  size_t size;
  char* bytes;
  int file;
  Context* context;
  uint64_t id;
  bool shareable;
};

auto& memoryMutex = *new std::recursive_mutex;
auto& memories = *new std::map<uint64_t, Memory>;

std::pair<const uint64_t, Memory>* memoryAt(uint64_t pointer) {
  std::lock_guard lock(memoryMutex);
  auto after = memories.upper_bound(pointer);
  if (after == memories.begin()) return nullptr;
  auto& entry = *--after;
  return pointer < entry.first + entry.second.size ? &entry : nullptr;
}

char* touchable(uint64_t pointer, size_t size) {
  auto* entry = memoryAt(pointer);
  if (entry == nullptr) return reinterpret_cast<char*>(pointer);
  if (pointer + size > entry->first + entry->second.size) abort();
  return entry->second.bytes + (pointer - entry->first);
}

uint64_t mapMemory(int file, size_t size, bool shareable) {
  static uint64_t nextId = 1;
  void* device = mmap(nullptr, size, PROT_NONE, MAP_SHARED, file, 0);
  void* bytes = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  std::lock_guard lock(memoryMutex);
  auto pointer = reinterpret_cast<uint64_t>(device);
  memories[pointer] = {size, static_cast<char*>(bytes), file, current(), nextId++, shareable};
  return pointer;
}

int allocate(uint64_t* pointer, size_t size, bool shareable) {
  if (!current()) return kNoContext;
  if (size == 0) return kInvalidValue;
  if (current()->usedBytes + size > current()->device->bytes) return kOutOfMemory;
  int file = memfd_create("fake-gpu", MFD_CLOEXEC);
  if (ftruncate(file, size) != 0) return kOutOfMemory;
  current()->usedBytes += size;
  *pointer = mapMemory(file, size, shareable);
  return kOk;
}

int unmapMemory(uint64_t pointer, bool owned) {
  std::lock_guard lock(memoryMutex);
  auto found = memories.find(pointer);
  if (found == memories.end()) return kInvalidValue;
  Memory& memory = found->second;
  if (owned) memory.context->usedBytes -= memory.size;
  munmap(reinterpret_cast<void*>(pointer), memory.size);
  munmap(memory.bytes, memory.size);
  close(memory.file);
  memories.erase(found);
  return kOk;
}

struct IpcHandle {
  int64_t process, file, size, padding[5];
};

class Stream {
 public:
  Stream() {
    std::thread([this] {
      for (std::unique_lock lock(mutex_);; tasks_.pop_front()) {
        queued_.wait(lock, [this] { return !tasks_.empty(); });
        auto& task = tasks_.front();
        lock.unlock();
        task();
        lock.lock();
      }
    }).detach();
  }

  std::shared_future<void> enqueue(std::function<void()> work) {
    std::lock_guard lock(mutex_);
    last_ = tasks_.emplace_back(std::move(work)).get_future();
    queued_.notify_one();
    return last_;
  }

  std::shared_future<void> last() {
    std::lock_guard lock(mutex_);
    return last_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable queued_;
  std::deque<std::packaged_task<void()>> tasks_;
  std::shared_future<void> last_;
};

using Event = std::shared_future<void>;

Stream* orDefault(Stream* stream) {
  if (reinterpret_cast<uintptr_t>(stream) > 2) return stream;
  static auto* defaultStream = new Stream;
  return defaultStream;
}

int enqueue(Stream* stream, std::function<void()> work) {
  if (!current()) return kNoContext;
  orDefault(stream)->enqueue(std::move(work));
  return kOk;
}

int copy(uint64_t to, uint64_t from, size_t size, Stream* stream) {
  return enqueue(stream, [=] { memcpy(touchable(to, size), touchable(from, size), size); });
}

template <typename Value>
int give(void* out, Value value) {
  memcpy(out, &value, sizeof value);
  return kOk;
}

}  // namespace

extern "C" {

int cuInit(unsigned) {
  static int status = [] {
    const char* list = getenv("CUDA_VISIBLE_DEVICES");
    for (const auto& token : split(list ? list : "0,1,2,3,4,5,6,7", ',')) {
      FakeDevice* device = deviceNamed(token);
      if (device == nullptr) break;
      Context& context = visible.emplace_back();
      context.ordinal = visible.size() - 1;
      context.device = device;
    }
    initialized = !visible.empty();
    return initialized ? kOk : kNoDevice;
  }();
  return status;
}
int cuDriverGetVersion(int* out) { return give(out, 13000); }
int cuGetErrorName(int, const char** out) { return give(out, "CUDA_ERROR_FAKE"); }
int cuGetErrorString(int status, const char** out) {
  return give(out, status == kNoContext ? "invalid device context" : "fake failure");
}

int cuDeviceGetCount(int* out) {
  return initialized ? give<int>(out, visible.size()) : kNotInitialized;
}
int cuDeviceGet(int* out, unsigned ordinal) {
  return ordinal < visible.size() ? give(out, ordinal) : kInvalidDevice;
}
int cuDeviceGetName(char* out, int size, int ordinal) {
  snprintf(out, size, "%s", visible.at(ordinal).device->name().c_str());
  return kOk;
}
int cuDeviceGetUuid_v2(uint8_t* out, int ordinal) {
  FakeDevice* device = visible.at(ordinal).device;
  const uint8_t uuid[16] = {0xfa, 0x4e, uint8_t(device->gpu), uint8_t(device->mig + 1)};
  memcpy(out, uuid, sizeof uuid);
  return kOk;
}
int cuDeviceTotalMem_v2(size_t* out, int ordinal) {
  return give(out, visible.at(ordinal).device->bytes);
}
int cuDeviceGetAttribute(int* out, int attribute, int ordinal) {
  enum { kPciBus = 33, kComputeMajor = 75 };
  if (attribute == kPciBus) return give(out, visible.at(ordinal).device->gpu + 1);
  return give(out, attribute == kComputeMajor ? 9 : 0);
}

int cuDevicePrimaryCtxGetState(int ordinal, unsigned* flags, int* active) {
  *flags = 0;
  return give<int>(active, visible.at(ordinal).active);
}
int cuDevicePrimaryCtxRetain(Context** out, unsigned ordinal) {
  if (ordinal >= visible.size()) return kInvalidDevice;
  visible[ordinal].active = true;
  return give(out, &visible[ordinal]);
}
int cuDevicePrimaryCtxRelease_v2(int) { return kOk; }
int cuCtxGetCurrent(Context** out) { return initialized ? give(out, current()) : kNotInitialized; }
int cuCtxSetCurrent(Context* context) { return give(&current(), context); }
int cuCtxPushCurrent_v2(Context* context) { return give(&contextStack[++contextDepth], context); }
int cuCtxPopCurrent_v2(Context** out) {
  if (out) *out = current();
  contextDepth--;
  return kOk;
}
int cuCtxGetDevice(int* out) { return current() ? give(out, current()->ordinal) : kNoContext; }
int cuCtxGetId(Context* context, uint64_t* out) {
  if (!context) context = current();
  return context ? give<uint64_t>(out, context->ordinal + 1) : kNoContext;
}

int cuMemGetInfo_v2(size_t* free, size_t* total) {
  if (!current()) return kNoContext;
  *total = current()->device->bytes;
  return give(free, *total - current()->usedBytes);
}
int cuMemAlloc_v2(uint64_t* out, size_t size) { return allocate(out, size, true); }
int cuMemAllocAsync(uint64_t* out, size_t size, Stream*) { return allocate(out, size, false); }
int cuMemFree_v2(uint64_t pointer) { return unmapMemory(pointer, true); }
int cuMemGetAddressRange_v2(uint64_t* start, size_t* size, uint64_t pointer) {
  auto* entry = memoryAt(pointer);
  if (!entry) return kInvalidValue;
  if (size) *size = entry->second.size;
  return start ? give(start, entry->first) : kOk;
}
int cuPointerGetAttribute(void* out, int attribute, uint64_t pointer) {
  auto* entry = memoryAt(pointer);
  if (!entry) return kInvalidValue;
  const Memory& memory = entry->second;
  switch (attribute) {
    case 1: return give(out, memory.context);
    case 2: return give(out, 2);  // memory type: device
    case 7: return give(out, memory.id);
    case 8: return give(out, 0);  // not managed
    case 9: return give(out, memory.context->ordinal);
    case 10: return give<int>(out, memory.shareable);
    case 11: return give(out, entry->first);
    case 12: return give(out, memory.size);
    default: return kOk;
  }
}
int cuPointerGetAttributes(unsigned count, int* attributes, void** out, uint64_t pointer) {
  for (unsigned i = 0; i < count; i++) {
    if (cuPointerGetAttribute(out[i], attributes[i], pointer) != kOk) give(out[i], 0);
  }
  return kOk;
}

int cuIpcGetMemHandle(IpcHandle* out, uint64_t pointer) {
  if (getenv("FAKE_CUDA_NO_IPC")) return kUnsupported;
  auto* entry = memoryAt(pointer);
  if (!entry || !entry->second.shareable) return kInvalidValue;
  return give(out, IpcHandle{getpid(), entry->second.file, int64_t(entry->second.size), {}});
}
int cuIpcOpenMemHandle_v2(uint64_t* out, IpcHandle handle, unsigned) {
  if (getenv("FAKE_CUDA_NO_IPC")) return kUnsupported;
  if (!current()) return kNoContext;
  std::string path = "/proc/" + std::to_string(handle.process) + "/fd/";
  int file = open((path + std::to_string(handle.file)).c_str(), O_RDWR | O_CLOEXEC);
  return file < 0 ? kInvalidValue : give(out, mapMemory(file, handle.size, false));
}
int cuIpcCloseMemHandle(uint64_t pointer) { return unmapMemory(pointer, false); }

static std::mutex streamsMutex;
static auto& streams = *new std::deque<Stream>;
int cuStreamCreate(Stream** out, unsigned) {
  std::lock_guard lock(streamsMutex);
  return current() ? give(out, &streams.emplace_back()) : kNoContext;
}
int cuStreamSynchronize(Stream* stream) {
  if (Event last = orDefault(stream)->last(); last.valid()) last.wait();
  return kOk;
}
int cuCtxSynchronize() {
  if (!current()) return kNoContext;
  std::lock_guard lock(streamsMutex);
  for (Stream& stream : streams) cuStreamSynchronize(&stream);
  return cuStreamSynchronize(nullptr);
}
int cuStreamIsCapturing(Stream*, int* out) { return give(out, 0); }
int cuThreadExchangeStreamCaptureMode(int*) { return kOk; }
int cuStreamWaitEvent(Stream* stream, Event* event, unsigned) {
  return enqueue(stream, [awaited = *event] {
    if (awaited.valid()) awaited.wait();
  });
}
int cuLaunchHostFunc(Stream* stream, void (*function)(void*), void* argument) {
  return enqueue(stream, [=] { function(argument); });
}
int cuStreamAddCallback(Stream* stream, void (*function)(Stream*, int, void*), void* argument,
                        unsigned) {
  return enqueue(stream, [=] { function(stream, kOk, argument); });
}
int cuEventCreate(Event** out, unsigned) { return current() ? give(out, new Event) : kNoContext; }
int cuEventRecord(Event* event, Stream* stream) {
  *event = orDefault(stream)->last();
  return kOk;
}
int cuCtxRecordEvent(Context*, Event* event) {
  std::vector<Event> pending;
  std::lock_guard lock(streamsMutex);
  for (Stream& stream : streams) pending.push_back(stream.last());
  pending.push_back(orDefault(nullptr)->last());
  static auto* watcher = new Stream;
  *event = watcher->enqueue([pending] {
    for (const Event& each : pending) {
      if (each.valid()) each.wait();
    }
  });
  return kOk;
}
int cuEventQuery(Event* event) {
  using namespace std::chrono_literals;
  return !event->valid() || event->wait_for(0s) == std::future_status::ready ? kOk : kNotReady;
}
int cuEventDestroy_v2(Event* event) {
  delete event;
  return kOk;
}

int cuMemsetD8Async(uint64_t pointer, uint8_t value, size_t size, Stream* stream) {
  return enqueue(stream, [=] { memset(touchable(pointer, size), value, size); });
}

#define COPY(name) \
  int name(uint64_t to, uint64_t from, size_t size, Stream* on) { return copy(to, from, size, on); }
COPY(cuMemcpyAsync)
COPY(cuMemcpyDtoDAsync_v2)
COPY(cuMemcpyDtoHAsync_v2)
COPY(cuMemcpyHtoDAsync_v2)

// The rest only has to exist for UCX's CUDA module to load.
#define RETURNS(status, name) \
  int name() { return status; }
RETURNS(kOk, cuMemHostRegister_v2)
RETURNS(kOk, cuMemHostUnregister)
RETURNS(kOk, cuPointerSetAttribute)
RETURNS(kOk, cuStreamDestroy_v2)
RETURNS(kUnsupported, cuGetProcAddress_v2)
RETURNS(kUnsupported, cuMemAddressFree)
RETURNS(kUnsupported, cuMemAddressReserve)
RETURNS(kUnsupported, cuMemAllocManaged)
RETURNS(kUnsupported, cuMemCreate)
RETURNS(kUnsupported, cuMemExportToShareableHandle)
RETURNS(kUnsupported, cuMemGetAllocationGranularity)
RETURNS(kUnsupported, cuMemGetAllocationPropertiesFromHandle)
RETURNS(kUnsupported, cuMemImportFromShareableHandle)
RETURNS(kUnsupported, cuMemMap)
RETURNS(kUnsupported, cuMemPoolDestroy)
RETURNS(kUnsupported, cuMemPoolExportPointer)
RETURNS(kUnsupported, cuMemPoolExportToShareableHandle)
RETURNS(kUnsupported, cuMemPoolImportFromShareableHandle)
RETURNS(kUnsupported, cuMemPoolImportPointer)
RETURNS(kUnsupported, cuMemPoolSetAccess)
RETURNS(kUnsupported, cuMemRangeGetAttribute)
RETURNS(kUnsupported, cuMemRelease)
RETURNS(kInvalidValue, cuMemRetainAllocationHandle)
RETURNS(kUnsupported, cuMemSetAccess)
RETURNS(kUnsupported, cuMemUnmap)
RETURNS(kUnsupported, cuMemcpyHtoD_v2)
}
