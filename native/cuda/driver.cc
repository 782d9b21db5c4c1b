#include "driver.h"

namespace commyard::cuda {

const Driver& Driver::get() {
  // Never destroyed, like all process-wide state here: other threads may use it during exit.
  static const Driver* driver = new Driver;
  return *driver;
}

bool Driver::isInitialized() {
  if (dlopen(kFile, RTLD_NOW | RTLD_NOLOAD) == nullptr) return false;
  int count = 0;
  return get().deviceCount(&count) == kSuccess;
}

void Driver::check(Status status, const char* action) const {
  if (status == kSuccess) return;
  const char* name = nullptr;
  const char* text = nullptr;
  errorName(status, &name);
  errorText(status, &text);
  throw Failure(std::string("CUDA could not ") + action + ": " + (text ? text : "unknown error") +
                " (" + (name ? name : std::to_string(status)) + ").");
}

}  // namespace commyard::cuda
