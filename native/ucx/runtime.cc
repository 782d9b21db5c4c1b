#include "ucx/runtime.h"

#include <algorithm>
#include <cstdlib>

namespace commyard {
namespace {

thread_local Runtime* this_threads_runtime = nullptr;

uv_loop_t* LoopOf(Napi::Env env) {
  uv_loop_t* loop = nullptr;
  NAPI_THROW_IF_FAILED(env, napi_get_uv_event_loop(env, &loop), nullptr);
  return loop;
}

// process.exit() runs no clean-up hook on the main thread, and UCX's own thread must not be
// serving sockets while the library's destructors run.
void ClearAtExit() {
  if (this_threads_runtime != nullptr) this_threads_runtime->Clear();
}

}  // namespace

Runtime::Runtime(Napi::Env env, Napi::Function on_events, Napi::Float64Array buffer)
    : env_(env),
      on_events_(Napi::Persistent(on_events)),
      buffer_owner_(Napi::Persistent(buffer)),
      buffer_(buffer.Data()),
      capacity_(buffer.ElementLength() / 3),
      progress_(LoopOf(env), [this](const std::vector<Event>& events) { Deliver(events); }) {
  [[maybe_unused]] static const int registered = std::atexit(ClearAtExit);
  this_threads_runtime = this;
}

Runtime::~Runtime() {
  this_threads_runtime = nullptr;
  Clear();
}

void Runtime::Clear() {
  listeners.clear();
  endpoints.clear();
  // One worker's aborted sends may wait for another's, so all let go before any is destroyed.
  for (const auto& [id, worker] : workers) worker->Drain();
  for (const auto& worker : retired_) worker->Drain();
  workers.clear();
  retired_.clear();
  contexts.clear();
}

void Runtime::CloseWorker(Id id) {
  auto entry = workers.extract(id);
  if (entry.empty() || !entry.mapped()->has_sends()) return;
  if (!entry.mapped()->context().caches_registrations()) return;
  entry.mapped()->Retire();
  retired_.push_back(std::move(entry.mapped()));
}

Id Runtime::Adopt(std::unique_ptr<Endpoint> endpoint) {
  const Id id = endpoint->id();
  endpoints.emplace(id, std::move(endpoint));
  return id;
}

void Runtime::Deliver(const std::vector<Event>& events) {
  for (size_t first = 0; first < events.size(); first += capacity_) {
    const size_t count = std::min(capacity_, events.size() - first);
    double* slot = buffer_;
    for (size_t index = first; index < first + count; ++index) {
      *slot++ = static_cast<double>(events[index].kind);
      *slot++ = static_cast<double>(events[index].id);
      *slot++ = static_cast<double>(events[index].value);
    }
    // The C interface: no exception may unwind into libuv, and a stopping thread refuses calls.
    napi_handle_scope scope = nullptr;
    napi_value callback = nullptr, argument = nullptr, thrown = nullptr;
    if (napi_open_handle_scope(env_, &scope) != napi_ok) return;
    napi_get_reference_value(env_, on_events_, &callback);
    napi_create_uint32(env_, static_cast<uint32_t>(count), &argument);
    if (napi_make_callback(env_, nullptr, callback, callback, 1, &argument, nullptr) != napi_ok) {
      bool pending = false;
      napi_is_exception_pending(env_, &pending);
      if (pending && napi_get_and_clear_last_exception(env_, &thrown) == napi_ok) {
        napi_fatal_exception(env_, thrown);
      }
    }
    napi_close_handle_scope(env_, scope);
  }
  // Only now: by this time a reply to the message is already on its way.
  for (const Event& event : events) {
    if (event.kind != EventKind::kInbox) continue;
    const auto found = endpoints.find(event.id);
    if (found != endpoints.end()) found->second->RefillInbox();
  }
  const auto finished = [](const std::shared_ptr<Worker>& worker) { return !worker->has_sends(); };
  retired_.erase(std::remove_if(retired_.begin(), retired_.end(), finished), retired_.end());
}

}  // namespace commyard
