#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ucx/gate.h"
#include "ucx/worker.h"

namespace commyard {

struct Memory {
  void* data;
  size_t length;
  bool on_device;
};

// One connection. Its lanes are independent ordered flows: lane 0 is UCX's stream, and each other
// is a pair of tags. Transfers return what Worker::Submitted does.
class Endpoint : Pinned {
 public:
  static constexpr size_t kStreamLane = 0, kLanes = 5;

  // `params` says whom to connect to.
  Endpoint(std::shared_ptr<Worker> worker, ucp_ep_params_t params);
  // Closes at once; the peer sees a reset.
  ~Endpoint();

  Id id() const { return id_; }
  void OpenLane(size_t lane, ucp_tag_t send_tag, ucp_tag_t receive_tag);
  // A `confirmed` send completes only once the peer has posted its receive.
  int64_t Send(size_t lane, Memory memory, bool confirmed);
  // The message must fill `memory` exactly. After a failure, only what has arrived is received.
  int64_t Receive(size_t lane, Memory memory);
  // Ends the receives for which nothing has arrived.
  void CancelReceives() { worker_->CancelReceives(id_); }
  // Completes when all that was sent has reached the peer's worker.
  int64_t Flush();

  // Receives a lane's messages, of any length up to the buffer's, one after another into it.
  void OpenInbox(size_t lane, Memory buffer, std::shared_ptr<void> owner);
  // Call when the last message has been read from the buffer.
  void RefillInbox();

  std::vector<std::string> Transports() const;
  // Local and remote; unknown for an endpoint made from a worker's address.
  std::pair<SocketAddress, SocketAddress> SocketAddresses() const;

 private:
  struct Tags {
    ucp_tag_t send, receive;
  };

  int64_t ReceiveTagged(size_t lane, Memory memory, Request::Kind kind);
  void DropUnread(ucp_tag_t tag);

  std::shared_ptr<Worker> worker_;
  const Id id_;
  std::shared_ptr<const Dial> dial_;
  ucp_ep_h handle_ = nullptr;
  ucs_status_t failure_ = UCS_OK;
  std::array<std::optional<Tags>, kLanes> lanes_;
  size_t inbox_lane_ = 0;
  Memory inbox_{};
  std::shared_ptr<void> inbox_owner_;
};

}  // namespace commyard
