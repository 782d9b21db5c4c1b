#pragma once

#include <vector>

#include "driver.h"

namespace commyard::cuda {

// GPU work that uses a piece of memory and may not have finished. It is kept as events, because
// an event stays valid after its stream's owner has destroyed the stream.
class PendingWork {
 public:
  PendingWork() = default;
  PendingWork(PendingWork&&) = default;
  ~PendingWork();

  // Adds all that is queued on `stream` now.
  void record(Stream stream);
  // Makes what is queued on `stream` from now on run after this work.
  void precede(Stream stream) const;
  // Never blocks. Throws if the work failed.
  bool finished();
  bool empty() const { return events_.empty(); }

 private:
  std::vector<Event> events_;
};

}  // namespace commyard::cuda
