#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ucx/socket_guard.h"
#include "ucx/worker.h"

namespace commyard {

// Statuses that the addon reports in senses of its own.
constexpr ucs_status_t kNotUcxStatus = UCS_ERR_UNSUPPORTED;
constexpr ucs_status_t kNoDescriptorsStatus = UCS_ERR_EXCEEDS_LIMIT;
constexpr ucs_status_t kOutOfSequenceStatus = UCS_ERR_OUT_OF_RANGE;

struct Memory {
  void* data;
  size_t length;
  bool onDevice;
};

// One connection. Its lanes are independent ordered flows: lane 0 is UCX's stream, and each other
// is a pair of tags. Transfers return what Worker::submitted does.
class Endpoint : Pinned {
 public:
  static constexpr size_t kStreamLane = 0, kLanes = 5;

  // `params` says whom to connect to.
  Endpoint(std::shared_ptr<Worker> worker, ucp_ep_params_t params);
  // Closes at once; the peer sees a reset.
  ~Endpoint();

  Id id() const { return id_; }
  // A `numbered` lane counts its messages in the low bits of their tags, and a receive fails unless
  // it gets the next one.
  void openLane(size_t lane, ucp_tag_t sendTag, ucp_tag_t receiveTag, bool numbered);
  // A `confirmed` send completes only once the peer has posted its receive.
  int64_t send(size_t lane, Memory memory, bool confirmed);
  // The message must fill `memory` exactly. After a failure, only what has arrived is received.
  int64_t receive(size_t lane, Memory memory);
  // Ends the receives for which nothing has arrived.
  void cancelReceives() { worker_->cancelReceives(id_); }
  // Completes when all that was sent has reached the peer's worker.
  int64_t flush();

  // Receives a lane's messages, of any length up to the buffer's, one after another into it.
  void openStandingReceive(size_t lane, Memory buffer, std::shared_ptr<void> owner);
  // Call when the last message has been read from the buffer.
  void repostStandingReceive();

  void fail(ucs_status_t status);

  std::vector<std::string> transports() const;
  // Local and remote; unknown for an endpoint made from a worker's address.
  std::pair<SocketAddress, SocketAddress> socketAddresses() const;

 private:
  struct Tags {
    // Those of the next message each way.
    ucp_tag_t send, receive;
    // The bits that are matched; the others count.
    ucp_tag_t mask;

    ucp_tag_t advance(ucp_tag_t& tag) const {
      return std::exchange(tag, (tag & mask) | ((tag + 1) & ~mask));
    }
  };

  int64_t receiveTagged(size_t lane, Memory memory, Request::Kind kind);

  std::shared_ptr<Worker> worker_;
  const Id id_;
  std::shared_ptr<const Dial> dial_;
  ucp_ep_h handle_ = nullptr;
  ucs_status_t failure_ = UCS_OK;
  std::array<std::optional<Tags>, kLanes> lanes_;
  size_t standingLane_ = 0;
  Memory standingBuffer_{};
  std::shared_ptr<void> standingOwner_;
};

}  // namespace commyard
