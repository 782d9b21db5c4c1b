#include "pending_work.h"

#include "context.h"

namespace commyard::cuda {

PendingWork::~PendingWork() {
  for (Event event : events_) Driver::get().destroyEvent(event);
}

void PendingWork::record(Stream stream) {
  constexpr unsigned kWithoutTiming = 2;
  // Drops the events that are over, so that a long-lived buffer does not collect them.
  finished();
  const Driver& driver = Driver::get();
  ContextScope scope;
  Event event = nullptr;
  driver.check(driver.createEvent(&event, kWithoutTiming), "make an event");
  Status status = driver.recordEvent(event, stream);
  if (status != kSuccess) driver.destroyEvent(event);
  driver.check(status, "record the stream, which must belong to the device's primary context");
  events_.push_back(event);
}

void PendingWork::precede(Stream stream) const {
  const Driver& driver = Driver::get();
  ContextScope scope;
  for (Event event : events_) {
    driver.check(driver.streamWait(stream, event, 0), "make the stream wait");
  }
}

bool PendingWork::finished() {
  if (events_.empty()) return true;
  const Driver& driver = Driver::get();
  ContextScope scope;
  while (!events_.empty()) {
    Status status = driver.queryEvent(events_.front());
    if (status == kNotReady) return false;
    driver.check(status, "finish the work queued on a buffer");
    driver.destroyEvent(events_.front());
    events_.erase(events_.begin());
  }
  return true;
}

}  // namespace commyard::cuda
