#include "ucx/worker.h"

#include <algorithm>
#include <vector>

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

ucp_worker_h CreateWorker(const Context& context) {
  ucp_worker_params_t params{};
  params.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE;
  params.thread_mode = UCS_THREAD_MODE_SINGLE;
  ucp_worker_h handle = nullptr;
  Check("creating a worker", ucx.ucp_worker_create(context.handle(), &params, &handle));
  return handle;
}

}  // namespace

Worker::Worker(std::shared_ptr<Context> context, Progress& progress, uint64_t spin_ns)
    : context_(std::move(context)),
      progress_(progress),
      handle_(CreateWorker(*context_), ucx.ucp_worker_destroy),
      spin_ns_(spin_ns) {
  int descriptor = -1;
  Check("getting the worker's descriptor", ucx.ucp_worker_get_efd(handle(), &descriptor));
  poll_ = OpenUvHandle<uv_poll_t>(this, uv_poll_init, progress.loop(), descriptor);
  timer_ = OpenUvHandle<uv_timer_t>(this, uv_timer_init, progress.loop());
  Touch();
}

Worker::~Worker() {
  Drain();
  for (const auto& [id, request] : requests_) {
    ucx.ucp_request_free(request->handle);
    Count(*request, -1);
    if (request->kind != Request::kInbox) {
      progress_.Post(EventKind::kCompleted, id, UCS_ERR_CANCELED);
    }
  }
  progress_.Remove(*this);
  poll_.reset();
  handle_.reset();
}

// Closed endpoints let go of their lanes and requests only as the worker is progressed.
void Worker::Drain() {
  for (int count = 0; count < kTeardownPolls && ucx.ucp_worker_progress(handle()) != 0;) ++count;
}

bool Worker::CanBeDestroyed() const {
  return sends_ == 0 || !context_->caches_registrations() || context_->operations == sends_;
}

void Worker::Retire() {
  retired_ = true;
  for (int count = 0; count < sends_; ++count) progress_.SendFinished();
}

std::string Worker::Address() const {
  ucp_address_t* address = nullptr;
  size_t length = 0;
  Check("getting the worker's address", ucx.ucp_worker_get_address(handle(), &address, &length));
  std::string bytes(reinterpret_cast<const char*>(address), length);
  ucx.ucp_worker_release_address(handle(), address);
  return bytes;
}

void Worker::Touch() {
  touched_ = true;
  if (awake_) return;
  awake_ = true;
  progress_.Add(*this);
}

bool Worker::Poll() {
  const bool worked = ucx.ucp_worker_progress(handle()) != 0;
  if (!worked) {
    spun_ = true;
    return false;
  }
  if (spun_) wasted_spins_ = 0;
  return touched_ = true;
}

bool Worker::RestIfQuiet(uint64_t now) {
  if (touched_) {
    touched_ = false;
    last_work_ = now;
    stall_ms_ = 0;
    return false;
  }
  const uint64_t quiet = now - last_work_;
  if (quiet < SpinBudget()) return false;

  if (ucx.ucp_worker_arm(handle()) == UCS_OK) {
    if (!uv_is_active(reinterpret_cast<uv_handle_t*>(poll_.get()))) {
      uv_poll_start(poll_.get(), UV_READABLE,
                    [](uv_poll_t* poll, int, int) { static_cast<Worker*>(poll->data)->Wake(); });
    }
    if (transfers_ > 0) SleepUntilTimer(kSafetyTickMs);
    else uv_timer_stop(timer_.get());
  } else if (quiet < kStallNs || !tried_arming_) {
    // Usually something has just arrived.
    tried_arming_ = true;
    return false;
  } else {
    // Shared memory cannot signal that a full queue has room, so it stays busy while the peer is.
    uv_poll_stop(poll_.get());
    stall_ms_ = std::clamp<uint64_t>(stall_ms_ * 2, 1, kMaxStallMs);
    SleepUntilTimer(stall_ms_);
  }
  tried_arming_ = spun_ = false;
  awake_ = false;
  return true;
}

void Worker::SleepUntilTimer(uint64_t milliseconds) {
  const auto wake = [](uv_timer_t* timer) { static_cast<Worker*>(timer->data)->Wake(); };
  uv_timer_start(timer_.get(), wake, milliseconds, 0);
}

void Worker::Wake() {
  if (awake_) return;
  const bool wasted = uv_hrtime() - last_work_ > 2 * spin_ns_;
  wasted_spins_ = wasted ? std::min(wasted_spins_ + 1, kMaxWastedSpins) : 0;
  awake_ = true;
  progress_.Add(*this);
  // JavaScript may destroy this worker in there.
  progress_.Run();
}

uint64_t Worker::SpinBudget() const {
  if (device_transfers_ > 0) return spin_ns_ * kDeviceSpins;
  if (transfers_ > 0) return spin_ns_ * kTransferSpins;
  return spin_ns_ >> wasted_spins_;
}

Request* Worker::Prepare(const Request& request) {
  if (prepared_ == nullptr) prepared_ = std::make_unique<Request>(request);
  else *prepared_ = request;
  prepared_->id = progress_.NextId();
  completed_in_call_ = false;
  return prepared_.get();
}

int64_t Worker::Submitted(Request* request, ucs_status_ptr_t result) {
  Touch();
  if (!UCS_PTR_IS_PTR(result)) return UCS_PTR_STATUS(result);
  if (completed_in_call_) {
    ucx.ucp_request_free(result);
  } else {
    request->handle = result;
    Count(*request, +1);
    requests_.emplace(request->id, std::move(prepared_));
  }
  return request->id;
}

void Worker::Complete(Request* request, void* handle, ucs_status_t status, size_t length) {
  Worker& worker = *request->worker;
  if (request->kind != Request::kInbox) {
    const bool is_short = request->kind == Request::kReceive && length != request->length;
    if (status == UCS_OK && is_short) status = UCS_ERR_MESSAGE_TRUNCATED;
    worker.progress_.Post(EventKind::kCompleted, request->id, status);
  } else if (status == UCS_OK) {
    worker.progress_.Post(EventKind::kInbox, request->endpoint, static_cast<int64_t>(length));
  } else if (status != UCS_ERR_CANCELED) {
    worker.progress_.Post(EventKind::kFailed, request->endpoint, status);
  }

  if (request == worker.prepared_.get()) {
    worker.completed_in_call_ = true;
    return;
  }
  ucx.ucp_request_free(handle);
  worker.Count(*request, -1);
  const Id id = request->id;
  worker.requests_.erase(id);
}

void Worker::CancelReceives(Id endpoint) {
  std::vector<Id> receives;
  for (const auto& [id, request] : requests_) {
    // UCX ends an endpoint's other requests itself.
    const bool tagged = request->kind == Request::kReceive || request->kind == Request::kInbox;
    if (tagged && request->endpoint == endpoint) receives.push_back(id);
  }
  for (const Id id : receives) {
    const auto found = requests_.find(id);
    if (found != requests_.end()) ucx.ucp_request_cancel(handle(), found->second->handle);
  }
}

void Worker::Count(const Request& request, int change) {
  if (request.kind != Request::kInbox) context_->operations += change;
  if (request.kind == Request::kSend) sends_ += change;
  if (request.kind == Request::kSend && !retired_) {
    if (change > 0) progress_.SendStarted();
    else progress_.SendFinished();
  }
  const bool long_receive = request.kind == Request::kReceive && request.length >= kTransferBytes;
  if (request.kind == Request::kSend || long_receive) transfers_ += change;
  if (request.on_device) device_transfers_ += change;
}

}  // namespace commyard
