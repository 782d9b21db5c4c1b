// One end's shared memory: a sealed memfd that both ends have mapped.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "shm/system.h"

namespace commyard::shm {

// The start of every region, as docs/wire/shared-memory.md lays it out. The peer can write anything
// here at any time. Each word has two cache lines, since processors fetch them in pairs.
struct Header {
  // Set while the owner promises to clear it before it closes the socket.
  alignas(128) std::atomic<uint32_t> attached;
  // Bytes that were put into, and taken from, the owner's ring, modulo 2^32.
  alignas(128) std::atomic<uint32_t> written;
  alignas(128) std::atomic<uint32_t> read;
  // Set by an end that wants a doorbell when the other moves its counter.
  alignas(128) std::atomic<uint32_t> reader_asleep;
  alignas(128) std::atomic<uint32_t> writer_asleep;
};

constexpr size_t kHeaderBytes = 4096;

class Region {
 public:
  // An empty file that can never change its size, and so can never cause SIGBUS by shrinking.
  static Descriptor CreateFile(size_t size);

  // Memory of this process alone, with no file and no header.
  static std::shared_ptr<Region> MapPrivate(size_t size);

  // Refuses any file that lacks that guarantee. The mapping needs no descriptor afterwards.
  explicit Region(const Descriptor& file);
  Region(const Region&) = delete;
  ~Region();

  size_t size() const { return size_; }
  Header& header() const { return *reinterpret_cast<Header*>(start_); }
  // Throws unless the whole range lies inside.
  uint8_t* At(size_t offset, size_t length) const;
  // Gets pages for a range in one call. False if the system has none to give.
  bool Populate(size_t offset, size_t length) const;
  // Gives the pages that lie wholly in a range back to the system, for both ends.
  void Discard(size_t offset, size_t length) const;

 protected:
  // Takes over a mapping.
  Region(uint8_t* start, size_t size) : start_(start), size_(size) {}
  // Throws unless the file has that guarantee.
  static size_t CheckedSize(const Descriptor& file);

 private:
  uint8_t* start_;
  size_t size_;
  bool is_private_ = false;
};

}  // namespace commyard::shm
