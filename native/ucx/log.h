// UCX prints its warnings and errors on standard output, which belongs to the application.
#pragma once

#include <string>
#include <vector>

namespace commyard {

// Keeps them for takeLog. With `alsoPrint` they go on to UCX's own log.
void captureLog(void* library, bool alsoPrint);

// When one of its memory pools cannot grow, UCX drops what arrives and says so only in its log.
enum class PoolFailure { kNone, kQueueBuffers, kOther };

// The last one on this thread since it last asked.
PoolFailure takePoolFailure();

// The latest lines that this thread's calls caused since it last asked.
std::vector<std::string> takeLog();

}  // namespace commyard
