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
  turn_over_ = false;
  turn_start_ = last_work_ = uv_hrtime();
  while (AwaitEvents()) deliver_();
  running_ = false;
  if (awake_.empty() && events_.empty()) uv_idle_stop(idle_.get());
  else Schedule();
}

bool Progress::AwaitEvents() {
  while (!turn_over_) {
    const bool worked = PollWorkers();
    if (!events_.empty()) return true;
    if (TakeStock(worked) > kYieldNs) sched_yield();
    else if (!worked) Relax();
  }
  return false;
}

void Progress::Delivered(size_t count) {
  events_.erase(events_.begin(), events_.begin() + count);
  TakeStock(true);
}

bool Progress::PollWorkers() {
  bool worked = false;
  for (size_t index = 0; index < awake_.size(); ++index) worked |= awake_[index]->Poll();
  return worked;
}

uint64_t Progress::TakeStock(bool worked) {
  const uint64_t now = uv_hrtime();
  const auto rests = [now](Worker* worker) { return worker->RestIfQuiet(now); };
  awake_.erase(std::remove_if(awake_.begin(), awake_.end(), rests), awake_.end());
  if (worked) last_work_ = now;
  const uint64_t quiet = now - last_work_;
  turn_over_ = awake_.empty() || now - turn_start_ > kBusyTurnNs || quiet > kQuietTurnNs;
  return quiet;
}

}  // namespace commyard
