#pragma once

#include <map>
#include <optional>
#include <set>

#include "driver.h"

namespace commyard::cuda {

// The slabs of a pool and their free ranges: best fit, with neighbours merged. Ranges never merge
// across slabs, since CUDA IPC exports one allocation at a time.
class FreeList {
 public:
  using Slabs = std::map<Address, size_t>;

  void addSlab(Address start, size_t size);
  // Forgets wholly free slabs while at least `keepBytes` stay, and gives them to the caller.
  Slabs removeIdleSlabs(size_t keepBytes);

  std::optional<Address> take(size_t size);
  void give(Address start, size_t size);

  size_t reservedBytes() const { return reservedBytes_; }
  size_t largestFree() const { return bySize_.empty() ? 0 : bySize_.rbegin()->first; }

 private:
  void insert(Address start, size_t size);
  void erase(Address start, size_t size);

  Slabs slabs_;
  std::map<Address, size_t> byAddress_;
  std::set<std::pair<size_t, Address>> bySize_;
  size_t reservedBytes_ = 0;
};

}  // namespace commyard::cuda
