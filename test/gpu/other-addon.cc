// Stands for someone else's CUDA addon: calls any driver function that takes integers and pointers.
#include <dlfcn.h>
#include <node_api.h>
#include <unistd.h>

#include <cstdint>

// call(name, ...arguments): each argument is a bigint, or a BigUint64Array to pass by address.
static napi_value call(napi_env env, napi_callback_info info) {
  size_t count = 7;
  napi_value values[7];
  napi_get_cb_info(env, info, &count, values, nullptr, nullptr);
  char name[64];
  napi_get_value_string_utf8(env, values[0], name, sizeof name, nullptr);

  uint64_t words[6] = {};
  for (size_t i = 1; i < count; i++) {
    bool lossless;
    void* data = nullptr;
    if (napi_get_value_bigint_uint64(env, values[i], &words[i - 1], &lossless) == napi_ok) continue;
    napi_get_typedarray_info(env, values[i], nullptr, nullptr, &data, nullptr, nullptr);
    words[i - 1] = reinterpret_cast<uint64_t>(data);
  }
  using Function = int (*)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
  auto function = reinterpret_cast<Function>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
  napi_value status;
  napi_create_int32(env, function(words[0], words[1], words[2], words[3], words[4], words[5]),
                    &status);
  return status;
}

NAPI_MODULE_INIT() {
  napi_value function, sleep;
  napi_create_function(env, "call", NAPI_AUTO_LENGTH, call, nullptr, &function);
  napi_set_named_property(env, exports, "call", function);
  // A host function that holds a stream up for so many microseconds.
  napi_create_bigint_uint64(env, reinterpret_cast<uint64_t>(usleep), &sleep);
  napi_set_named_property(env, exports, "sleep", sleep);
  return exports;
}
