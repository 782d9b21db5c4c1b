#include "free_list.h"

namespace commyard::cuda {

void FreeList::addSlab(Address start, size_t size) {
  slabs_.emplace(start, size);
  reservedBytes_ += size;
  insert(start, size);
}

FreeList::Slabs FreeList::removeIdleSlabs(size_t keepBytes) {
  Slabs idle;
  for (auto [start, size] : slabs_) {
    if (bySize_.count({size, start}) == 0 || reservedBytes_ - size < keepBytes) continue;
    erase(start, size);
    reservedBytes_ -= size;
    idle.emplace(start, size);
  }
  for (auto [start, size] : idle) slabs_.erase(start);
  return idle;
}

std::optional<Address> FreeList::take(size_t size) {
  auto fit = bySize_.lower_bound({size, 0});
  if (fit == bySize_.end()) return {};
  auto [available, start] = *fit;
  erase(start, available);
  if (available > size) insert(start + size, available - size);
  return start;
}

void FreeList::give(Address start, size_t size) {
  auto next = byAddress_.find(start + size);
  if (next != byAddress_.end() && slabs_.count(next->first) == 0) {
    size += next->second;
    erase(next->first, next->second);
  }
  auto after = byAddress_.lower_bound(start);
  if (after != byAddress_.begin() && slabs_.count(start) == 0) {
    auto [previousStart, previousSize] = *std::prev(after);
    if (previousStart + previousSize == start) {
      erase(previousStart, previousSize);
      start = previousStart;
      size += previousSize;
    }
  }
  insert(start, size);
}

void FreeList::insert(Address start, size_t size) {
  byAddress_.emplace(start, size);
  bySize_.emplace(size, start);
}

void FreeList::erase(Address start, size_t size) {
  byAddress_.erase(start);
  bySize_.erase({size, start});
}

}  // namespace commyard::cuda
