// Drives a thread's UCX workers from its event loop.
#pragma once

#include <functional>
#include <vector>

#include "ucx/events.h"
#include "ucx/support.h"

namespace commyard {

class Worker;

// A worker is polled from when something happens on it until it has been quiet for its spin time.
// Then it sleeps on its descriptor and costs nothing.
class Progress : Pinned {
 public:
  using Deliver = std::function<void(const std::vector<Event>&)>;

  Progress(uv_loop_t* loop, Deliver deliver);

  uv_loop_t* loop() const { return loop_; }
  Id NextId() { return ++last_id_; }

  void Post(EventKind kind, Id id, int64_t value);
  // Starts polling a worker that was asleep.
  void Add(Worker& worker);
  void Remove(Worker& worker);
  // Polls and delivers for a bounded time. Only for libuv's callbacks.
  void Run();

  // Unfinished sends keep the process alive, as they do on a socket.
  void SendStarted();
  void SendFinished();

 private:
  void Schedule();
  bool PollWorkers();
  void RestQuietWorkers(uint64_t now);

  uv_loop_t* loop_;
  Deliver deliver_;
  UvHandle<uv_idle_t> idle_;
  UvHandle<uv_async_t> anchor_;
  std::vector<Worker*> awake_;
  std::vector<Event> events_, delivering_;
  Id last_id_ = 0;
  size_t sends_ = 0;
  bool running_ = false;
};

}  // namespace commyard
