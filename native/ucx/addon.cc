// The functions that JavaScript calls. packages/ucx-common/src/native/addon.ts explains them.
#include <napi.h>

#include "ucx/gate.h"
#include "ucx/log.h"
#include "ucx/runtime.h"

namespace commyard {
namespace {

constexpr int kInterfaceVersion = 1;

using Napi::CallbackInfo;
using Napi::Value;

// One for each environment. The clean-up hook empties it while the loop and the buffers still exist.
struct Slot {
  std::unique_ptr<Runtime> runtime;
};

Runtime& RuntimeOf(const CallbackInfo& info) {
  Runtime* runtime = static_cast<Slot*>(info.Data())->runtime.get();
  if (runtime == nullptr) throw std::logic_error("the UCX addon is not started");
  return *runtime;
}

Id IdAt(const CallbackInfo& info, size_t index) {
  return info[index].As<Napi::Number>().Int64Value();
}

size_t SizeAt(const CallbackInfo& info, size_t index) {
  return static_cast<size_t>(IdAt(info, index));
}

std::string TextAt(const CallbackInfo& info, size_t index) {
  return info[index].As<Napi::String>().Utf8Value();
}

uint64_t BigIntAt(const CallbackInfo& info, size_t index) {
  bool lossless = false;
  return info[index].As<Napi::BigInt>().Uint64Value(&lossless);
}

// A Uint8Array or a device pointer, then a length.
Memory MemoryAt(const CallbackInfo& info, size_t index) {
  const size_t length = SizeAt(info, index + 1);
  void* data = nullptr;
  size_t available = 0;
  if (napi_get_typedarray_info(info.Env(), info[index], nullptr, &available, &data, nullptr,
                               nullptr) != napi_ok) {
    return {reinterpret_cast<void*>(BigIntAt(info, index)), length, true};
  }
  if (length > available) throw std::out_of_range("the buffer is shorter than its length");
  return {data, length, false};
}

SocketAddress SocketAddressAt(const CallbackInfo& info, size_t index) {
  return SocketAddress::Parse(TextAt(info, index), static_cast<unsigned>(IdAt(info, index + 1)));
}

Endpoint& EndpointOf(const CallbackInfo& info) {
  return *RuntimeOf(info).endpoints.Get(IdAt(info, 0));
}

const std::shared_ptr<Worker>& WorkerOf(const CallbackInfo& info) {
  return RuntimeOf(info).workers.Get(IdAt(info, 0));
}

Value Number(const CallbackInfo& info, int64_t value) {
  return Napi::Number::New(info.Env(), static_cast<double>(value));
}

Value Strings(Napi::Env env, const std::vector<std::string>& texts) {
  auto array = Napi::Array::New(env, texts.size());
  for (uint32_t index = 0; index < texts.size(); ++index) array.Set(index, texts[index]);
  return array;
}

Value Load(const CallbackInfo& info) {
  LoadLibrary(TextAt(info, 0));
  auto library = Napi::Object::New(info.Env());
  library.Set("path", ucx.path);
  library.Set("major", ucx.major);
  library.Set("minor", ucx.minor);
  library.Set("release", ucx.release);
  return library;
}

Value Start(const CallbackInfo& info) {
  auto* slot = static_cast<Slot*>(info.Data());
  if (slot->runtime != nullptr) throw std::logic_error("the UCX addon is already started");
  if (ucx.major == 0) throw std::logic_error("libucp is not loaded");
  slot->runtime = std::make_unique<Runtime>(info.Env(), info[0].As<Napi::Function>(),
                                            info[1].As<Napi::Float64Array>());
  info.Env().AddCleanupHook([slot] { slot->runtime.reset(); });
  return {};
}

Value NextEvents(const CallbackInfo& info) {
  return Number(info, static_cast<int64_t>(RuntimeOf(info).NextEvents()));
}

Value SetVariable(const CallbackInfo& info) {
  if (info[1].IsString()) setenv(TextAt(info, 0).c_str(), TextAt(info, 1).c_str(), 1);
  else unsetenv(TextAt(info, 0).c_str());
  return {};
}

Value Log(const CallbackInfo& info) { return Strings(info.Env(), TakeLog()); }

Value StatusText(const CallbackInfo& info) {
  RuntimeOf(info);
  const auto status = static_cast<ucs_status_t>(IdAt(info, 0));
  return Napi::String::New(info.Env(), ucx.ucs_status_string(status));
}

Value CreateContext(const CallbackInfo& info) {
  Runtime& runtime = RuntimeOf(info);
  Settings settings;
  const auto texts = info[0].As<Napi::Array>();
  for (uint32_t index = 0; index + 1 < texts.Length(); index += 2) {
    settings.emplace_back(texts.Get(index).ToString(), texts.Get(index + 1).ToString());
  }
  auto context = std::make_shared<Context>(settings);
  const Id id = runtime.progress().NextId();
  auto result = Napi::Object::New(info.Env());
  result.Set("id", Number(info, id));
  result.Set("cuda", context->SupportsCuda());
  result.Set("description", context->Describe());
  runtime.contexts.emplace(id, std::move(context));
  return result;
}

Value CreateWorker(const CallbackInfo& info) {
  Runtime& runtime = RuntimeOf(info);
  const Id id = runtime.progress().NextId();
  runtime.workers.emplace(id, std::make_shared<Worker>(runtime.contexts.Get(IdAt(info, 0)),
                                                       runtime.progress(), SizeAt(info, 1)));
  return Number(info, id);
}

Value WorkerAddress(const CallbackInfo& info) {
  const std::string address = WorkerOf(info)->Address();
  return Napi::Buffer<char>::Copy(info.Env(), address.data(), address.size());
}

Value Listen(const CallbackInfo& info) {
  Runtime& runtime = RuntimeOf(info);
  auto listener = std::make_unique<Listener>(
      WorkerOf(info), SocketAddressAt(info, 1),
      [&runtime](std::unique_ptr<Endpoint> endpoint) { runtime.Adopt(std::move(endpoint)); });
  GuardListener(listener->BoundAddress(), static_cast<int>(IdAt(info, 3)));
  const Id id = listener->id();
  auto result = Napi::Object::New(info.Env());
  result.Set("id", Number(info, id));
  result.Set("location", listener->BoundAddress().Location());
  runtime.listeners.emplace(id, std::move(listener));
  return result;
}

Value Connect(const CallbackInfo& info) {
  const SocketAddress address = SocketAddressAt(info, 1);
  ucp_ep_params_t params{};
  params.field_mask = UCP_EP_PARAM_FIELD_SOCK_ADDR | UCP_EP_PARAM_FIELD_FLAGS;
  params.sockaddr = {address.get(), address.length()};
  params.flags = UCP_EP_PARAMS_FLAGS_CLIENT_SERVER;
  return Number(info, RuntimeOf(info).Adopt(std::make_unique<Endpoint>(WorkerOf(info), params)));
}

Value ConnectToWorker(const CallbackInfo& info) {
  ucp_ep_params_t params{};
  params.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS;
  params.address = reinterpret_cast<const ucp_address_t*>(info[1].As<Napi::Uint8Array>().Data());
  return Number(info, RuntimeOf(info).Adopt(std::make_unique<Endpoint>(WorkerOf(info), params)));
}

Value Close(const CallbackInfo& info) {
  Runtime& runtime = RuntimeOf(info);
  const Id id = IdAt(info, 0);
  runtime.endpoints.erase(id);
  runtime.listeners.erase(id);
  runtime.CloseWorker(id);
  runtime.contexts.erase(id);
  return {};
}

Value Transports(const CallbackInfo& info) {
  return Strings(info.Env(), EndpointOf(info).Transports());
}

Value Locations(const CallbackInfo& info) {
  const auto [local, remote] = EndpointOf(info).SocketAddresses();
  return Strings(info.Env(), {local.Location(), remote.Location()});
}

Value OpenLane(const CallbackInfo& info) {
  EndpointOf(info).OpenLane(SizeAt(info, 1), BigIntAt(info, 2), BigIntAt(info, 3));
  return {};
}

Value OpenInbox(const CallbackInfo& info) {
  EndpointOf(info).OpenInbox(SizeAt(info, 1), MemoryAt(info, 2),
                             std::make_shared<Napi::ObjectReference>(
                                 Napi::Persistent(info[2].As<Napi::Object>())));
  return {};
}

template <bool kConfirmed>
Value Send(const CallbackInfo& info) {
  return Number(info, EndpointOf(info).Send(SizeAt(info, 1), MemoryAt(info, 2), kConfirmed));
}

Value Receive(const CallbackInfo& info) {
  return Number(info, EndpointOf(info).Receive(SizeAt(info, 1), MemoryAt(info, 2)));
}

Value CancelReceives(const CallbackInfo& info) {
  EndpointOf(info).CancelReceives();
  return {};
}

Value Flush(const CallbackInfo& info) { return Number(info, EndpointOf(info).Flush()); }

// Turns C++ exceptions into JavaScript ones.
template <Value (*Function)(const CallbackInfo&)>
Value Guarded(const CallbackInfo& info) {
  try {
    return Function(info);
  } catch (const Napi::Error&) {
    throw;
  } catch (const std::exception& cause) {
    auto error = Napi::Error::New(info.Env(), cause.what());
    if (auto* load = dynamic_cast<const LoadError*>(&cause)) error.Set("code", load->code);
    if (auto* failed = dynamic_cast<const UcxError*>(&cause)) {
      error.Set("status", Number(info, failed->status));
    }
    throw error;
  }
}

template <Value (*Function)(const CallbackInfo&)>
void Export(Napi::Object exports, const char* name, Slot* slot) {
  exports.Set(name, Napi::Function::New<Guarded<Function>>(exports.Env(), name, slot));
}

Napi::Object Initialize(Napi::Env env, Napi::Object exports) {
  auto* slot = new Slot();
  env.SetInstanceData(slot);
  exports.Set("interfaceVersion", kInterfaceVersion);
  Export<Load>(exports, "load", slot);
  Export<Start>(exports, "start", slot);
  Export<NextEvents>(exports, "nextEvents", slot);
  Export<SetVariable>(exports, "setVariable", slot);
  Export<Log>(exports, "takeLog", slot);
  Export<StatusText>(exports, "statusText", slot);
  Export<CreateContext>(exports, "createContext", slot);
  Export<CreateWorker>(exports, "createWorker", slot);
  Export<WorkerAddress>(exports, "workerAddress", slot);
  Export<Listen>(exports, "listen", slot);
  Export<Connect>(exports, "connect", slot);
  Export<ConnectToWorker>(exports, "connectToWorker", slot);
  Export<Close>(exports, "close", slot);
  Export<Transports>(exports, "transports", slot);
  Export<Locations>(exports, "locations", slot);
  Export<OpenLane>(exports, "openLane", slot);
  Export<OpenInbox>(exports, "openInbox", slot);
  Export<Send<false>>(exports, "send", slot);
  Export<Send<true>>(exports, "sendConfirmed", slot);
  Export<Receive>(exports, "receive", slot);
  Export<CancelReceives>(exports, "cancelReceives", slot);
  Export<Flush>(exports, "flush", slot);
  return exports;
}

}  // namespace
}  // namespace commyard

using commyard::Initialize;
NODE_API_MODULE(commyard_ucx, Initialize)
