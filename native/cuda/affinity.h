#pragma once

#include <vector>

namespace commyard::cuda {

std::vector<unsigned> allowedCpus();
// Applies to every thread of this process, since Node has started several before any script runs.
void setAllowedCpus(const std::vector<unsigned>& cpus);

}  // namespace commyard::cuda
