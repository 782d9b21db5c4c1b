#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "ucx/context.h"
#include "ucx/progress.h"

namespace commyard {

// An operation that UCX has not finished. JavaScript keeps its memory alive until the event.
struct Request {
  enum Kind { kSend, kReceive, kStream, kInbox };

  Worker* worker;
  Id endpoint;
  Kind kind;
  // The length that a receive must have exactly.
  size_t length = 0;
  bool on_device = false;
  // An inbox outlives JavaScript's interest in it, so its request keeps the memory alive.
  std::shared_ptr<void> owner = nullptr;
  Id id = 0;
  void* handle = nullptr;
};

// A UCP worker, its unfinished requests, and the policy for when it may sleep.
class Worker : Pinned {
 public:
  Worker(std::shared_ptr<Context> context, Progress& progress, uint64_t spin_ns);
  // Whatever is unfinished completes as cancelled.
  ~Worker();

  ucp_worker_h handle() const { return handle_.get(); }
  Progress& progress() const { return progress_; }
  std::string Address() const;

  // Call after giving UCX work: an armed worker must be progressed and armed again.
  void Touch();
  bool Poll();
  // Returns whether the worker went to sleep.
  bool RestIfQuiet(uint64_t now);

  // UCX keeps the record's address, so it is made before the call. Hand the call's result to
  // Submitted, which gives 0 if it is done, a negative status, or the id of the coming event.
  Request* Prepare(const Request& request);
  int64_t Submitted(Request* request, ucs_status_ptr_t result);
  static void Complete(Request* request, void* handle, ucs_status_t status, size_t length);
  // Receives that have begun to match go on.
  void CancelReceives(Id endpoint);

  // With a registration cache, UCX ends an aborted send only when no other transfer uses its memory,
  // and then touches the send's worker. So that worker must outlive the context's other transfers.
  bool CanBeDestroyed() const;
  // Its unfinished sends no longer keep the process alive.
  void Retire();
  // Polls until UCX has nothing more to do, or a bounded number of times.
  void Drain();

 private:
  void Wake();
  void SleepUntilTimer(uint64_t milliseconds);
  uint64_t SpinBudget() const;
  void Count(const Request& request, int change);

  std::shared_ptr<Context> context_;
  Progress& progress_;
  std::unique_ptr<ucp_worker, void (*)(ucp_worker_h)> handle_;
  UvHandle<uv_poll_t> poll_;
  UvHandle<uv_timer_t> timer_;
  std::unordered_map<Id, std::unique_ptr<Request>> requests_;
  // The record of the call in progress, kept for the next one if UCX finishes at once.
  std::unique_ptr<Request> prepared_;
  bool completed_in_call_ = false;
  bool retired_ = false;
  int sends_ = 0, transfers_ = 0, device_transfers_ = 0;

  const uint64_t spin_ns_;
  bool awake_ = false, touched_ = false, tried_arming_ = false;
  // A poll has found nothing since the worker woke, so whatever comes now is the spin's gain.
  bool spun_ = false;
  uint64_t last_work_ = 0;
  // Sleeps in a row that were longer than the spin, which therefore was wasted.
  unsigned wasted_spins_ = 0;
  uint64_t stall_ms_ = 0;
};

}  // namespace commyard
