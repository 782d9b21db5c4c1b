#include "shm/copy.h"

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

#include <algorithm>

#include "shm/crew.h"

namespace commyard::shm {
namespace {

// A copy of this length would only push itself out of the cache before the peer reads it.
constexpr size_t kUncachedBytes = 16 << 20;

void CopyCached(uint8_t* to, const uint8_t* from, size_t length) { std::copy_n(from, length, to); }

// Non-temporal stores need not read the target first. memcpy uses them too, but not for short parts.
void CopyUncached(uint8_t* to, const uint8_t* from, size_t length) {
  size_t done = 0;
#if defined(__x86_64__)
  // The processor prefetches within each page, so several pages at a time keep more reads under way.
  constexpr size_t kLine = 64, kStep = 2 * kLine, kPage = 4096, kBlock = 4 * kPage;
  done = std::min(length, -reinterpret_cast<uintptr_t>(to) % kLine);
  CopyCached(to, from, done);
  for (; done + kBlock <= length; done += kBlock) {
    for (size_t column = done; column < done + kPage; column += kStep) {
      for (size_t at = column; at < done + kBlock; at += kPage) {
        __builtin_prefetch(from + at + 2 * kStep);
        __builtin_prefetch(from + at + 2 * kStep + kLine);
        const auto* source = reinterpret_cast<const __m128i*>(from + at);
        auto* target = reinterpret_cast<__m128i*>(to + at);
        for (size_t index = 0; index < kStep / sizeof(__m128i); ++index) {
          _mm_stream_si128(target + index, _mm_loadu_si128(source + index));
        }
      }
    }
  }
  _mm_sfence();
#endif
  CopyCached(to + done, from + done, length - done);
}

}  // namespace

void Copy(uint8_t* to, const uint8_t* from, size_t length) {
  const auto copy = length < kUncachedBytes ? CopyCached : CopyUncached;
  const auto copy_part = [=](size_t offset, size_t count) { copy(to + offset, from + offset, count); };
  InParts(length, std::cref(copy_part));
}

}  // namespace commyard::shm
