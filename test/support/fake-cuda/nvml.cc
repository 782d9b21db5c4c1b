#include <cstring>

#include "machine.h"

enum { kOk = 0, kInvalid = 2, kUnsupported = 3, kNotFound = 6, kNoDriver = 9 };

static int copyText(const std::string& text, char* out, unsigned size) {
  snprintf(out, size, "%s", text.c_str());
  return kOk;
}

extern "C" {

int nvmlInit_v2() { return getenv("FAKE_NVML_BROKEN") ? kNoDriver : kOk; }
int nvmlShutdown() { return kOk; }
const char* nvmlErrorString(int status) { return status == kNoDriver ? "Driver Not Loaded" : "No"; }
int nvmlSystemGetDriverVersion(char* out, unsigned size) { return copyText("999.1", out, size); }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = machine().empty() ? 0 : machine().back().gpu + 1;
  return kOk;
}
int nvmlDeviceGetHandleByIndex_v2(unsigned index, FakeDevice** out) {
  return (*out = findDevice(index, -1)) ? kOk : kInvalid;
}
int nvmlDeviceGetUUID(FakeDevice* device, char* out, unsigned size) {
  return copyText(device->uuid(), out, size);
}
int nvmlDeviceGetName(FakeDevice* device, char* out, unsigned size) {
  return copyText(device->name(), out, size);
}
int nvmlDeviceGetMemoryInfo(FakeDevice* device, uint64_t* totalFreeUsed) {
  totalFreeUsed[0] = device->bytes;
  return kOk;
}
int nvmlDeviceGetBAR1MemoryInfo(FakeDevice*, uint64_t* totalFreeUsed) {
  totalFreeUsed[0] = uint64_t{1} << 30;
  return kOk;
}
int nvmlDeviceGetCpuAffinity(FakeDevice* device, unsigned words, uint64_t* mask) {
  if (device->cpus.empty()) return kUnsupported;
  memset(mask, 0, words * 8);
  for (const auto& cpu : device->cpus) mask[stoi(cpu) / 64] |= uint64_t{1} << (stoi(cpu) % 64);
  return kOk;
}

int nvmlDeviceGetMaxMigDeviceCount(FakeDevice*, unsigned* count) {
  *count = 7;
  return kOk;
}
int nvmlDeviceGetMigDeviceHandleByIndex(FakeDevice* parent, unsigned index, FakeDevice** out) {
  return (*out = findDevice(parent->gpu, index)) ? kOk : kNotFound;
}
int nvmlDeviceGetGpuInstanceId(FakeDevice* device, unsigned* id) {
  *id = device->mig + 1;
  return kOk;
}
int nvmlDeviceGetComputeInstanceId(FakeDevice*, unsigned* id) {
  *id = 0;
  return kOk;
}

// UCX asks these.
int nvmlDeviceGetPciInfo_v3(FakeDevice* device, char* info) {
  memset(info, 0, 68);
  uint32_t bus = device->gpu + 1;
  memcpy(info + 20, &bus, sizeof bus);
  return kOk;
}
int nvmlDeviceGetFieldValues(FakeDevice*, int, char* field) {
  // One NVLink: an unsigned value of 1, with success.
  const uint32_t typeStatusValue[] = {1, kOk, 1};
  memcpy(field + 24, typeStatusValue, sizeof typeStatusValue);
  return kOk;
}
int nvmlDeviceGetNvLinkRemotePciInfo_v2() { return kOk; }
int nvmlDeviceGetGpuFabricInfo() { return kUnsupported; }
int nvmlDeviceGetGpuFabricInfoV() { return kUnsupported; }
}
