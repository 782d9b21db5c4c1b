#include "shm/poller.h"

#include <sched.h>

#include <algorithm>

namespace commyard::shm {
namespace {

// Timers and other I/O get a turn this often under traffic, and much sooner during a silence.
constexpr uint64_t kLongestTurnNs = 1'000'000;
constexpr uint64_t kLongestSilenceNs = 25'000;
// By now the peer may be waiting for this very processor.
constexpr uint64_t kYieldAfterNs = 12'000;
// Waking up takes time at both ends, so an event this many spins late still counts as a near miss.
constexpr uint64_t kNearMissSpins = 4;

void PauseProcessor() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace

Source::Source(Poller& poller, uint64_t longest_spin_ns)
    : poller_(poller),
      id_(++poller.last_id_),
      longest_spin_ns_(longest_spin_ns),
      spin_ns_(longest_spin_ns) {}

Source::~Source() {
  std::vector<Source*>& awake = poller_.awake_;
  if (awake_) awake.erase(std::find(awake.begin(), awake.end(), this));
}

void Source::Expect() {
  active_ = true;
  if (std::exchange(awake_, true)) return;
  poller_.awake_.push_back(this);
  poller_.Schedule();
}

// Each spin that ends in sleep halves the next one, and a near miss restores it.
void Source::Signal() {
  if (uv_hrtime() - quiet_since_ < kNearMissSpins * longest_spin_ns_) spin_ns_ = longest_spin_ns_;
  Expect();
  poller_.Turn();
}

Poller::Poller(uv_loop_t* loop, Bytes inbox, std::function<bool()> pump)
    : loop_(loop), inbox_(inbox), pump_(std::move(pump)), idle_(this, uv_idle_init, loop) {}

void Poller::Schedule() {
  uv_idle_start(idle_.get(), [](uv_idle_t* idle) { static_cast<Poller*>(idle->data)->Turn(); });
}

// Each pump takes one event, and the program's microtasks run as it returns.
void Poller::Turn() {
  uv_idle_stop(idle_.get());
  turn_start_ = uv_hrtime();
  for (in_turn_ = true; in_turn_;) {
    if (!pump_()) in_turn_ = false;
  }
  if (!awake_.empty()) Schedule();
}

Id Poller::Next(int32_t* event) {
  const uint64_t start = uv_hrtime();
  const uint64_t end = std::min(start + kLongestSilenceNs, turn_start_ + kLongestTurnNs);
  for (uint64_t now = start; now < end && !awake_.empty(); now = uv_hrtime()) {
    if (const Source* source = PollAll(now, event)) return source->id_;
    if (now - start > kYieldAfterNs) sched_yield();
    else PauseProcessor();
  }
  in_turn_ = false;
  return 0;
}

Source* Poller::PollAll(uint64_t now, int32_t* event) {
  for (size_t left = awake_.size(); left > 0; --left) {
    if (cursor_ >= awake_.size()) cursor_ = 0;
    Source* source = awake_[cursor_++];
    if ((*event = source->Poll(inbox_)) != kNothing) {
      source->active_ = true;
      return source;
    }
    if (std::exchange(source->active_, false)) source->quiet_since_ = now;
    if (now - source->quiet_since_ < source->spin_ns_ || !source->Sleep()) continue;
    source->spin_ns_ /= 2;
    source->awake_ = false;
    awake_.erase(awake_.begin() + --cursor_);
  }
  return nullptr;
}

}  // namespace commyard::shm
