#include "pool.h"

#include <algorithm>

#include "context.h"

namespace commyard::cuda {
namespace {

// What cuMemAlloc guarantees, and so what kernels assume.
constexpr size_t kAlignment = 256;
constexpr size_t kDevicePage = size_t{2} << 20;
constexpr size_t kSmallestStep = size_t{32} << 20;
constexpr size_t kLargestStep = size_t{1} << 30;

size_t roundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

std::optional<Address> allocateSlab(size_t size) {
  const Driver& driver = Driver::get();
  ContextScope scope;
  Address start = 0;
  Status status = driver.allocate(&start, size);
  if (status == kOutOfMemory) return {};
  driver.check(status, "allocate device memory");
  return start;
}

}  // namespace

Pool& Pool::get() {
  static Pool* pool = new Pool;
  return *pool;
}

std::optional<Address> Pool::take(size_t size) {
  std::lock_guard lock(state_);
  reclaimRetired();
  return takeLocked(roundUp(size, kAlignment));
}

std::optional<Address> Pool::takeOrGrow(size_t size) {
  if (auto start = take(size)) return start;
  std::lock_guard lock(resizing_);
  // Another thread may have grown the pool while this one waited.
  if (auto start = take(size)) return start;
  size = roundUp(size, kAlignment);
  if (auto start = growAndTake(size)) return start;

  // Idle slabs, each too small, may be what is in the way. Keep them if nothing would help.
  PoolStatistics now = statistics();
  size_t ceiling = now.maximumBytes.value_or(Context::existing()->device.totalBytes);
  if (now.usedBytes + now.pendingBytes + size > ceiling) return {};
  releaseIdleSlabs(0);
  return growAndTake(size);
}

void Pool::give(Address start, size_t size, PendingWork work) {
  size = roundUp(size, kAlignment);
  std::lock_guard lock(state_);
  counts_.usedBytes -= size;
  counts_.liveBuffers--;
  if (work.empty()) return free_.give(start, size);
  counts_.pendingBytes += size;
  retired_.push_back({start, size, std::move(work)});
}

bool Pool::configure(size_t initialBytes, std::optional<size_t> maximumBytes) {
  std::lock_guard resizing(resizing_);
  PoolStatistics now = statistics();
  if (now.reservedBytes < initialBytes || now.reservedBytes > maximumBytes.value_or(SIZE_MAX)) {
    releaseIdleSlabs(0);
  }
  size_t missing = initialBytes - std::min(initialBytes, statistics().reservedBytes);
  std::optional<Address> slab;
  if (missing > 0 && !(slab = allocateSlab(missing))) return false;

  std::lock_guard lock(state_);
  if (slab) free_.addSlab(*slab, missing);
  counts_.initialBytes = initialBytes;
  counts_.maximumBytes = maximumBytes;
  return true;
}

void Pool::trim() {
  std::lock_guard lock(resizing_);
  releaseIdleSlabs(statistics().initialBytes);
}

PoolStatistics Pool::statistics() {
  std::lock_guard lock(state_);
  reclaimRetired();
  PoolStatistics statistics = counts_;
  statistics.reservedBytes = free_.reservedBytes();
  statistics.largestFreeBytes = free_.largestFree();
  return statistics;
}

std::optional<Address> Pool::takeLocked(size_t size) {
  auto start = free_.take(size);
  if (!start) return {};
  counts_.usedBytes += size;
  counts_.peakUsedBytes = std::max(counts_.peakUsedBytes, counts_.usedBytes);
  counts_.liveBuffers++;
  return start;
}

void Pool::reclaimRetired() {
  retired_.remove_if([this](Retired& retired) {
    try {
      if (!retired.work.finished()) return false;
    } catch (const Failure&) {
      // Work that failed is over too. Whoever uses the context next hears of the failure.
    }
    counts_.pendingBytes -= retired.size;
    free_.give(retired.start, retired.size);
    return true;
  });
}

std::optional<Address> Pool::growAndTake(size_t size) {
  PoolStatistics now = statistics();
  size_t maximum = now.maximumBytes.value_or(SIZE_MAX);
  size_t room = maximum - std::min(maximum, now.reservedBytes);
  if (size > room) return {};

  // Doubling keeps the slabs few.
  size_t step = std::clamp(now.reservedBytes, kSmallestStep, kLargestStep);
  size_t slabSize = std::min(room, roundUp(std::max(size, step), kDevicePage));
  auto slab = allocateSlab(slabSize);
  if (!slab && slabSize > size) slab = allocateSlab(slabSize = size);
  if (!slab) return {};

  std::lock_guard lock(state_);
  free_.addSlab(*slab, slabSize);
  return takeLocked(size);
}

void Pool::releaseIdleSlabs(size_t keepBytes) {
  std::unique_lock lock(state_);
  FreeList::Slabs idle = free_.removeIdleSlabs(keepBytes);
  lock.unlock();
  const Driver& driver = Driver::get();
  for (auto [start, size] : idle) {
    ContextScope scope;
    driver.check(driver.free(start), "free device memory");
  }
}

}  // namespace commyard::cuda
