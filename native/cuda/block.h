#pragma once

#include <memory>

#include "pending_work.h"

namespace commyard::cuda {

// The memory behind one DeviceBuffer. Copies in flight share it, so it outlives a dispose.
class Block {
 public:
  // Null if the pool cannot supply it.
  static std::shared_ptr<Block> fromPool(size_t size, bool mayGrow);
  // Someone else's memory. Throws unless all of it is on our device.
  static std::shared_ptr<Block> borrow(Address start, size_t size);

  Block(Address start, size_t size, bool pooled, bool shareable)
      : start(start), size(size), pooled(pooled), shareable(shareable) {}
  ~Block();

  // Both copy `size` bytes, and block until that is done.
  void upload(const void* host) const;
  void download(void* host) const;
  // Blocks too, since the next user may queue work on any stream.
  void zero() const;
  // Blocks until the work on `source`, which has the same size, and then the copy have ended.
  void copyFrom(const Block& source) const;

  const Address start;
  const size_t size;
  const bool pooled;
  // Whether CUDA IPC can export it.
  const bool shareable;
  PendingWork work;
};

}  // namespace commyard::cuda
