#include "ucx/runtime.h"

#include <algorithm>
#include <utility>

#include "common/call_from_loop.h"

namespace commyard {
namespace {

thread_local Runtime* thisThreadsRuntime = nullptr;

uv_loop_t* loopOf(Napi::Env env) {
  uv_loop_t* loop = nullptr;
  NAPI_THROW_IF_FAILED(env, napi_get_uv_event_loop(env, &loop), nullptr);
  return loop;
}

// process.exit() runs no clean-up hook on the main thread, and UCX's own thread must not be
// serving sockets while the library's destructors run. A thread's destructors come before every
// exit handler, so the CUDA driver is still there for UCX to call.
struct ClearAtExit {
  ~ClearAtExit() {
    if (thisThreadsRuntime != nullptr) thisThreadsRuntime->clear();
  }
};

}  // namespace

Runtime::Runtime(Napi::Env env, Napi::Function onEvents, Napi::Float64Array buffer)
    : env_(env),
      onEvents_(Napi::Persistent(onEvents)),
      bufferOwner_(Napi::Persistent(buffer)),
      buffer_(buffer.Data()),
      capacity_(buffer.ElementLength() / 3),
      poller_(loopOf(env), [this] { deliver(); }) {
  [[maybe_unused]] thread_local const ClearAtExit clearAtExit;
  thisThreadsRuntime = this;
}

Runtime::~Runtime() {
  thisThreadsRuntime = nullptr;
  clear();
}

void Runtime::clear() {
  listeners.clear();
  endpoints.clear();
  // One worker's aborted transfers may wait for another's, so all let go before any is destroyed.
  for (const auto& [id, worker] : workers) worker->drain();
  for (const auto& worker : retired_) worker->drain();
  workers.clear();
  retired_.clear();
  contexts.clear();
}

void Runtime::closeWorker(Id id) {
  auto entry = workers.extract(id);
  if (entry.empty() || entry.mapped()->canBeDestroyed()) return;
  entry.mapped()->retire();
  retired_.push_back(std::move(entry.mapped()));
}

Id Runtime::adopt(std::unique_ptr<Endpoint> endpoint) {
  const Id id = endpoint->id();
  endpoints.emplace(id, std::move(endpoint));
  return id;
}

size_t Runtime::nextEvents() {
  finishEvents();
  return poller_.awaitEvents() ? writeEvents() : 0;
}

size_t Runtime::writeEvents() {
  const std::vector<Event>& events = poller_.events();
  written_ = std::min(capacity_, events.size());
  double* slot = buffer_;
  for (size_t index = 0; index < written_; ++index) {
    *slot++ = static_cast<double>(events[index].kind);
    *slot++ = static_cast<double>(events[index].id);
    *slot++ = static_cast<double>(events[index].value);
  }
  return written_;
}

// By this time a reply to a message is already on its way.
void Runtime::finishEvents() {
  if (written_ == 0) return;
  const std::vector<Event>& events = poller_.events();
  for (size_t index = 0; index < written_; ++index) {
    if (events[index].kind != EventKind::kMessage) continue;
    const auto found = endpoints.find(events[index].id);
    if (found != endpoints.end()) found->second->repostStandingReceive();
  }
  poller_.delivered(std::exchange(written_, 0));
  retired_.remove_if([](const auto& worker) { return worker->canBeDestroyed(); });
}

void Runtime::deliver() {
  callFromLoop(env_, onEvents_, static_cast<uint32_t>(writeEvents()));
  finishEvents();
}

}  // namespace commyard
