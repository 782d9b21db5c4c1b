// The functions that JavaScript calls. packages/ucx-common/src/native/addon.ts explains them.
#include <napi.h>

#include "ucx/host_process.h"
#include "ucx/log.h"
#include "ucx/runtime.h"

namespace commyard {
namespace {

constexpr int kInterfaceVersion = 2;

using Napi::CallbackInfo;
using Napi::Value;

// One for each environment. The clean-up hook empties it while the loop and buffers still exist.
struct Slot {
  std::unique_ptr<Runtime> runtime;
};

Runtime& runtimeOf(const CallbackInfo& info) {
  Runtime* runtime = static_cast<Slot*>(info.Data())->runtime.get();
  if (runtime == nullptr) throw std::logic_error("the UCX addon is not started");
  return *runtime;
}

Id idAt(const CallbackInfo& info, size_t index) {
  return info[index].As<Napi::Number>().Int64Value();
}

size_t sizeAt(const CallbackInfo& info, size_t index) {
  return static_cast<size_t>(idAt(info, index));
}

std::string textAt(const CallbackInfo& info, size_t index) {
  return info[index].As<Napi::String>().Utf8Value();
}

uint64_t bigIntAt(const CallbackInfo& info, size_t index) {
  bool lossless = false;
  return info[index].As<Napi::BigInt>().Uint64Value(&lossless);
}

// A Uint8Array or a device pointer, then a length.
Memory memoryAt(const CallbackInfo& info, size_t index) {
  const size_t length = sizeAt(info, index + 1);
  void* data = nullptr;
  size_t available = 0;
  if (napi_get_typedarray_info(info.Env(), info[index], nullptr, &available, &data, nullptr,
                               nullptr) != napi_ok) {
    return {reinterpret_cast<void*>(bigIntAt(info, index)), length, true};
  }
  if (length > available) throw std::out_of_range("the buffer is shorter than its length");
  return {data, length, false};
}

// From an array of [name, value] pairs.
Settings settingsAt(const CallbackInfo& info, size_t index) {
  Settings settings;
  const auto pairs = info[index].As<Napi::Array>();
  for (uint32_t at = 0; at < pairs.Length(); ++at) {
    const auto pair = pairs.Get(at).As<Napi::Array>();
    settings.emplace_back(pair.Get(0u).ToString(), pair.Get(1u).ToString());
  }
  return settings;
}

SocketAddress socketAddressAt(const CallbackInfo& info, size_t index) {
  return SocketAddress::parse(textAt(info, index), static_cast<unsigned>(idAt(info, index + 1)));
}

Endpoint& endpointOf(const CallbackInfo& info) {
  return *runtimeOf(info).endpoints.get(idAt(info, 0));
}

const std::shared_ptr<Worker>& workerOf(const CallbackInfo& info) {
  return runtimeOf(info).workers.get(idAt(info, 0));
}

Value number(const CallbackInfo& info, int64_t value) {
  return Napi::Number::New(info.Env(), static_cast<double>(value));
}

Value strings(Napi::Env env, const std::vector<std::string>& texts) {
  auto array = Napi::Array::New(env, texts.size());
  for (uint32_t index = 0; index < texts.size(); ++index) array.Set(index, texts[index]);
  return array;
}

Value load(const CallbackInfo& info) {
  std::optional<bool> socketGuard;
  if (info[1].IsBoolean()) socketGuard = info[1].ToBoolean().Value();
  loadLibrary(textAt(info, 0), socketGuard);
  auto library = Napi::Object::New(info.Env());
  library.Set("path", ucx.path);
  library.Set("major", ucx.major);
  library.Set("minor", ucx.minor);
  library.Set("release", ucx.release);
  library.Set("signals", hostChanges.signals);
  library.Set("memoryHooks", hostChanges.memoryHooks);
  library.Set("log", hostChanges.log);
  library.Set("socketGuard", hostChanges.socketGuard);
  return library;
}

Value start(const CallbackInfo& info) {
  auto* slot = static_cast<Slot*>(info.Data());
  if (slot->runtime != nullptr) throw std::logic_error("the UCX addon is already started");
  if (ucx.major == 0) throw std::logic_error("libucp is not loaded");
  slot->runtime = std::make_unique<Runtime>(info.Env(), info[0].As<Napi::Function>(),
                                            info[1].As<Napi::Float64Array>());
  info.Env().AddCleanupHook([slot] { slot->runtime.reset(); });
  return {};
}

Value nextEvents(const CallbackInfo& info) {
  return number(info, static_cast<int64_t>(runtimeOf(info).nextEvents()));
}

Value withVariables(const CallbackInfo& info) {
  const ScopedEnvironment environment(settingsAt(info, 0));
  return info[1].As<Napi::Function>().Call({});
}

Value config(const CallbackInfo& info) {
  runtimeOf(info);
  return Napi::String::New(info.Env(), printConfig());
}

Value takeLogLines(const CallbackInfo& info) { return strings(info.Env(), takeLog()); }

Value statusText(const CallbackInfo& info) {
  runtimeOf(info);
  const auto status = static_cast<ucs_status_t>(idAt(info, 0));
  return Napi::String::New(info.Env(), ucx.ucs_status_string(status));
}

Value createContext(const CallbackInfo& info) {
  Runtime& runtime = runtimeOf(info);
  auto context = std::make_shared<Context>(settingsAt(info, 0), sizeAt(info, 1));
  const Id id = runtime.poller().nextId();
  auto result = Napi::Object::New(info.Env());
  result.Set("id", number(info, id));
  result.Set("cuda", context->supportsCuda());
  result.Set("description", context->describe());
  runtime.contexts.emplace(id, std::move(context));
  return result;
}

Value createWorker(const CallbackInfo& info) {
  Runtime& runtime = runtimeOf(info);
  const Id id = runtime.poller().nextId();
  runtime.workers.emplace(id, std::make_shared<Worker>(runtime.contexts.get(idAt(info, 0)),
                                                       runtime.poller(), sizeAt(info, 1)));
  return number(info, id);
}

Value workerAddress(const CallbackInfo& info) {
  const std::string address = workerOf(info)->address();
  return Napi::Buffer<char>::Copy(info.Env(), address.data(), address.size());
}

Value listen(const CallbackInfo& info) {
  Runtime& runtime = runtimeOf(info);
  auto listener = std::make_unique<Listener>(
      workerOf(info), socketAddressAt(info, 1), static_cast<int>(idAt(info, 3)),
      [&runtime](std::unique_ptr<Endpoint> endpoint) { runtime.adopt(std::move(endpoint)); });
  const Id id = listener->id();
  auto result = Napi::Object::New(info.Env());
  result.Set("id", number(info, id));
  result.Set("location", listener->boundAddress().location());
  runtime.listeners.emplace(id, std::move(listener));
  return result;
}

Value connect(const CallbackInfo& info) {
  const SocketAddress address = socketAddressAt(info, 1);
  ucp_ep_params_t params{};
  params.field_mask = UCP_EP_PARAM_FIELD_SOCK_ADDR | UCP_EP_PARAM_FIELD_FLAGS;
  params.sockaddr = {address.get(), address.length()};
  params.flags = UCP_EP_PARAMS_FLAGS_CLIENT_SERVER;
  return number(info, runtimeOf(info).adopt(std::make_unique<Endpoint>(workerOf(info), params)));
}

Value connectToWorker(const CallbackInfo& info) {
  ucp_ep_params_t params{};
  params.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS;
  params.address = reinterpret_cast<const ucp_address_t*>(info[1].As<Napi::Uint8Array>().Data());
  return number(info, runtimeOf(info).adopt(std::make_unique<Endpoint>(workerOf(info), params)));
}

Value close(const CallbackInfo& info) {
  Runtime& runtime = runtimeOf(info);
  const Id id = idAt(info, 0);
  runtime.endpoints.erase(id);
  runtime.listeners.erase(id);
  runtime.closeWorker(id);
  runtime.contexts.erase(id);
  return {};
}

Value transports(const CallbackInfo& info) {
  return strings(info.Env(), endpointOf(info).transports());
}

Value locations(const CallbackInfo& info) {
  const auto [local, remote] = endpointOf(info).socketAddresses();
  return strings(info.Env(), {local.location(), remote.location()});
}

Value openLane(const CallbackInfo& info) {
  endpointOf(info).openLane(sizeAt(info, 1), bigIntAt(info, 2), bigIntAt(info, 3),
                            info[4].ToBoolean());
  return {};
}

Value openStandingReceive(const CallbackInfo& info) {
  const auto buffer = info[2].As<Napi::Object>();
  auto owner = std::make_shared<Napi::ObjectReference>(Napi::Persistent(buffer));
  endpointOf(info).openStandingReceive(sizeAt(info, 1), memoryAt(info, 2), std::move(owner));
  return {};
}

template <bool kConfirmed>
Value send(const CallbackInfo& info) {
  return number(info, endpointOf(info).send(sizeAt(info, 1), memoryAt(info, 2), kConfirmed));
}

Value receive(const CallbackInfo& info) {
  return number(info, endpointOf(info).receive(sizeAt(info, 1), memoryAt(info, 2)));
}

Value cancelReceives(const CallbackInfo& info) {
  endpointOf(info).cancelReceives();
  return {};
}

Value flush(const CallbackInfo& info) { return number(info, endpointOf(info).flush()); }

// Turns C++ exceptions into JavaScript ones.
template <Value (*function)(const CallbackInfo&)>
Value guarded(const CallbackInfo& info) {
  try {
    return function(info);
  } catch (const Napi::Error&) {
    throw;
  } catch (const std::exception& cause) {
    auto error = Napi::Error::New(info.Env(), cause.what());
    if (auto* load = dynamic_cast<const LoadError*>(&cause)) error.Set("code", load->code);
    if (auto* failed = dynamic_cast<const UcxError*>(&cause)) {
      error.Set("status", number(info, failed->status));
    }
    throw error;
  }
}

template <Value (*function)(const CallbackInfo&)>
void exportAs(Napi::Object exports, const char* name, Slot* slot) {
  exports.Set(name, Napi::Function::New<guarded<function>>(exports.Env(), name, slot));
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  auto* slot = new Slot();
  env.SetInstanceData(slot);
  exports.Set("interfaceVersion", kInterfaceVersion);
  exportAs<load>(exports, "load", slot);
  exportAs<start>(exports, "start", slot);
  exportAs<nextEvents>(exports, "nextEvents", slot);
  exportAs<withVariables>(exports, "withVariables", slot);
  exportAs<config>(exports, "printConfig", slot);
  exportAs<takeLogLines>(exports, "takeLog", slot);
  exportAs<statusText>(exports, "statusText", slot);
  exportAs<createContext>(exports, "createContext", slot);
  exportAs<createWorker>(exports, "createWorker", slot);
  exportAs<workerAddress>(exports, "workerAddress", slot);
  exportAs<listen>(exports, "listen", slot);
  exportAs<connect>(exports, "connect", slot);
  exportAs<connectToWorker>(exports, "connectToWorker", slot);
  exportAs<close>(exports, "close", slot);
  exportAs<transports>(exports, "transports", slot);
  exportAs<locations>(exports, "locations", slot);
  exportAs<openLane>(exports, "openLane", slot);
  exportAs<openStandingReceive>(exports, "openStandingReceive", slot);
  exportAs<send<false>>(exports, "send", slot);
  exportAs<send<true>>(exports, "sendConfirmed", slot);
  exportAs<receive>(exports, "receive", slot);
  exportAs<cancelReceives>(exports, "cancelReceives", slot);
  exportAs<flush>(exports, "flush", slot);
  return exports;
}

}  // namespace
}  // namespace commyard

using commyard::initialize;
NODE_API_MODULE(commyard_ucx, initialize)
