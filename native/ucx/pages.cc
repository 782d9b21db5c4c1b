#include "ucx/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

namespace commyard {
namespace {

constexpr uintptr_t kWorthwhile = 256 << 10, kHugePage = 2 << 20;
// A length is only the peer's claim until the data comes, so no more than this is committed for it.
constexpr uintptr_t kMaxPopulated = 2 << 20;
constexpr int kPopulateWrite = 23;  // Linux 5.14; older kernels refuse it, at no harm.

uintptr_t roundDown(uintptr_t address, uintptr_t unit) { return address & ~(unit - 1); }

void advise(uintptr_t start, uintptr_t end, uintptr_t unit, int advice) {
  start = roundDown(start + unit - 1, unit);
  end = roundDown(end, unit);
  if (start < end) madvise(reinterpret_cast<void*>(start), end - start, advice);
}

}  // namespace

void prepareFreshPages(void* data, size_t length) {
  if (length < kWorthwhile) return;
  static const auto page = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  const auto start = reinterpret_cast<uintptr_t>(data);
  unsigned char resident = 0;
  auto* middle = reinterpret_cast<void*>(roundDown(start + length / 2, page));
  if (mincore(middle, page, &resident) != 0 || (resident & 1) != 0) return;
  if (length > kMaxPopulated) advise(start, start + length, kHugePage, MADV_HUGEPAGE);
  else advise(start, start + length, page, kPopulateWrite);
}

}  // namespace commyard
