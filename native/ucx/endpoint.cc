#include "ucx/endpoint.h"

#include <sstream>

#include "ucx/pages.h"

namespace commyard {
namespace {

constexpr ucp_tag_t kWholeTag = ~ucp_tag_t{0};

ucp_request_param_t ParamsFor(Request* request) {
  ucp_request_param_t params;
  params.op_attr_mask =
      UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_MEMORY_TYPE;
  params.user_data = request;
  // Spares UCX a question to the CUDA driver for each buffer.
  params.memory_type = request->on_device ? UCS_MEMORY_TYPE_CUDA : UCS_MEMORY_TYPE_HOST;
  return params;
}

void OnSent(void* handle, ucs_status_t status, void* request) {
  Worker::Complete(static_cast<Request*>(request), handle, status, 0);
}

void OnStreamReceived(void* handle, ucs_status_t status, size_t length, void* request) {
  Worker::Complete(static_cast<Request*>(request), handle, status, length);
}

void OnTagReceived(void* handle, ucs_status_t status, const ucp_tag_recv_info_t* info,
                   void* request) {
  const size_t length = status == UCS_OK ? info->length : 0;
  Worker::Complete(static_cast<Request*>(request), handle, status, length);
}

void FreeIfRequest(ucs_status_ptr_t result) {
  if (UCS_PTR_IS_PTR(result)) ucx.ucp_request_free(result);
}

}  // namespace

Endpoint::Endpoint(std::shared_ptr<Worker> worker, ucp_ep_params_t params)
    : worker_(std::move(worker)), id_(worker_->progress().NextId()) {
  params.field_mask |= UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER;
  params.err_mode = UCP_ERR_HANDLING_MODE_PEER;
  params.err_handler.arg = this;
  params.err_handler.cb = [](void* self, ucp_ep_h, ucs_status_t status) {
    auto& endpoint = *static_cast<Endpoint*>(self);
    if (endpoint.dial_ != nullptr && endpoint.dial_->met_stranger) status = UCS_ERR_UNSUPPORTED;
    endpoint.failure_ = status;
    endpoint.worker_->progress().Post(EventKind::kFailed, endpoint.id_, status);
  };
  if (params.field_mask & UCP_EP_PARAM_FIELD_SOCK_ADDR) dial_ = GuardDial(params.sockaddr.addr);
  worker_->Touch();
  Check("connecting", ucx.ucp_ep_create(worker_->handle(), &params, &handle_));
}

Endpoint::~Endpoint() {
  CancelReceives();
  ucp_request_param_t params{};
  params.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS;
  params.flags = UCP_EP_CLOSE_FLAG_FORCE;
  FreeIfRequest(ucx.ucp_ep_close_nbx(handle_, &params));
  for (const auto& tags : lanes_) {
    if (tags) DropUnread(tags->receive);
  }
  worker_->Touch();
}

// Tags belong to the worker, which would keep these messages for as long as it lives.
void Endpoint::DropUnread(ucp_tag_t tag) {
  const ucp_request_param_t params{};
  ucp_tag_recv_info_t info;
  while (auto* message = ucx.ucp_tag_probe_nb(worker_->handle(), tag, kWholeTag, 1, &info)) {
    FreeIfRequest(ucx.ucp_tag_msg_recv_nbx(worker_->handle(), nullptr, 0, message, &params));
  }
}

void Endpoint::OpenLane(size_t lane, ucp_tag_t send_tag, ucp_tag_t receive_tag) {
  lanes_.at(lane) = Tags{send_tag, receive_tag};
}

int64_t Endpoint::Send(size_t lane, Memory memory, bool confirmed) {
  if (failure_ != UCS_OK) return failure_;
  Request* request =
      worker_->Prepare({worker_.get(), id_, Request::kSend, memory.length, memory.on_device});
  ucp_request_param_t params = ParamsFor(request);
  params.cb.send = OnSent;
  if (lane == kStreamLane) {
    return worker_->Submitted(request,
                              ucx.ucp_stream_send_nbx(handle_, memory.data, memory.length, &params));
  }
  const ucp_tag_t tag = lanes_.at(lane).value().send;
  const auto send = confirmed ? ucx.ucp_tag_send_sync_nbx : ucx.ucp_tag_send_nbx;
  return worker_->Submitted(request, send(handle_, memory.data, memory.length, tag, &params));
}

int64_t Endpoint::Receive(size_t lane, Memory memory) {
  if (lane != kStreamLane) {
    if (!memory.on_device) PrepareFreshPages(memory.data, memory.length);
    return ReceiveTagged(lane, memory, Request::kReceive);
  }
  if (failure_ != UCS_OK) return failure_;
  Request* request = worker_->Prepare({worker_.get(), id_, Request::kStream, memory.length});
  ucp_request_param_t params = ParamsFor(request);
  params.op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS;
  params.flags = UCP_STREAM_RECV_FLAG_WAITALL;
  params.cb.recv_stream = OnStreamReceived;
  size_t length = 0;
  return worker_->Submitted(
      request, ucx.ucp_stream_recv_nbx(handle_, memory.data, memory.length, &length, &params));
}

int64_t Endpoint::ReceiveTagged(size_t lane, Memory memory, Request::Kind kind) {
  const ucp_tag_t tag = lanes_.at(lane).value().receive;
  Request* request = worker_->Prepare({worker_.get(), id_, kind, memory.length, memory.on_device});
  if (kind == Request::kInbox) request->owner = inbox_owner_;
  ucp_request_param_t params = ParamsFor(request);
  // Only the callback tells the length on every version of UCX.
  params.op_attr_mask |= UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
  params.cb.recv = OnTagReceived;
  const int64_t result = worker_->Submitted(
      request,
      ucx.ucp_tag_recv_nbx(worker_->handle(), memory.data, memory.length, tag, kWholeTag, &params));
  if (failure_ != UCS_OK) CancelReceives();
  return result;
}

int64_t Endpoint::Flush() {
  if (failure_ != UCS_OK) return failure_;
  Request* request = worker_->Prepare({worker_.get(), id_, Request::kSend});
  ucp_request_param_t params = ParamsFor(request);
  params.cb.send = OnSent;
  return worker_->Submitted(request, ucx.ucp_ep_flush_nbx(handle_, &params));
}

void Endpoint::OpenInbox(size_t lane, Memory buffer, std::shared_ptr<void> owner) {
  inbox_owner_ = std::move(owner);
  inbox_lane_ = lane;
  inbox_ = buffer;
  RefillInbox();
}

void Endpoint::RefillInbox() {
  const int64_t result = ReceiveTagged(inbox_lane_, inbox_, Request::kInbox);
  if (result < 0) worker_->progress().Post(EventKind::kFailed, id_, result);
}

std::vector<std::string> Endpoint::Transports() const {
  std::vector<std::string> names;
  // A failed endpoint has given up its lanes.
  if (failure_ != UCS_OK) return names;
#if UCP_API_VERSION >= UCP_VERSION(1, 14)
  if (ucx.AtLeast(14)) {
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
  std::istringstream lines(Printed([this](FILE* stream) { ucx.ucp_ep_print_info(handle_, stream); }));
  for (std::string line; std::getline(lines, line);) {
    char name[32];
    if (std::sscanf(line.c_str(), "# lane[%*d]: %*d:%31[^/]", name) == 1) names.emplace_back(name);
  }
  return names;
}

std::pair<SocketAddress, SocketAddress> Endpoint::SocketAddresses() const {
  ucp_ep_attr_t attributes{};
  attributes.field_mask = UCP_EP_ATTR_FIELD_LOCAL_SOCKADDR | UCP_EP_ATTR_FIELD_REMOTE_SOCKADDR;
  if (failure_ != UCS_OK || ucx.ucp_ep_query(handle_, &attributes) != UCS_OK) return {};
  return {{attributes.local_sockaddr}, {attributes.remote_sockaddr}};
}

}  // namespace commyard
