#include "binding.h"

namespace {

// Raise it, here and in packages/cuda/src/addon.ts, whenever a function changes.
constexpr int kInterfaceVersion = 4;

Napi::Object initialize(Napi::Env, Napi::Object exports) {
  exports["interfaceVersion"] = kInterfaceVersion;
  commyard::cuda::exportDeviceFunctions(exports);
  commyard::cuda::exportMemoryFunctions(exports);
  commyard::cuda::exportIpcFunctions(exports);
  return exports;
}

}  // namespace

NODE_API_MODULE(commyard_cuda, initialize)
