#include "context.h"

#include <atomic>
#include <cstdlib>
#include <mutex>

namespace commyard::cuda {
namespace {

constexpr Ordinal kAssignedDevice = 0;
constexpr unsigned kNonBlockingStream = 1;

std::atomic<const Context*> theContext{nullptr};

Device describe(Ordinal ordinal) {
  const Driver& driver = Driver::get();
  char name[256] = {};
  uint8_t uuid[16] = {};
  size_t totalBytes = 0;
  driver.check(driver.deviceName(name, sizeof name - 1, ordinal), "read a device's name");
  driver.check(driver.deviceUuid(&uuid, ordinal), "read a device's UUID");
  driver.check(driver.deviceBytes(&totalBytes, ordinal), "read a device's size");

  // The driver gives bare bytes; this is how nvidia-smi and NVML spell them.
  std::string text = std::string(name).find(" MIG ") == std::string::npos ? "GPU" : "MIG";
  for (int i = 0; i < 16; i++) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += "0123456789abcdef"[uuid[i] >> 4];
    text += "0123456789abcdef"[uuid[i] & 15];
  }
  return {text, name, totalBytes};
}

std::vector<Device> devicesInUse(std::optional<Ordinal> known) {
  const Driver& driver = Driver::get();
  int count = 0;
  driver.check(driver.deviceCount(&count), "count the devices");
  std::vector<Device> devices;
  for (Ordinal ordinal = 0; ordinal < count; ordinal++) {
    unsigned flags = 0;
    int active = 0;
    driver.check(driver.primaryState(ordinal, &flags, &active), "look for contexts");
    if (active != 0 || known == ordinal) devices.push_back(describe(ordinal));
  }
  return devices;
}

void initializeDriver(const std::optional<std::string>& visibleList) {
  const Driver& driver = Driver::get();
  Status status = driver.init(0);
  if (status == kNoDevice && !visibleList) throw Failure("The CUDA driver found no GPU.");
  if (status == kNoDevice) {
    throw Failure("The CUDA driver found no GPU that CUDA_VISIBLE_DEVICES allows.");
  }
  driver.check(status, visibleList ? "start with this CUDA_VISIBLE_DEVICES" : "start");
}

}  // namespace

const Context& Context::create(std::optional<Ordinal> callersDevice) {
  static auto& creating = *new std::mutex;
  std::lock_guard lock(creating);
  if (const Context* context = existing()) return *context;

  const Driver& driver = Driver::get();
  Context context{};
  context.driverWasInitialized = Driver::isInitialized();
  if (const char* list = std::getenv("CUDA_VISIBLE_DEVICES")) context.visibleList = list;
  initializeDriver(context.visibleList);
  context.foreign = devicesInUse(callersDevice);
  context.device = describe(kAssignedDevice);

  // Kept across failures, so that a retry does not take our own context for a foreign one.
  static Context* retained = nullptr;
  if (retained == nullptr) {
    driver.check(driver.retainPrimary(&context.handle, kAssignedDevice), "make a context");
    retained = new Context(std::move(context));
  }
  driver.check(driver.pushContext(retained->handle), "use its context");
  Status status = driver.createStream(&retained->copyStream, kNonBlockingStream);
  if (status == kSuccess) {
    status = driver.createStream(&retained->blockingStream, kNonBlockingStream);
  }
  ContextHandle popped;
  driver.popContext(&popped);
  driver.check(status, "make a stream");
  theContext = retained;
  return *retained;
}

const Context* Context::existing() { return theContext; }

std::optional<Ordinal> deviceOfCurrentContext() {
  Ordinal ordinal = 0;
  if (!Driver::isInitialized() || Driver::get().currentDevice(&ordinal) != kSuccess) return {};
  return ordinal;
}

std::vector<Device> devicesWithContext() {
  if (!Driver::isInitialized()) return {};
  return devicesInUse(deviceOfCurrentContext());
}

ContextScope::ContextScope() {
  const Context* context = Context::existing();
  if (context == nullptr) throw Failure("There is no CUDA context yet.");
  const Driver& driver = Driver::get();
  driver.check(driver.pushContext(context->handle), "use its context");
}

ContextScope::~ContextScope() {
  ContextHandle popped;
  Driver::get().popContext(&popped);
}

}  // namespace commyard::cuda
