#include <atomic>

#include "affinity.h"
#include "binding.h"
#include "context.h"
#include "nvml.h"

namespace commyard::cuda {
namespace {

Napi::Value fromNumber(Napi::Env env, double number) { return Napi::Number::New(env, number); }

Napi::Value fromDevice(Napi::Env env, const Device& device) {
  auto object = Napi::Object::New(env);
  object["uuid"] = device.uuid;
  object["name"] = device.name;
  object["totalBytes"] = static_cast<double>(device.totalBytes);
  return object;
}

Napi::Value fromContext(Napi::Env env, const Context& context) {
  auto object = Napi::Object::New(env);
  object["device"] = fromDevice(env, context.device);
  object["foreign"] = toArray(env, context.foreign, fromDevice);
  object["driverWasInitialized"] = context.driverWasInitialized;
  if (context.visibleList) object["visibleList"] = *context.visibleList;
  return object;
}

Napi::Value fromMigInstance(Napi::Env env, const MigInstance& instance) {
  auto object = Napi::Object::New(env);
  object["uuid"] = instance.uuid;
  object["gpuInstance"] = instance.gpuInstance;
  object["computeInstance"] = instance.computeInstance;
  return object;
}

Napi::Value fromGpu(Napi::Env env, const Gpu& gpu) {
  auto object = Napi::Object::New(env);
  object["nvmlIndex"] = gpu.nvmlIndex;
  object["uuid"] = gpu.uuid;
  object["name"] = gpu.name;
  object["totalBytes"] = static_cast<double>(gpu.totalBytes);
  object["bar1Bytes"] = static_cast<double>(gpu.bar1Bytes);
  object["cpus"] = toArray(env, gpu.cpus, fromNumber);
  object["processIds"] = toArray(env, gpu.processIds, fromNumber);
  object["migInstances"] = toArray(env, gpu.migInstances, fromMigInstance);
  return object;
}

Napi::Value createContext(Call call) {
  return Background::run(call.Env(), [callersDevice = deviceOfCurrentContext()] {
    const Context& context = Context::create(callersDevice);
    return [&context](Napi::Env env) { return fromContext(env, context); };
  });
}

Napi::Value createContextSync(Call call) {
  return fromContext(call.Env(), Context::create(deviceOfCurrentContext()));
}

Napi::Value existingContext(Call call) {
  const Context* context = Context::existing();
  return context ? fromContext(call.Env(), *context) : call.Env().Undefined();
}

// True once per process, so that only one thread warns.
Napi::Value claimContextCheck(Call call) {
  static std::atomic<bool> claimed{false};
  return Napi::Boolean::New(call.Env(), !claimed.exchange(true));
}

void makeCurrent(Call call) {
  const Driver& driver = Driver::get();
  bool replace = call[0].As<Napi::Boolean>();
  ContextHandle current = nullptr;
  driver.check(driver.currentContext(&current), "read the current context");
  if (current != nullptr && !replace) return;
  driver.check(driver.setContext(Context::create({}).handle), "use its context");
}

Napi::Value cudaVersion(Call call) {
  const Driver& driver = Driver::get();
  int version = 0;
  driver.check(driver.version(&version), "read the driver's version");
  return fromNumber(call.Env(), version);
}

void pinThreads(Call call) {
  auto list = call[0].As<Napi::Array>();
  std::vector<unsigned> cpus;
  for (uint32_t i = 0; i < list.Length(); i++) cpus.push_back(list.Get(i).As<Napi::Number>());
  setAllowedCpus(cpus);
}

}  // namespace

void exportDeviceFunctions(Napi::Object exports) {
  define(exports, "createContext", createContext);
  define(exports, "createContextSync", createContextSync);
  define(exports, "existingContext", existingContext);
  define(exports, "claimContextCheck", claimContextCheck);
  define(exports, "makeCurrent", makeCurrent);
  define(exports, "devicesWithContext",
         [](Call call) { return toArray(call.Env(), devicesWithContext(), fromDevice); });
  define(exports, "cudaVersion", cudaVersion);
  define(exports, "driverRelease",
         [](Call call) { return Napi::String::New(call.Env(), driverRelease()); });
  define(exports, "listGpus", [](Call call) { return toArray(call.Env(), listGpus(), fromGpu); });
  define(exports, "allowedCpus",
         [](Call call) { return toArray(call.Env(), allowedCpus(), fromNumber); });
  define(exports, "setAllowedCpus", pinThreads);
}

}  // namespace commyard::cuda
