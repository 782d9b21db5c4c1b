#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "ucx/context.h"
#include "ucx/poller.h"

namespace commyard {

class Endpoint;

inline void freeIfRequest(ucs_status_ptr_t result) {
  if (UCS_PTR_IS_PTR(result)) ucx.ucp_request_free(result);
}

// An operation that UCX has not finished. JavaScript keeps its memory alive until the event.
struct Request {
  enum Kind { kSend, kReceive, kStream, kStanding };

  Worker* worker;
  Id endpoint;
  Kind kind;
  // The length that a receive must have exactly.
  size_t length = 0;
  bool onDevice = false;
  // A standing receive outlives JavaScript's interest in it, so it keeps its own memory alive.
  std::shared_ptr<void> owner = nullptr;
  // The tag that a receive must get exactly.
  ucp_tag_t tag = 0;
  Id id = 0;
  void* handle = nullptr;
};

// A UCP worker, its unfinished requests, and the policy for when it may sleep.
class Worker : Pinned {
 public:
  Worker(std::shared_ptr<Context> context, Poller& poller, uint64_t spinNs);
  // Whatever is unfinished completes as cancelled.
  ~Worker();

  ucp_worker_h handle() const { return handle_.get(); }
  Poller& poller() const { return poller_; }
  std::string address() const;

  // Call after giving UCX work: an armed worker must be progressed and armed again.
  void touch();
  bool poll();
  // Returns whether the worker went to sleep.
  bool restIfQuiet(uint64_t now);

  // UCX keeps the record's address, so it is made before the call. Hand the call's result to
  // submitted, which gives 0 if it is done, a negative status, or the id of the coming event.
  Request* prepare(const Request& request);
  int64_t submitted(Request* request, ucs_status_ptr_t result);
  static void complete(Request* request, void* handle, ucs_status_t status, size_t length);
  // Receives that have begun to match go on.
  void cancelReceives(Id endpoint);
  // Tags belong to the worker, which would keep unreceived messages for as long as it lives.
  void dropUnexpected(ucp_tag_t tag, ucp_tag_t mask);

  // With a registration cache, UCX ends an aborted send or receive only when no other transfer uses
  // its registration, and then touches its worker. So that worker must outlive the other transfers.
  bool canBeDestroyed() const;
  // Its unfinished sends no longer keep the process alive.
  void retire();
  // Polls until UCX has nothing more to do, or a bounded number of times.
  void drain();

  std::unordered_set<Endpoint*> endpoints;

 private:
  bool progress();
  void wake();
  void sleepUntilTimer(uint64_t milliseconds);
  uint64_t spinBudget() const;
  void count(const Request& request, int change);

  std::shared_ptr<Context> context_;
  Poller& poller_;
  std::unique_ptr<ucp_worker, void (*)(ucp_worker_h)> handle_;
  UvHandle<uv_poll_t> poll_;
  UvHandle<uv_timer_t> timer_;
  std::unordered_map<Id, std::unique_ptr<Request>> requests_;
  // The record of the call in progress, kept for the next one if UCX finishes at once.
  std::unique_ptr<Request> prepared_;
  bool completedInCall_ = false;
  bool retired_ = false, lacksQueueBuffer_ = false;
  int operations_ = 0, sends_ = 0, transfers_ = 0, deviceTransfers_ = 0;

  const uint64_t spinNs_;
  bool awake_ = false, touched_ = false, triedArming_ = false;
  // The last poll found nothing, and UCX has been given no work since. ucp_worker_arm does not know
  // of work that UCX has put off until the next poll, such as the rest of a close.
  bool settled_ = false;
  // A poll has found nothing since the worker woke, so whatever comes now is the spin's gain.
  bool spun_ = false;
  uint64_t lastWork_ = 0;
  // Sleeps in a row that were longer than the spin, which therefore was wasted.
  unsigned wastedSpins_ = 0;
  uint64_t stallMs_ = 0;
};

}  // namespace commyard
