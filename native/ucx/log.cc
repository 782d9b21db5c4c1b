#include "ucx/log.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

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
thread_local size_t line_count = 0;

Verdict OnLog(const char*, unsigned, const char*, int level, const void*, const char* format,
              va_list arguments) {
  if (level != kError && level != kWarning) return kContinue;
  std::vsnprintf(lines[line_count++ % kLines], sizeof(lines[0]), format, arguments);
  return kStop;
}

}  // namespace

void CaptureLog(void* library) {
  if (std::getenv("UCX_LOG_LEVEL") != nullptr || std::getenv("UCX_LOG_FILE") != nullptr) return;
  auto push = reinterpret_cast<void (*)(Handler)>(dlsym(library, "ucs_log_push_handler"));
  if (push != nullptr) push(OnLog);
}

std::vector<std::string> TakeLog() {
  std::vector<std::string> taken;
  for (size_t index = line_count - std::min(line_count, kLines); index < line_count; ++index) {
    taken.emplace_back(lines[index % kLines]);
  }
  line_count = 0;
  return taken;
}

}  // namespace commyard
