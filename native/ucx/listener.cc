#include "ucx/listener.h"

namespace commyard {

Listener::Listener(std::shared_ptr<Worker> worker, const SocketAddress& address,
                   int patienceSeconds, Adopt adopt)
    : worker_(std::move(worker)), id_(worker_->poller().nextId()), adopt_(std::move(adopt)) {
  ucp_listener_params_t params{};
  params.field_mask = UCP_LISTENER_PARAM_FIELD_SOCK_ADDR | UCP_LISTENER_PARAM_FIELD_CONN_HANDLER;
  params.sockaddr = {address.get(), address.length()};
  params.conn_handler.arg = this;
  params.conn_handler.cb = [](ucp_conn_request_h request, void* self) {
    static_cast<Listener*>(self)->accept(request);
  };
  worker_->touch();
  const uv_async_cb report = [](uv_async_t* async) {
    auto& self = *static_cast<Listener*>(async->data);
    self.worker_->poller().post(EventKind::kAccepted, self.id_, kNoDescriptorsStatus);
  };
  refused_ = openUvHandle<uv_async_t>(this, uv_async_init, worker_->poller().loop(), report);
  ucs_status_t status = UCS_OK;
  guard_.emplace(
      patienceSeconds, [this] { uv_async_send(refused_.get()); },
      [&] { status = ucx.ucp_listener_create(worker_->handle(), &params, &handle_); });
  check("listening", status);
}

Listener::~Listener() {
  ucx.ucp_listener_destroy(handle_);
  worker_->touch();
}

SocketAddress Listener::boundAddress() const {
  ucp_listener_attr_t attributes{};
  attributes.field_mask = UCP_LISTENER_ATTR_FIELD_SOCKADDR;
  check("querying the listener", ucx.ucp_listener_query(handle_, &attributes));
  return {attributes.sockaddr};
}

void Listener::accept(ucp_conn_request_h request) noexcept {
  ucp_ep_params_t params{};
  params.field_mask = UCP_EP_PARAM_FIELD_CONN_REQUEST | UCP_EP_PARAM_FIELD_FLAGS;
  params.conn_request = request;
  params.flags = UCP_EP_PARAMS_FLAGS_NO_LOOPBACK;
  int64_t outcome = UCS_ERR_NO_MEMORY;
  try {
    // UCX consumes the request whether or not this works.
    auto endpoint = std::make_unique<Endpoint>(worker_, params);
    const Id accepted = endpoint->id();
    adopt_(std::move(endpoint));
    outcome = accepted;
  } catch (const UcxError& error) {
    outcome = error.status;
  } catch (const std::bad_alloc&) {
  }
  worker_->poller().post(EventKind::kAccepted, id_, outcome);
}

}  // namespace commyard
