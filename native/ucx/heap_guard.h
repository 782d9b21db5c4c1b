#pragma once

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>

#include "ucx/support.h"

namespace commyard {

// As it loads, libucm tests its hooks with sbrk(+page) and sbrk(-page), and checks neither. In about
// one Node process in a hundred V8's code lies right after the heap: the first call then fails, and
// the second unmaps a page of live data. Where that could happen, this makes both fail. A soft data
// limit of zero stops brk but not mmap, which malloc falls back on, and UCX tests its hooks again
// harmlessly when it first needs them.
class HeapGuard : Pinned {
 public:
  HeapGuard() {
    if (HeapCanGrow() || getrlimit(RLIMIT_DATA, &limit_) != 0) return;
    const rlimit frozen{0, limit_.rlim_max};
    active_ = setrlimit(RLIMIT_DATA, &frozen) == 0;
  }

  ~HeapGuard() {
    if (active_) setrlimit(RLIMIT_DATA, &limit_);
  }

 private:
  static bool HeapCanGrow() {
    // More than loading the libraries takes.
    constexpr size_t kRoom = 8 << 20;
    const uintptr_t page = sysconf(_SC_PAGESIZE);
    const uintptr_t end = (reinterpret_cast<uintptr_t>(sbrk(0)) + page - 1) / page * page;
    void* wanted = reinterpret_cast<void*>(end);
    void* probe = mmap(wanted, kRoom, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (probe != MAP_FAILED) munmap(probe, kRoom);
    return probe == wanted;
  }

  rlimit limit_{};
  bool active_ = false;
};

}  // namespace commyard
