#include "nvml.h"

#include "library.h"

namespace commyard::cuda {
namespace {

using Handle = struct OpaqueGpu*;

struct Memory {
  uint64_t total, free, used;
};

struct Process {
  unsigned id;
  uint64_t usedBytes;
  unsigned gpuInstance, computeInstance;
};

class Nvml {
  Library library_{"libnvidia-ml.so.1", "NVML"};

 public:
  static const Nvml& get() {
    static const Nvml* nvml = new Nvml;
    return *nvml;
  }

  Nvml() { check(init(), "start"); }

  void check(int status, const char* action) const {
    if (status == 0) return;
    throw Failure(std::string("NVML could not ") + action + ": " + errorText(status) + ".");
  }

  int (*init)() = library_["nvmlInit_v2"];
  const char* (*errorText)(int) = library_["nvmlErrorString"];
  int (*release)(char*, unsigned) = library_["nvmlSystemGetDriverVersion"];
  int (*count)(unsigned*) = library_["nvmlDeviceGetCount_v2"];
  int (*handle)(unsigned, Handle*) = library_["nvmlDeviceGetHandleByIndex_v2"];
  int (*uuid)(Handle, char*, unsigned) = library_["nvmlDeviceGetUUID"];
  int (*name)(Handle, char*, unsigned) = library_["nvmlDeviceGetName"];
  int (*memory)(Handle, Memory*) = library_["nvmlDeviceGetMemoryInfo"];
  int (*bar1)(Handle, Memory*) = library_["nvmlDeviceGetBAR1MemoryInfo"];
  int (*cpuMask)(Handle, unsigned, uint64_t*) = library_["nvmlDeviceGetCpuAffinity"];
  // Version 3's entries are of another size on some drivers.
  int (*processes)(Handle, unsigned*, Process*) =
      library_.optional("nvmlDeviceGetComputeRunningProcesses_v2");
  int (*migSlots)(Handle, unsigned*) = library_["nvmlDeviceGetMaxMigDeviceCount"];
  int (*migHandle)(Handle, unsigned, Handle*) = library_["nvmlDeviceGetMigDeviceHandleByIndex"];
  int (*gpuInstance)(Handle, unsigned*) = library_["nvmlDeviceGetGpuInstanceId"];
  int (*computeInstance)(Handle, unsigned*) = library_["nvmlDeviceGetComputeInstanceId"];
};

std::string readText(int (*read)(Handle, char*, unsigned), Handle gpu) {
  char text[96] = {};
  Nvml::get().check(read(gpu, text, sizeof text), "describe a GPU");
  return text;
}

std::vector<unsigned> cpusOf(Handle gpu) {
  constexpr unsigned kWords = 16;
  uint64_t mask[kWords] = {};
  std::vector<unsigned> cpus;
  if (Nvml::get().cpuMask(gpu, kWords, mask) != 0) return cpus;
  for (unsigned cpu = 0; cpu < kWords * 64; cpu++) {
    if ((mask[cpu / 64] >> (cpu % 64)) & 1) cpus.push_back(cpu);
  }
  return cpus;
}

std::vector<unsigned> processesOn(Handle gpu) {
  const Nvml& nvml = Nvml::get();
  std::vector<Process> processes(1024);
  unsigned count = processes.size();
  std::vector<unsigned> ids;
  if (nvml.processes == nullptr || nvml.processes(gpu, &count, processes.data()) != 0) return ids;
  for (unsigned i = 0; i < count; i++) ids.push_back(processes[i].id);
  return ids;
}

std::vector<MigInstance> migInstancesOf(Handle gpu) {
  const Nvml& nvml = Nvml::get();
  std::vector<MigInstance> instances;
  unsigned slots = 0;
  if (nvml.migSlots(gpu, &slots) != 0) return instances;
  for (unsigned slot = 0; slot < slots; slot++) {
    Handle handle = nullptr;
    if (nvml.migHandle(gpu, slot, &handle) != 0) continue;
    MigInstance instance{readText(nvml.uuid, handle)};
    nvml.gpuInstance(handle, &instance.gpuInstance);
    nvml.computeInstance(handle, &instance.computeInstance);
    instances.push_back(instance);
  }
  return instances;
}

}  // namespace

std::vector<Gpu> listGpus() {
  constexpr int kNoPermission = 4;
  const Nvml& nvml = Nvml::get();
  unsigned count = 0;
  nvml.check(nvml.count(&count), "count the GPUs");
  std::vector<Gpu> gpus;
  for (unsigned index = 0; index < count; index++) {
    Handle gpu = nullptr;
    int status = nvml.handle(index, &gpu);
    // A job's cgroup hides the other jobs' GPUs, from CUDA too.
    if (status == kNoPermission) continue;
    nvml.check(status, "open a GPU");
    // Stays zero where the size is not ours to read, as for the parent of a MIG instance.
    Memory memory{};
    nvml.memory(gpu, &memory);
    Memory bar1{};
    nvml.bar1(gpu, &bar1);
    gpus.push_back({index, readText(nvml.uuid, gpu), readText(nvml.name, gpu), memory.total,
                    bar1.total, cpusOf(gpu), processesOn(gpu), migInstancesOf(gpu)});
  }
  return gpus;
}

std::string driverRelease() {
  const Nvml& nvml = Nvml::get();
  char text[96] = {};
  nvml.check(nvml.release(text, sizeof text), "read the driver's version");
  return text;
}

}  // namespace commyard::cuda
