#include "affinity.h"

#include <sched.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace commyard::cuda {

std::vector<unsigned> allowedCpus() {
  cpu_set_t set;
  if (sched_getaffinity(0, sizeof set, &set) != 0) {
    throw std::system_error(errno, std::generic_category(), "sched_getaffinity");
  }
  std::vector<unsigned> cpus;
  for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

void setAllowedCpus(const std::vector<unsigned>& cpus) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (unsigned cpu : cpus) CPU_SET(cpu, &set);
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    pid_t thread = std::stoi(task.path().filename());
    if (sched_setaffinity(thread, sizeof set, &set) != 0 && errno != ESRCH) {
      throw std::system_error(errno, std::generic_category(), "sched_setaffinity");
    }
  }
}

}  // namespace commyard::cuda
