#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace commyard::cuda {

struct MigInstance {
  std::string uuid;
  unsigned gpuInstance = 0;
  unsigned computeInstance = 0;
};

struct Gpu {
  unsigned nvmlIndex = 0;
  std::string uuid;
  std::string name;
  uint64_t totalBytes = 0;
  // The part of its memory that other PCI devices can map at a time.
  uint64_t bar1Bytes = 0;
  // These three are empty where NVML cannot say.
  std::vector<unsigned> cpus;
  std::vector<unsigned> processIds;
  std::vector<MigInstance> migInstances;
};

// Every GPU that this process may open, in NVML's order. Does not initialise CUDA.
std::vector<Gpu> listGpus();
std::string driverRelease();

}  // namespace commyard::cuda
