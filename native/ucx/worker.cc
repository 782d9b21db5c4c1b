#include "ucx/worker.h"

#include <algorithm>
#include <vector>

#include "ucx/endpoint.h"
#include "ucx/log.h"

namespace commyard {
namespace {

// A receive this long is posted only when its data is already on the way.
constexpr size_t kTransferBytes = 8192;
// While data moves the wait is short and known, so spinning pays for longer. A GPU copy more so:
// arming queues a host callback behind it.
constexpr uint64_t kTransferSpins = 20, kDeviceSpins = 200;
constexpr unsigned kMaxWastedSpins = 5;
// How long a worker that cannot be armed is polled before it falls back to a timer.
constexpr uint64_t kStallNs = 1'000'000;
constexpr uint64_t kMaxStallMs = 8;
// In case a transport misses a wake-up.
constexpr uint64_t kSafetyTickMs = 250;
constexpr int kTeardownPolls = 256;

ucp_worker_h createWorker(const Context& context) {
  ucp_worker_params_t params{};
  params.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE;
  params.thread_mode = UCS_THREAD_MODE_SINGLE;
  ucp_worker_h handle = nullptr;
  check("creating a worker", ucx.ucp_worker_create(context.handle(), &params, &handle));
  return handle;
}

}  // namespace

Worker::Worker(std::shared_ptr<Context> context, Poller& poller, uint64_t spinNs)
    : context_(std::move(context)),
      poller_(poller),
      handle_(createWorker(*context_), ucx.ucp_worker_destroy),
      spinNs_(spinNs) {
  int descriptor = -1;
  check("getting the worker's descriptor", ucx.ucp_worker_get_efd(handle(), &descriptor));
  poll_ = openUvHandle<uv_poll_t>(this, uv_poll_init, poller.loop(), descriptor);
  timer_ = openUvHandle<uv_timer_t>(this, uv_timer_init, poller.loop());
  touch();
}

Worker::~Worker() {
  drain();
  for (const auto& [id, request] : requests_) {
    ucx.ucp_request_free(request->handle);
    count(*request, -1);
    if (request->kind != Request::kStanding) {
      poller_.post(EventKind::kCompleted, id, UCS_ERR_CANCELED);
    }
  }
  poller_.remove(*this);
  poll_.reset();
  if (lacksQueueBuffer_) {
    // ucp_worker_destroy would free the buffer that it lacks, so the worker and its context leak.
    static_cast<void>(handle_.release());
    new std::shared_ptr<Context>(context_);
  }
  handle_.reset();
}

// Closed endpoints let go of their lanes and requests only as the worker is progressed.
void Worker::drain() {
  for (int count = 0; count < kTeardownPolls && progress(); ++count) dropUnexpected(0, 0);
}

bool Worker::progress() {
  takePoolFailure();
  const bool worked = ucx.ucp_worker_progress(handle()) != 0;
  refillReserve();
  const PoolFailure failure = takePoolFailure();
  if (failure == PoolFailure::kNone) return worked;
  lacksQueueBuffer_ |= failure == PoolFailure::kQueueBuffers;
  // A message of any of the endpoints may have been dropped.
  for (Endpoint* endpoint : endpoints) endpoint->fail(UCS_ERR_NO_MEMORY);
  return worked;
}

void Worker::dropUnexpected(ucp_tag_t tag, ucp_tag_t mask) {
  const ucp_request_param_t params{};
  ucp_tag_recv_info_t info;
  while (auto* message = ucx.ucp_tag_probe_nb(handle(), tag, mask, 1, &info)) {
    freeIfRequest(ucx.ucp_tag_msg_recv_nbx(handle(), nullptr, 0, message, &params));
  }
}

bool Worker::canBeDestroyed() const {
  return operations_ == 0 || !context_->cachesRegistrations() ||
         context_->operations == operations_;
}

void Worker::retire() {
  retired_ = true;
  for (int count = 0; count < sends_; ++count) poller_.sendFinished();
}

std::string Worker::address() const {
  ucp_address_t* address = nullptr;
  size_t length = 0;
  check("getting the worker's address", ucx.ucp_worker_get_address(handle(), &address, &length));
  std::string bytes(reinterpret_cast<const char*>(address), length);
  ucx.ucp_worker_release_address(handle(), address);
  return bytes;
}

void Worker::touch() {
  settled_ = false;
  touched_ = true;
  if (awake_) return;
  awake_ = true;
  poller_.add(*this);
}

bool Worker::poll() {
  const bool worked = progress();
  settled_ = !worked;
  if (!worked) {
    spun_ = true;
    return false;
  }
  if (retired_) dropUnexpected(0, 0);
  if (spun_) wastedSpins_ = 0;
  return touched_ = true;
}

bool Worker::restIfQuiet(uint64_t now) {
  if (touched_) {
    touched_ = false;
    lastWork_ = now;
    stallMs_ = 0;
    return false;
  }
  const uint64_t quiet = now - lastWork_;
  if (!settled_ || quiet < spinBudget()) return false;

  if (ucx.ucp_worker_arm(handle()) == UCS_OK) {
    // Verbs signal only what completes after the arming, and not what came since the last poll.
    poll();
    if (touched_) return false;
    if (!uv_is_active(reinterpret_cast<uv_handle_t*>(poll_.get()))) {
      uv_poll_start(poll_.get(), UV_READABLE,
                    [](uv_poll_t* poll, int, int) { static_cast<Worker*>(poll->data)->wake(); });
    }
    if (transfers_ > 0) sleepUntilTimer(kSafetyTickMs);
    else uv_timer_stop(timer_.get());
  } else if (quiet < kStallNs || !triedArming_) {
    // Usually something has just arrived.
    triedArming_ = true;
    return false;
  } else {
    // Shared memory cannot signal that a full queue has room, so it stays busy while the peer is.
    uv_poll_stop(poll_.get());
    stallMs_ = std::clamp<uint64_t>(stallMs_ * 2, 1, kMaxStallMs);
    sleepUntilTimer(stallMs_);
  }
  triedArming_ = spun_ = false;
  awake_ = false;
  return true;
}

void Worker::sleepUntilTimer(uint64_t milliseconds) {
  const auto wake = [](uv_timer_t* timer) { static_cast<Worker*>(timer->data)->wake(); };
  uv_timer_start(timer_.get(), wake, milliseconds, 0);
}

void Worker::wake() {
  if (awake_) return;
  settled_ = false;
  const bool wasted = uv_hrtime() - lastWork_ > 2 * spinNs_;
  wastedSpins_ = wasted ? std::min(wastedSpins_ + 1, kMaxWastedSpins) : 0;
  awake_ = true;
  poller_.add(*this);
  // JavaScript may destroy this worker in there.
  poller_.run();
}

uint64_t Worker::spinBudget() const {
  if (deviceTransfers_ > 0) return spinNs_ * kDeviceSpins;
  if (transfers_ > 0) return spinNs_ * kTransferSpins;
  return spinNs_ >> wastedSpins_;
}

Request* Worker::prepare(const Request& request) {
  if (prepared_ == nullptr) prepared_ = std::make_unique<Request>(request);
  else *prepared_ = request;
  prepared_->id = poller_.nextId();
  completedInCall_ = false;
  return prepared_.get();
}

int64_t Worker::submitted(Request* request, ucs_status_ptr_t result) {
  refillReserve();
  touch();
  if (!UCS_PTR_IS_PTR(result)) return UCS_PTR_STATUS(result);
  if (completedInCall_) {
    ucx.ucp_request_free(result);
  } else {
    request->handle = result;
    count(*request, +1);
    requests_.emplace(request->id, std::move(prepared_));
  }
  return request->id;
}

void Worker::complete(Request* request, void* handle, ucs_status_t status, size_t length) {
  Worker& worker = *request->worker;
  if (request->kind != Request::kStanding) {
    const bool isShort = request->kind == Request::kReceive && length != request->length;
    if (status == UCS_OK && isShort) status = UCS_ERR_MESSAGE_TRUNCATED;
    worker.poller_.post(EventKind::kCompleted, request->id, status);
  } else if (status == UCS_OK) {
    worker.poller_.post(EventKind::kMessage, request->endpoint, static_cast<int64_t>(length));
  } else if (status != UCS_ERR_CANCELED) {
    worker.poller_.post(EventKind::kFailed, request->endpoint, status);
  }

  if (request == worker.prepared_.get()) {
    worker.completedInCall_ = true;
    return;
  }
  ucx.ucp_request_free(handle);
  worker.count(*request, -1);
  const Id id = request->id;
  worker.requests_.erase(id);
}

void Worker::cancelReceives(Id endpoint) {
  std::vector<Id> receives;
  for (const auto& [id, request] : requests_) {
    // UCX ends an endpoint's other requests itself.
    const bool tagged = request->kind == Request::kReceive || request->kind == Request::kStanding;
    if (tagged && request->endpoint == endpoint) receives.push_back(id);
  }
  for (const Id id : receives) {
    const auto found = requests_.find(id);
    if (found != requests_.end()) ucx.ucp_request_cancel(handle(), found->second->handle);
  }
}

void Worker::count(const Request& request, int change) {
  if (request.kind != Request::kStanding) {
    context_->operations += change;
    operations_ += change;
  }
  if (request.kind == Request::kSend) sends_ += change;
  if (request.kind == Request::kSend && !retired_) {
    if (change > 0) poller_.sendStarted();
    else poller_.sendFinished();
  }
  const bool longReceive = request.kind == Request::kReceive && request.length >= kTransferBytes;
  if (request.kind == Request::kSend || longReceive) transfers_ += change;
  if (request.onDevice) deviceTransfers_ += change;
}

}  // namespace commyard
