#include "ucx/log.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <utility>

namespace commyard {
namespace {

// From ucs/debug/log_def.h, which not every UCX package ships.
enum Level { kFatal, kError, kWarning };
enum Verdict { kStop, kContinue };
using Handler = Verdict (*)(const char* file, unsigned line, const char* function, int level,
                            const void* component, const char* format, va_list arguments);

constexpr size_t kLines = 8;

// Plain data, since UCX also logs from its destructors, after this thread's have run.
thread_local char lines[kLines][400];
thread_local size_t lineCount = 0;
thread_local PoolFailure poolFailure = PoolFailure::kNone;
Verdict verdict = kStop;

Verdict onLog(const char*, unsigned, const char*, int level, const void*, const char* format,
              va_list arguments) {
  if (level != kError && level != kWarning) return kContinue;
  char* line = lines[lineCount++ % kLines];
  std::vsnprintf(line, sizeof(lines[0]), format, arguments);
  if (std::strstr(line, "Failed to allocate memory pool") != nullptr) {
    const bool ofQueue = std::strstr(line, "mm_recv_desc") != nullptr;
    poolFailure = ofQueue ? PoolFailure::kQueueBuffers : PoolFailure::kOther;
  }
  return verdict;
}

}  // namespace

void captureLog(void* library, bool alsoPrint) {
  verdict = alsoPrint ? kContinue : kStop;
  auto push = reinterpret_cast<void (*)(Handler)>(dlsym(library, "ucs_log_push_handler"));
  if (push != nullptr) push(onLog);
}

PoolFailure takePoolFailure() { return std::exchange(poolFailure, PoolFailure::kNone); }

std::vector<std::string> takeLog() {
  std::vector<std::string> taken;
  for (size_t index = lineCount - std::min(lineCount, kLines); index < lineCount; ++index) {
    taken.emplace_back(lines[index % kLines]);
  }
  lineCount = 0;
  return taken;
}

}  // namespace commyard
