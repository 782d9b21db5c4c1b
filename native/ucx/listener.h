#pragma once

#include <functional>
#include <memory>

#include "ucx/endpoint.h"

namespace commyard {

class Listener : Pinned {
 public:
  // Takes ownership of each accepted endpoint, inside UCX's callback.
  using Adopt = std::function<void(std::unique_ptr<Endpoint>)>;

  Listener(std::shared_ptr<Worker> worker, const SocketAddress& address, int patienceSeconds,
           Adopt adopt);
  ~Listener();

  Id id() const { return id_; }
  SocketAddress boundAddress() const;

 private:
  void accept(ucp_conn_request_h request) noexcept;

  std::shared_ptr<Worker> worker_;
  const Id id_;
  Adopt adopt_;
  ucp_listener_h handle_ = nullptr;
  // Carries the guard's news of a refused client from UCX's thread to this one.
  UvHandle<uv_async_t> refused_;
  std::optional<ListenerGuard> guard_;
};

}  // namespace commyard
