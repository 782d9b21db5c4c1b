// UCX prints its warnings and errors on standard output, which belongs to the application.
#pragma once

#include <string>
#include <vector>

namespace commyard {

// Keeps them for TakeLog instead, unless the user has configured UCX's log.
void CaptureLog(void* library);

// The latest lines that this thread's calls caused since it last asked.
std::vector<std::string> TakeLog();

}  // namespace commyard
