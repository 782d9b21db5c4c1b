#include "shm/region.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <stdexcept>

#include "shm/crew.h"

namespace commyard::shm {
namespace {

// A peer must not be able to use up this process's address space with a few comms.
constexpr off_t kLargestFile = (off_t{64} << 30) + (1 << 20);
// MADV_POPULATE_WRITE, which older headers lack.
constexpr int kPopulateWrite = 23;

const size_t kPageBytes = sysconf(_SC_PAGESIZE);

size_t RoundDown(size_t offset) { return offset - offset % kPageBytes; }

}  // namespace

size_t Region::CheckedSize(const Descriptor& descriptor) {
  const int file = descriptor.get();
  // Seals come first: a size that was read before them could be out of date.
  const int seals = fcntl(file, F_GET_SEALS);
  if (seals < 0 || (seals & F_SEAL_SHRINK) == 0) {
    throw std::invalid_argument("its memory is not a memfd that is sealed against shrinking");
  }
  struct statfs system;
  struct stat status;
  if (fstatfs(file, &system) != 0 || fstat(file, &status) != 0) Fail("fstat");
  // Touching a hole in a hugetlb file raises SIGBUS when no huge page is free.
  if (system.f_type == HUGETLBFS_MAGIC) throw std::invalid_argument("its memory is in hugetlbfs");
  if (status.st_size < off_t{kHeaderBytes} || status.st_size > kLargestFile) {
    throw std::invalid_argument("its memory is smaller than 4 KiB or larger than 64 GiB");
  }
  return status.st_size;
}

Descriptor Region::CreateFile(size_t size) {
  Descriptor file(memfd_create("commyard-shm", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file) Fail("memfd_create");
  if (ftruncate(file.get(), size) != 0) Fail("ftruncate");
  if (fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) Fail("fcntl");
  return file;
}

std::shared_ptr<Region> Region::MapPrivate(size_t size) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (start == MAP_FAILED) Fail("mmap");
  // One fault then brings 2 MiB.
  madvise(start, size, MADV_HUGEPAGE);
  std::shared_ptr<Region> region(new Region(static_cast<uint8_t*>(start), size));
  region->is_private_ = true;
  return region;
}

Region::Region(const Descriptor& file) : size_(CheckedSize(file)) {
  void* start = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (start == MAP_FAILED) Fail("mmap");
  start_ = static_cast<uint8_t*>(start);
  // A core dump would give every untouched page real memory.
  madvise(start_, size_, MADV_DONTDUMP);
}

Region::~Region() { munmap(start_, size_); }

uint8_t* Region::At(size_t offset, size_t length) const {
  if (offset > size_ || length > size_ - offset) {
    throw std::invalid_argument("a range lies outside the shared memory");
  }
  return start_ + offset;
}

bool Region::Populate(size_t offset, size_t length) const {
  const size_t lead = offset - RoundDown(offset);
  uint8_t* const start = At(offset, length) - lead;
  std::atomic<bool> lacks_pages = false;
  // In whole pages, so that each part starts on one.
  InParts(RoundDown(lead + length + kPageBytes - 1), [&](size_t at, size_t count) {
    // Before Linux 5.14 the advice is unknown, and pages come as they are touched.
    const bool failed = !lacks_pages && madvise(start + at, count, kPopulateWrite) != 0;
    if (failed && (errno == ENOMEM || errno == EFAULT)) lacks_pages = true;
  });
  return !lacks_pages;
}

void Region::Discard(size_t offset, size_t length) const {
  At(offset, length);
  const size_t first = RoundDown(offset + kPageBytes - 1), end = RoundDown(offset + length);
  if (first < end) madvise(start_ + first, end - first, is_private_ ? MADV_DONTNEED : MADV_REMOVE);
}

}  // namespace commyard::shm
