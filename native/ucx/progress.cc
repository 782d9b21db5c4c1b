#include "ucx/progress.h"

#include <sched.h>

#include <algorithm>

#include "ucx/worker.h"

namespace commyard {
namespace {

// The event loop gets a turn this often however busy UCX is, and sooner when it is quiet.
constexpr uint64_t kBusyTurnNs = 4'000'000;
constexpr uint64_t kQuietTurnNs = 50'000;
// After this long with nothing, the peer may be waiting for this very processor.
constexpr uint64_t kYieldNs = 20'000;

// Leaves the core to its other hardware thread, which may be the peer.
void Relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

}  // namespace

Progress::Progress(uv_loop_t* loop, Deliver deliver)
    : loop_(loop),
      deliver_(std::move(deliver)),
      idle_(OpenUvHandle<uv_idle_t>(this, uv_idle_init, loop)),
      anchor_(OpenUvHandle<uv_async_t>(this, uv_async_init, loop, nullptr)) {}

void Progress::Post(EventKind kind, Id id, int64_t value) {
  events_.push_back({kind, id, value});
  Schedule();
}

void Progress::Add(Worker& worker) {
  awake_.push_back(&worker);
  Schedule();
}

void Progress::Remove(Worker& worker) {
  awake_.erase(std::remove(awake_.begin(), awake_.end(), &worker), awake_.end());
}

void Progress::SendStarted() {
  if (sends_++ == 0) uv_ref(reinterpret_cast<uv_handle_t*>(anchor_.get()));
}

void Progress::SendFinished() {
  if (--sends_ == 0) uv_unref(reinterpret_cast<uv_handle_t*>(anchor_.get()));
}

void Progress::Schedule() {
  if (running_) return;
  uv_idle_start(idle_.get(), [](uv_idle_t* idle) { static_cast<Progress*>(idle->data)->Run(); });
}

void Progress::Run() {
  if (running_) return;
  running_ = true;
  const uint64_t start = uv_hrtime();
  for (uint64_t last_work = start;;) {
    bool worked = PollWorkers();
    if (!events_.empty()) {
      delivering_.swap(events_);
      deliver_(delivering_);
      delivering_.clear();
      worked = true;
    }
    const uint64_t now = uv_hrtime();
    RestQuietWorkers(now);
    if (worked) last_work = now;
    if (awake_.empty() || now - start > kBusyTurnNs || now - last_work > kQuietTurnNs) break;
    if (now - last_work > kYieldNs) sched_yield();
    else if (!worked) Relax();
  }
  running_ = false;
  if (awake_.empty() && events_.empty()) uv_idle_stop(idle_.get());
  else Schedule();
}

bool Progress::PollWorkers() {
  bool worked = false;
  for (size_t index = 0; index < awake_.size(); ++index) worked |= awake_[index]->Poll();
  return worked;
}

void Progress::RestQuietWorkers(uint64_t now) {
  const auto rests = [now](Worker* worker) { return worker->RestIfQuiet(now); };
  awake_.erase(std::remove_if(awake_.begin(), awake_.end(), rests), awake_.end());
}

}  // namespace commyard
