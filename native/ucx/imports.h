#pragma once

#include <string_view>
#include <vector>

namespace commyard {

struct Redirect {
  std::string_view name;
  void* replacement;
  // If set, gets what another copy of this addon had put there, so that both stay in force.
  void** earlier = nullptr;
};

// Rewrites the global offset table of the shared library that holds `address`, so that its calls to
// the named functions reach the replacements. No other library is affected. Gives how many of the
// names it found and redirected.
size_t redirectImports(const void* address, const std::vector<Redirect>& redirects);

}  // namespace commyard
