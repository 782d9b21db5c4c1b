#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver.h"

namespace commyard::cuda {

struct Device {
  std::string uuid;
  std::string name;
  size_t totalBytes;
};

// The process's record of its context, shared by all threads.
struct Context {
  ContextHandle handle;
  // For our own copies. It does not wait for the default stream, where others' kernels run.
  Stream copyStream;
  // For work that blocks a JavaScript thread, and so must not queue behind a long copy.
  Stream blockingStream;
  Device device;
  // Devices that already had someone else's context when we came.
  std::vector<Device> foreign;
  // If so, the driver read CUDA_VISIBLE_DEVICES at a time we do not know.
  bool driverWasInitialized;
  // CUDA_VISIBLE_DEVICES in the process's real environment, which a worker thread does not see.
  std::optional<std::string> visibleList;

  // Retains the primary context of the first visible device. Slow the first time.
  // `callersDevice` is what `deviceOfCurrentContext` gave on the thread that asks.
  static const Context& create(std::optional<Ordinal> callersDevice);
  // Null until `create` has succeeded.
  static const Context* existing();
};

std::optional<Ordinal> deviceOfCurrentContext();

// Visible devices that have a primary context now. Does not initialise the driver.
std::vector<Device> devicesWithContext();

// Makes our context current for a scope, leaving whatever another addon had set.
class ContextScope {
 public:
  ContextScope();
  ~ContextScope();
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
};

}  // namespace commyard::cuda
