#include "ucx/endpoint.h"

#include <sstream>

#include "ucx/pages.h"

namespace commyard {
namespace {

constexpr ucp_tag_t kWholeTag = ~ucp_tag_t{0}, kNumberedTag = kWholeTag << 16;

ucp_request_param_t paramsFor(Request* request) {
  ucp_request_param_t params;
  params.op_attr_mask =
      UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_MEMORY_TYPE;
  params.user_data = request;
  // Spares UCX a question to the CUDA driver for each buffer.
  params.memory_type = request->onDevice ? UCS_MEMORY_TYPE_CUDA : UCS_MEMORY_TYPE_HOST;
  return params;
}

void onSent(void* handle, ucs_status_t status, void* request) {
  Worker::complete(static_cast<Request*>(request), handle, status, 0);
}

void onStreamReceived(void* handle, ucs_status_t status, size_t length, void* request) {
  Worker::complete(static_cast<Request*>(request), handle, status, length);
}

void onTagReceived(void* handle, ucs_status_t status, const ucp_tag_recv_info_t* info,
                   void* request) {
  const bool matched = status == UCS_OK || status == UCS_ERR_MESSAGE_TRUNCATED;
  const ucp_tag_t due = static_cast<Request*>(request)->tag;
  if (matched && info->sender_tag != due) status = kOutOfSequenceStatus;
  const size_t length = status == UCS_OK ? info->length : 0;
  Worker::complete(static_cast<Request*>(request), handle, status, length);
}

}  // namespace

Endpoint::Endpoint(std::shared_ptr<Worker> worker, ucp_ep_params_t params)
    : worker_(std::move(worker)), id_(worker_->poller().nextId()) {
  params.field_mask |= UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER;
  params.err_mode = UCP_ERR_HANDLING_MODE_PEER;
  params.err_handler.arg = this;
  params.err_handler.cb = [](void* self, ucp_ep_h, ucs_status_t status) {
    static_cast<Endpoint*>(self)->fail(status);
  };
  if (params.field_mask & UCP_EP_PARAM_FIELD_SOCK_ADDR) dial_ = guardDial(params.sockaddr.addr);
  worker_->touch();
  check("connecting", ucx.ucp_ep_create(worker_->handle(), &params, &handle_));
  worker_->endpoints.insert(this);
}

Endpoint::~Endpoint() {
  worker_->endpoints.erase(this);
  cancelReceives();
  ucp_request_param_t params{};
  params.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS;
  params.flags = UCP_EP_CLOSE_FLAG_FORCE;
  freeIfRequest(ucx.ucp_ep_close_nbx(handle_, &params));
  for (const auto& tags : lanes_) {
    if (tags) worker_->dropUnexpected(tags->receive, tags->mask);
  }
  worker_->touch();
}

void Endpoint::fail(ucs_status_t status) {
  const Opening answer = dial_ == nullptr ? Opening::kUcx : dial_->answer.load();
  if (answer == Opening::kForeign) status = kNotUcxStatus;
  if (answer == Opening::kNoDescriptors) status = kNoDescriptorsStatus;
  failure_ = status;
  worker_->poller().post(EventKind::kFailed, id_, status);
}

void Endpoint::openLane(size_t lane, ucp_tag_t sendTag, ucp_tag_t receiveTag, bool numbered) {
  lanes_.at(lane) = Tags{sendTag, receiveTag, numbered ? kNumberedTag : kWholeTag};
}

int64_t Endpoint::send(size_t lane, Memory memory, bool confirmed) {
  if (failure_ != UCS_OK) return failure_;
  Request* request =
      worker_->prepare({worker_.get(), id_, Request::kSend, memory.length, memory.onDevice});
  ucp_request_param_t params = paramsFor(request);
  params.cb.send = onSent;
  if (lane == kStreamLane) {
    return worker_->submitted(
        request, ucx.ucp_stream_send_nbx(handle_, memory.data, memory.length, &params));
  }
  Tags& tags = lanes_.at(lane).value();
  const ucp_tag_t tag = tags.advance(tags.send);
  const auto send = confirmed ? ucx.ucp_tag_send_sync_nbx : ucx.ucp_tag_send_nbx;
  return worker_->submitted(request, send(handle_, memory.data, memory.length, tag, &params));
}

int64_t Endpoint::receive(size_t lane, Memory memory) {
  if (lane != kStreamLane) {
    if (!memory.onDevice) prepareFreshPages(memory.data, memory.length);
    return receiveTagged(lane, memory, Request::kReceive);
  }
  if (failure_ != UCS_OK) return failure_;
  Request* request = worker_->prepare({worker_.get(), id_, Request::kStream, memory.length});
  ucp_request_param_t params = paramsFor(request);
  params.op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS;
  params.flags = UCP_STREAM_RECV_FLAG_WAITALL;
  params.cb.recv_stream = onStreamReceived;
  size_t length = 0;
  return worker_->submitted(
      request, ucx.ucp_stream_recv_nbx(handle_, memory.data, memory.length, &length, &params));
}

int64_t Endpoint::receiveTagged(size_t lane, Memory memory, Request::Kind kind) {
  Tags& tags = lanes_.at(lane).value();
  const ucp_tag_t tag = tags.advance(tags.receive);
  Request* request = worker_->prepare({worker_.get(), id_, kind, memory.length, memory.onDevice});
  request->tag = tag;
  if (kind == Request::kStanding) request->owner = standingOwner_;
  ucp_request_param_t params = paramsFor(request);
  // Only the callback tells the length on every version of UCX.
  params.op_attr_mask |= UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
  params.cb.recv = onTagReceived;
  const int64_t result = worker_->submitted(
      request,
      ucx.ucp_tag_recv_nbx(worker_->handle(), memory.data, memory.length, tag, tags.mask, &params));
  if (failure_ != UCS_OK) cancelReceives();
  return result;
}

int64_t Endpoint::flush() {
  if (failure_ != UCS_OK) return failure_;
  Request* request = worker_->prepare({worker_.get(), id_, Request::kSend});
  ucp_request_param_t params = paramsFor(request);
  params.cb.send = onSent;
  return worker_->submitted(request, ucx.ucp_ep_flush_nbx(handle_, &params));
}

void Endpoint::openStandingReceive(size_t lane, Memory buffer, std::shared_ptr<void> owner) {
  standingOwner_ = std::move(owner);
  standingLane_ = lane;
  standingBuffer_ = buffer;
  repostStandingReceive();
}

void Endpoint::repostStandingReceive() {
  const int64_t result = receiveTagged(standingLane_, standingBuffer_, Request::kStanding);
  if (result < 0) worker_->poller().post(EventKind::kFailed, id_, result);
}

std::vector<std::string> Endpoint::transports() const {
  std::vector<std::string> names;
  // A failed endpoint has given up its lanes.
  if (failure_ != UCS_OK) return names;
#if UCP_API_VERSION >= UCP_VERSION(1, 14)
  if (ucx.atLeast(14)) {
    std::array<ucp_transport_entry_t, 64> entries{};
    ucp_ep_attr_t attributes{};
    attributes.field_mask = UCP_EP_ATTR_FIELD_TRANSPORTS;
    attributes.transports = {entries.data(), entries.size(), sizeof(entries[0])};
    if (ucx.ucp_ep_query(handle_, &attributes) != UCS_OK) return names;
    for (unsigned index = 0; index < attributes.transports.num_entries; ++index) {
      // The connection manager's lane has no device, and carries no data.
      const ucp_transport_entry_t& entry = entries[index];
      if (entry.device_name != nullptr && entry.device_name[0] != '\0' &&
          std::strcmp(entry.device_name, "<unknown>") != 0) {
        names.emplace_back(entry.transport_name);
      }
    }
    return names;
  }
#endif
  // Lines such as "#   lane[1]:  2:sysv/memory.0 md[2] -> ...".
  std::istringstream lines(
      printed([this](FILE* stream) { ucx.ucp_ep_print_info(handle_, stream); }));
  for (std::string line; std::getline(lines, line);) {
    char name[32];
    if (std::sscanf(line.c_str(), "# lane[%*d]: %*d:%31[^/]", name) == 1) names.emplace_back(name);
  }
  return names;
}

std::pair<SocketAddress, SocketAddress> Endpoint::socketAddresses() const {
  ucp_ep_attr_t attributes{};
  attributes.field_mask = UCP_EP_ATTR_FIELD_LOCAL_SOCKADDR | UCP_EP_ATTR_FIELD_REMOTE_SOCKADDR;
  if (failure_ != UCS_OK || ucx.ucp_ep_query(handle_, &attributes) != UCS_OK) return {};
  return {{attributes.local_sockaddr}, {attributes.remote_sockaddr}};
}

}  // namespace commyard
