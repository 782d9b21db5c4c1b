#include "ipc.h"

#include <chrono>
#include <map>
#include <mutex>
#include <utility>

#include "context.h"

namespace commyard::cuda {
namespace {

constexpr int kBufferIdAttribute = 7;
constexpr unsigned kEnablePeerAccess = 1;
// Most copies end within this, and then cost no turn of the event loop. Even a short one takes
// over 200 microseconds on an H200 that the peer has just used.
constexpr std::chrono::microseconds kBriefWait{500};

struct Range {
  Address start;
  size_t size;
};

struct Mapping {
  uint64_t allocation;
  Range range;
  bool used;
};

struct Export {
  IpcHandle handle;
  Range range;
};

struct Tables {
  // Held across slow driver calls, which `state` never is. Lock it first.
  std::mutex remapping;
  std::mutex state;
  std::map<uint64_t, Export> exports;
  std::map<IpcHandle, Mapping> mappings;
};

Tables& tables() {
  static Tables* tables = new Tables;
  return *tables;
}

// Zero for memory that has been freed.
uint64_t allocationAt(Address pointer) {
  uint64_t id = 0;
  return Driver::get().pointerAttribute(&id, kBufferIdAttribute, pointer) == kSuccess ? id : 0;
}

Range allocationAround(Address pointer) {
  const Driver& driver = Driver::get();
  Range range{};
  driver.check(driver.addressRange(&range.start, &range.size, pointer), "find an allocation");
  return range;
}

// Needs `state`.
const Range* rangeOf(const Ticket& ticket) {
  // The peer may be a thread of this process, whose handles CUDA refuses to map.
  const auto own = tables().exports.find(ticket.allocation);
  if (own != tables().exports.end() && own->second.handle == ticket.handle &&
      allocationAt(own->second.range.start) == ticket.allocation) {
    return &own->second.range;
  }
  const auto found = tables().mappings.find(ticket.handle);
  if (found == tables().mappings.end() || found->second.allocation != ticket.allocation) {
    return nullptr;
  }
  found->second.used = true;
  return &found->second.range;
}

// Needs `remapping`.
template <typename Test>
void unmapWhere(Test isUnwanted) {
  std::vector<Address> unwanted;
  std::unique_lock lock(tables().state);
  auto& mappings = tables().mappings;
  for (auto entry = mappings.begin(); entry != mappings.end();) {
    const bool goes = isUnwanted(entry->first, entry->second);
    if (goes) unwanted.push_back(entry->second.range.start);
    entry = goes ? mappings.erase(entry) : std::next(entry);
  }
  lock.unlock();
  if (unwanted.empty()) return;
  const Driver& driver = Driver::get();
  driver.synchronize(Context::existing()->copyStream);
  for (Address start : unwanted) driver.closeIpcHandle(start);
}

}  // namespace

Ticket ticketOf(const Block& block) {
  ContextScope scope;
  const uint64_t allocation = allocationAt(block.start);
  std::lock_guard lock(tables().state);
  auto& exports = tables().exports;
  if (exports.count(allocation) == 0) {
    for (auto entry = exports.begin(); entry != exports.end();) {
      const bool freed = allocationAt(entry->second.range.start) != entry->first;
      entry = freed ? exports.erase(entry) : std::next(entry);
    }
    const Driver& driver = Driver::get();
    Export made{{}, allocationAround(block.start)};
    driver.check(driver.getIpcHandle(&made.handle, made.range.start), "share GPU memory");
    exports.emplace(allocation, made);
  }
  const Export& known = exports.at(allocation);
  return {known.handle, allocation, block.start - known.range.start};
}

bool copyFromTicket(Block& block, const Ticket& ticket) {
  const Driver& driver = Driver::get();
  ContextScope scope;
  const Stream stream = Context::existing()->copyStream;
  {
    // The lock keeps the mapping until the copy is queued, and unmapping then waits for the stream.
    std::lock_guard lock(tables().state);
    const Range* range = rangeOf(ticket);
    if (range == nullptr) return false;
    if (ticket.offset > range->size || block.size > range->size - ticket.offset) {
      throw Failure("The peer named GPU memory beyond the end of its allocation.", "ERR_PROTOCOL");
    }
    driver.check(driver.copy(block.start, range->start + ticket.offset, block.size, stream),
                 "copy the peer's GPU memory");
  }
  block.work.record(stream);
  const auto deadline = std::chrono::steady_clock::now() + kBriefWait;
  while (!block.work.finished() && std::chrono::steady_clock::now() < deadline) continue;
  return true;
}

void mapTicket(const Ticket& ticket) {
  const Driver& driver = Driver::get();
  ContextScope scope;
  std::lock_guard remapping(tables().remapping);
  // Another comm may have mapped it while this one waited.
  if (std::lock_guard lock(tables().state); rangeOf(ticket) != nullptr) return;
  unmapWhere([&](const IpcHandle& handle, Mapping&) { return handle == ticket.handle; });
  Address start = 0;
  Status status = driver.openIpcHandle(&start, ticket.handle, kEnablePeerAccess);
  if (status == kAlreadyMapped) {
    // A mapping of memory that the peer has since freed is in the way.
    unmapWhere([](const IpcHandle&, Mapping&) { return true; });
    status = driver.openIpcHandle(&start, ticket.handle, kEnablePeerAccess);
  }
  driver.check(status, "map the peer's GPU memory");
  const Range around = allocationAround(start);
  std::lock_guard lock(tables().state);
  tables().mappings[ticket.handle] = {
      ticket.allocation, {start, around.start + around.size - start}, true};
}

bool unmapIdleTickets() {
  ContextScope scope;
  std::lock_guard remapping(tables().remapping);
  unmapWhere([](const IpcHandle&, Mapping& mapping) { return !std::exchange(mapping.used, false); });
  std::lock_guard lock(tables().state);
  return !tables().mappings.empty();
}

}  // namespace commyard::cuda
