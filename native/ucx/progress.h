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
  using Deliver = std::function<void()>;

  Progress(uv_loop_t* loop, Deliver deliver);

  uv_loop_t* loop() const { return loop_; }
  Id NextId() { return ++last_id_; }

  void Post(EventKind kind, Id id, int64_t value);
  // Starts polling a worker that was asleep.
  void Add(Worker& worker);
  void Remove(Worker& worker);
  // Polls and delivers for a bounded time. Only for libuv's callbacks.
  void Run();
  // Inside Run: polls until there are events, or the event loop is due a turn.
  bool AwaitEvents();
  // Oldest first.
  const std::vector<Event>& events() const { return events_; }
  void Delivered(size_t count);

  // Unfinished sends keep the process alive, as they do on a socket.
  void SendStarted();
  void SendFinished();

 private:
  void Schedule();
  bool PollWorkers();
  // Puts quiet workers to sleep and decides whether the turn is over. Gives how long all was quiet.
  uint64_t TakeStock(bool worked);

  uv_loop_t* loop_;
  Deliver deliver_;
  UvHandle<uv_idle_t> idle_;
  UvHandle<uv_async_t> anchor_;
  std::vector<Worker*> awake_;
  std::vector<Event> events_;
  uint64_t turn_start_ = 0, last_work_ = 0;
  bool turn_over_ = true;
  Id last_id_ = 0;
  size_t sends_ = 0;
  bool running_ = false;
};

}  // namespace commyard
