// Everything that one Node environment (the main thread, or a worker thread) has of UCX.
#pragma once

#include <napi.h>

#include <list>
#include <memory>
#include <unordered_map>
#include <vector>

#include "ucx/listener.h"

namespace commyard {

// JavaScript holds ids, so nothing native waits for the garbage collector.
template <typename Pointer>
class Table : public std::unordered_map<Id, Pointer> {
 public:
  const Pointer& get(Id id) const {
    const auto found = this->find(id);
    if (found == this->end()) throw std::invalid_argument("the UCX object is closed");
    return found->second;
  }
};

class Runtime : Pinned {
 public:
  // Events are written to `buffer` as (kind, id, value), and `onEvents` gets their count.
  Runtime(Napi::Env env, Napi::Function onEvents, Napi::Float64Array buffer);
  ~Runtime();

  Poller& poller() { return poller_; }
  // While `onEvents` or its microtasks run: waits briefly for more events, and gives their count.
  size_t nextEvents();
  Id adopt(std::unique_ptr<Endpoint> endpoint);
  // Destroys it now, or as soon as that is safe.
  void closeWorker(Id id);
  // Closes every UCX object, calling no JavaScript.
  void clear();

 private:
  void deliver();
  size_t writeEvents();
  void finishEvents();

  Napi::Env env_;
  Napi::FunctionReference onEvents_;
  Napi::Reference<Napi::Float64Array> bufferOwner_;
  double* buffer_;
  size_t capacity_;
  // How many of the oldest events are in the buffer.
  size_t written_ = 0;
  Poller poller_;
  std::list<std::shared_ptr<Worker>> retired_;

 public:
  Table<std::shared_ptr<Context>> contexts;
  Table<std::shared_ptr<Worker>> workers;
  Table<std::unique_ptr<Listener>> listeners;
  Table<std::unique_ptr<Endpoint>> endpoints;
};

}  // namespace commyard
