// The addon's functions. packages/shm/src/addon.ts describes each.
#include <napi.h>

#include <cstring>
#include <unordered_map>

#include "common/call_from_loop.h"
#include "shm/buffers.h"
#include "shm/channel.h"
#include "shm/copy.h"
#include "shm/frame_file.h"
#include "shm/sockets.h"
#include "shm/v8_buffer.h"

namespace commyard::shm {
namespace {

// Raise it, here and in packages/shm/src/addon.ts, whenever a function changes.
constexpr int kInterfaceVersion = 7;

using Call = const Napi::CallbackInfo&;

Id ToId(Napi::Value value) { return value.As<Napi::Number>().Uint32Value(); }
size_t ToSize(Napi::Value value) { return value.As<Napi::Number>().Int64Value(); }
std::string ToText(Napi::Value value) { return value.As<Napi::String>(); }

Bytes ToBytes(Napi::Value value) {
  auto array = value.As<Napi::Uint8Array>();
  return {array.Data(), array.ElementLength()};
}

std::unique_ptr<Loop> LoopOf(Napi::Value set_immediate) {
  if (set_immediate.IsUndefined()) return MakeLibuvLoop(set_immediate.Env());
  return MakeNodeApiLoop(set_immediate.As<Napi::Function>());
}

// All that one thread has. JavaScript holds ids, so nothing here waits for the garbage collector.
class Runtime {
 public:
  explicit Runtime(Call call)
      : env_(call.Env()),
        pump_(Napi::Persistent(call[0].As<Napi::Function>())),
        shared_(Napi::Persistent(call[1].As<Napi::Object>())),
        event(shared_.Get("event").As<Napi::Int32Array>().Data()),
        gather_buffer(ToBytes(shared_.Get("gatherBuffer"))),
        poller(LoopOf(call[3]), ToBytes(shared_.Get("readBuffer")),
               [this] { callFromLoop(env_, pump_); }),
        buffers(poller) {}

  Id AddChannel(Descriptor socket, Napi::Value spin_ns) {
    if (!socket) return 0;
    auto channel = std::make_unique<Channel>(poller, std::move(socket), ToSize(spin_ns));
    return channels.emplace(channel->id(), std::move(channel)).first->first;
  }

  Id AddRegion(std::shared_ptr<Region> region) {
    regions.emplace(++last_region_, std::move(region));
    return last_region_;
  }

  Channel& ChannelOf(Napi::Value id) const { return *channels.at(ToId(id)); }
  const std::shared_ptr<Region>& RegionOf(Napi::Value id) const { return regions.at(ToId(id)); }

 private:
  const Napi::Env env_;
  const Napi::FunctionReference pump_;
  const Napi::ObjectReference shared_;
  Id last_region_ = 0;

