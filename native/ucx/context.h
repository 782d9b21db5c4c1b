#pragma once

#include <string>

#include "ucx/library.h"
#include "ucx/support.h"

namespace commyard {

// UCP's settings as the environment and UCX's own files have them, one UCX_NAME=value to a line.
std::string printConfig();

class Context : Pinned {
 public:
  // `settings` are named without UCX_. `features` is a mask of UCP_FEATURE_* bits.
  Context(const Settings& settings, uint64_t features);
  ~Context() { ucx.ucp_cleanup(handle_); }

  ucp_context_h handle() const { return handle_; }
  bool supportsCuda() const;
  // False only if the settings turned UCX's registration cache off.
  bool cachesRegistrations() const { return cachesRegistrations_; }
  // UCX's own account of its transports and devices.
  std::string describe() const;

  // The unfinished sends and receives of all its workers.
  int operations = 0;

 private:
  ucp_context_h handle_ = nullptr;
  bool cachesRegistrations_ = true;
};

}  // namespace commyard
