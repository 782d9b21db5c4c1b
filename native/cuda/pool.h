#pragma once

#include <cstdint>
#include <list>
#include <mutex>
#include <optional>

#include "free_list.h"
#include "pending_work.h"

namespace commyard::cuda {

struct PoolStatistics {
  size_t initialBytes = 0;
  std::optional<size_t> maximumBytes;
  size_t reservedBytes = 0;
  size_t usedBytes = 0;
  size_t peakUsedBytes = 0;
  size_t pendingBytes = 0;
  size_t largestFreeBytes = 0;
  size_t liveBuffers = 0;
};

// The process's device memory. Slabs come from cuMemAlloc, the kind that CUDA IPC can export, and
// are kept, because a peer pays to map each new one. Any thread may call it.
class Pool {
 public:
  static Pool& get();

  // From memory already reserved. Never waits for the driver.
  std::optional<Address> take(size_t size);
  // As `take`, but may reserve more, which is slow. Nothing if the pool or the device is full.
  std::optional<Address> takeOrGrow(size_t size);
  // The memory is reused once `work` has finished.
  void give(Address start, size_t size, PendingWork work);

  // Returns false, keeping the old limits, if the device cannot spare `initialBytes`.
  bool configure(size_t initialBytes, std::optional<size_t> maximumBytes);
  // Hands idle slabs beyond the initial size back to the driver.
  void trim();
  PoolStatistics statistics();

 private:
  struct Retired {
    Address start;
    size_t size;
    PendingWork work;
  };

  // These two need `state_`.
  std::optional<Address> takeLocked(size_t size);
  void reclaimRetired();
  // These two need `resizing_`.
  std::optional<Address> growAndTake(size_t size);
  void releaseIdleSlabs(size_t keepBytes);

  // Held across slow driver calls, which `state_` never is. Lock it first.
  std::mutex resizing_;
  std::mutex state_;
  FreeList free_;
  std::list<Retired> retired_;
  PoolStatistics counts_;
};

}  // namespace commyard::cuda