 public:
  int32_t* const event;
  const Bytes gather_buffer;
  Poller poller;
  Buffers buffers;
  std::unordered_map<Id, std::unique_ptr<Channel>> channels;
  std::unordered_map<Id, std::unique_ptr<Listener>> listeners;
  std::unordered_map<Id, std::shared_ptr<Region>> regions;
};

// Adds a function to `object`. A system error is thrown with a `code`, as Node's own are.
template <typename Function>
void Define(Napi::Object object, const char* name, Function function) {
  auto translated = [function](Call call) -> Napi::Value {
    try {
      if constexpr (std::is_void_v<decltype(function(call))>) {
        function(call);
        return {};
      } else {
        return Napi::Value::From(call.Env(), function(call));
      }
    } catch (const Napi::Error&) {
      throw;
    } catch (const std::exception& failure) {
      const Napi::Error error = Napi::Error::New(call.Env(), failure.what());
      const auto* system = dynamic_cast<const std::system_error*>(&failure);
      if (system != nullptr) {
        const auto* name_of = call.Env().GetInstanceData<Napi::FunctionReference>();
        error.Set("code", name_of->Call({Napi::Number::New(call.Env(), -system->code().value())}));
      }
      throw error;
    }
  };
  object.Set(name, Napi::Function::New(object.Env(), translated, name));
}

void DefineSockets(Napi::Object api, Runtime* runtime) {
  Define(api, "connect", [runtime](Call call) {
    return runtime->AddChannel(Connect(ToText(call[0])), call[1]);
  });
  Define(api, "listen", [runtime](Call call) {
    auto listener = std::make_unique<Listener>(runtime->poller, ToText(call[0]), ToId(call[1]));
    return runtime->listeners.emplace(listener->id(), std::move(listener)).first->first;
  });
  Define(api, "accept", [runtime](Call call) {
    return runtime->AddChannel(runtime->listeners.at(ToId(call[0]))->Accept(), call[1]);
  });
  Define(api, "close", [runtime](Call call) {
    runtime->channels.erase(ToId(call[0]));
    runtime->listeners.erase(ToId(call[0]));
  });
}

void DefineChannels(Napi::Object api, Runtime* runtime) {
  Define(api, "next", [runtime](Call) { return runtime->poller.Next(runtime->event); });
  Define(api, "schedule", [runtime](Call) { runtime->poller.Schedule(); });
  Define(api, "start", [runtime](Call call) { runtime->ChannelOf(call[0]).Start(); });
  Define(api, "write",
         [runtime](Call call) { return runtime->ChannelOf(call[0]).Write(ToBytes(call[1])); });
  Define(api, "writeGathered", [runtime](Call call) -> uint32_t {
    const size_t length = std::min<size_t>(ToId(call[1]), runtime->gather_buffer.length);
    return runtime->ChannelOf(call[0]).Write({runtime->gather_buffer.data, length});
  });
  Define(api, "shareRegion", [runtime](Call call) {
    return runtime->AddRegion(runtime->ChannelOf(call[0]).ShareRegion(ToSize(call[1])));
  });
  Define(api, "mapPeerRegion", [runtime](Call call) {
    return runtime->AddRegion(runtime->ChannelOf(call[0]).MapPeerRegion());
  });
  Define(api, "useRings", [runtime](Call call) { runtime->ChannelOf(call[0]).UseRings(); });
  Define(api, "peerDied", [runtime](Call call) { return runtime->ChannelOf(call[0]).PeerDied(); });
  Define(api, "unread", [runtime](Call call) { return runtime->ChannelOf(call[0]).Unread(); });
  Define(api, "peerUser", [runtime](Call call) { return runtime->ChannelOf(call[0]).PeerUser(); });
}

void DefineRegions(Napi::Object api, Runtime* runtime) {
  Define(api, "createPrivateRegion",
         [runtime](Call call) { return runtime->AddRegion(Region::MapPrivate(ToSize(call[0]))); });
  Define(api, "regionSize", [runtime](Call call) { return runtime->RegionOf(call[0])->size(); });
  Define(api, "dropRegion", [runtime](Call call) { runtime->regions.erase(ToId(call[0])); });
  Define(api, "populate", [runtime](Call call) {
    return runtime->RegionOf(call[0])->Populate(ToSize(call[1]), ToSize(call[2]));
  });
  Define(api, "discard", [runtime](Call call) {
    runtime->RegionOf(call[0])->Discard(ToSize(call[1]), ToSize(call[2]));
  });
  Define(api, "copyIn", [runtime](Call call) {
    const Bytes from = ToBytes(call[2]);
    uint8_t* to = runtime->RegionOf(call[0])->At(ToSize(call[1]), from.length);
    Copy(to, from.data, from.length);
  });
  Define(api, "copyOut", [runtime](Call call) {
    const Bytes to = ToBytes(call[2]);
    Copy(to.data, runtime->RegionOf(call[0])->At(ToSize(call[1]), to.length), to.length);
  });
  Define(api, "makeBuffer", [runtime](Call call) {
    return runtime->buffers.Make(call.Env(), call[0].ToBoolean(), ToId(call[1]),
                                 runtime->RegionOf(call[2]), ToSize(call[3]), ToSize(call[4]));
  });
  Define(api, "detach", [runtime](Call call) {
    return runtime->buffers.Detach(call[0].As<Napi::ArrayBuffer>(), ToId(call[1]));
  });
}

void DefineFrameFiles(Napi::Object api, Runtime* runtime) {
  const auto file = [runtime](Napi::Value id) -> FrameFile& {
    return static_cast<FrameFile&>(*runtime->RegionOf(id));
  };
  Define(api, "createFrameFile",
         [runtime](Call call) { return runtime->AddRegion(FrameFile::Create(ToSize(call[0]))); });
  Define(api, "mapFrameFile", [runtime](Call call) {
    Descriptor received = runtime->ChannelOf(call[0]).TakeFile();
    return runtime->AddRegion(FrameFile::Map(std::move(received), ToSize(call[1])));
  });
  Define(api, "shareFrameFile", [file](Call call) { return file(call[0]).Share() >= 0; });
  Define(api, "stopSharingFrameFile", [file](Call call) { file(call[0]).StopSharing(); });
  Define(api, "sendFrameFile", [runtime, file](Call call) {
    return runtime->ChannelOf(call[0]).SendFile(file(call[1]).Share());
  });
  Define(api, "readFrameFile", [file](Call call) {
    const Bytes to = ToBytes(call[1]);
    file(call[0]).Read(to.data, to.length);
  });
  Define(api, "clearFrameFile", [file](Call call) {
    const size_t start = ToSize(call[1]), end = ToSize(call[2]);
    if (start < end) std::memset(file(call[0]).At(start, end - start), 0, end - start);
  });
  Define(api, "frameFileHasReaders", [file](Call call) { return file(call[0]).HasReaders(); });
  Define(api, "isFrameFileEdited",
         [file](Call call) { return file(call[0]).IsEdited(ToSize(call[1])); });
}

Napi::Object Open(Call call) {
  Napi::Env env = call.Env();
  if (env.GetInstanceData<Napi::FunctionReference>() == nullptr) {
    env.SetInstanceData(new Napi::FunctionReference(Napi::Persistent(call[2].As<Napi::Function>())));
  }
  auto* runtime = new Runtime(call);
  env.AddCleanupHook([runtime] { delete runtime; });
  const Napi::Object api = Napi::Object::New(env);
  api.Set("collectorId", runtime->buffers.id());
  const bool external_buffers = CanMakeExternalBuffers(env);
  api.Set("externalBuffers", external_buffers);
  api.Set("v8Buffers", external_buffers && CanMakeV8Buffers(env));
  Define(api, "adjustExternalMemory", [](Call adjustment) {
    const int64_t change = adjustment[0].As<Napi::Number>().Int64Value();
    Napi::MemoryManagement::AdjustExternalMemory(adjustment.Env(), change);
  });
  DefineSockets(api, runtime);
  DefineChannels(api, runtime);
  DefineRegions(api, runtime);
  DefineFrameFiles(api, runtime);
  return api;
}

Napi::Object Initialize(Napi::Env, Napi::Object exports) {
  exports.Set("interfaceVersion", kInterfaceVersion);
  Define(exports, "open", Open);
  return exports;
}

}  // namespace
}  // namespace commyard::shm

using commyard::shm::Initialize;
NODE_API_MODULE(commyard_shm, Initialize)
