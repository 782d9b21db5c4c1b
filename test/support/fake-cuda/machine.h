// The machine that the fake driver and the fake NVML describe.
// FAKE_GPUS is "GiB:cpu,cpu:migInstances" for each GPU in PCI order, joined by ";".
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

struct FakeDevice {
  int gpu;
  int mig;  // -1 for the whole GPU
  uint64_t bytes;
  std::vector<std::string> cpus;

  std::string name() const {
    return "Fake " + std::to_string(bytes >> 30) + "GB" + (mig < 0 ? "" : " MIG 1g");
  }
  std::string uuid() const {
    char text[64];
    snprintf(text, sizeof text, "%s-fa4e%02x%02x-0000-0000-0000-000000000000",
             mig < 0 ? "GPU" : "MIG", gpu, mig + 1);
    return text;
  }
};

inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

// Each GPU, followed by its MIG instances.
inline std::vector<FakeDevice>& machine() {
  static auto& devices = *[] {
    auto* devices = new std::vector<FakeDevice>;
    const char* description = getenv("FAKE_GPUS");
    int gpu = 0;
    for (const auto& entry : split(description ? description : "", ';')) {
      auto fields = split(entry, ':');
      uint64_t bytes = stoull(fields[0]) << 30;
      int instances = stoi(fields[2]);
      devices->push_back({gpu, -1, bytes, split(fields[1], ',')});
      for (int mig = 0; mig < instances; mig++) devices->push_back({gpu, mig, bytes / instances, {}});
      gpu++;
    }
    return devices;
  }();
  return devices;
}

inline FakeDevice* findDevice(int gpu, int mig) {
  for (auto& device : machine()) {
    if (device.gpu == gpu && device.mig == mig) return &device;
  }
  return nullptr;
}
