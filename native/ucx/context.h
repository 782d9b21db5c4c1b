#pragma once

#include <string>
#include <utility>
#include <vector>

#include "ucx/library.h"
#include "ucx/support.h"

namespace commyard {

// UCX settings, named without the UCX_ prefix.
using Settings = std::vector<std::pair<std::string, std::string>>;

class Context : Pinned {
 public:
  explicit Context(const Settings& settings);
  ~Context() { ucx.ucp_cleanup(handle_); }

  ucp_context_h handle() const { return handle_; }
  bool SupportsCuda() const;
  // False only if the settings turned UCX's registration cache off.
  bool caches_registrations() const { return caches_registrations_; }
  // UCX's own account of its transports and devices.
  std::string Describe() const;

  // The unfinished sends and receives of all its workers.
  int operations = 0;

 private:
  ucp_context_h handle_ = nullptr;
  bool caches_registrations_ = true;
};

}  // namespace commyard
