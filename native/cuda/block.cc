#include "block.h"

#include "context.h"
#include "pool.h"

namespace commyard::cuda {
namespace {

enum PointerAttribute {
  kMemoryType = 2,
  kDeviceOrdinal = 9,
  kIpcCapable = 10,
  kRangeStart = 11,
  kRangeSize = 12,
};
constexpr uint64_t kDeviceMemory = 2;

// Zero where the driver does not know the pointer.
uint64_t attributeOf(Address pointer, PointerAttribute attribute) {
  uint64_t value = 0;
  return Driver::get().pointerAttribute(&value, attribute, pointer) == kSuccess ? value : 0;
}

Failure badPointer(const std::string& reason) {
  return Failure("Cannot wrap the pointer: " + reason + ".", "ERR_BAD_ARGUMENT");
}

template <typename Enqueue>
void runOn(Stream stream, const char* action, Enqueue enqueue) {
  const Driver& driver = Driver::get();
  ContextScope scope;
  driver.check(enqueue(driver, stream), action);
  driver.check(driver.synchronize(stream), action);
}

}  // namespace

std::shared_ptr<Block> Block::fromPool(size_t size, bool mayGrow) {
  if (size == 0) return std::make_shared<Block>(0, 0, false, true);
  auto start = mayGrow ? Pool::get().takeOrGrow(size) : Pool::get().take(size);
  return start ? std::make_shared<Block>(*start, size, true, true) : nullptr;
}

std::shared_ptr<Block> Block::borrow(Address start, size_t size) {
  if (size == 0) return std::make_shared<Block>(start, 0, false, true);
  ContextScope scope;
  if (attributeOf(start, kMemoryType) != kDeviceMemory) throw badPointer("it is not GPU memory");
  if (uint64_t ordinal = attributeOf(start, kDeviceOrdinal); ordinal != 0) {
    throw badPointer("it is on CUDA device " + std::to_string(ordinal) +
                     ", and this process uses device 0. List that GPU first in "
                     "CUDA_VISIBLE_DEVICES");
  }
  size_t available = attributeOf(start, kRangeStart) + attributeOf(start, kRangeSize) - start;
  if (size > available) {
    throw badPointer("its shape needs " + std::to_string(size) +
                     " bytes, but its allocation ends after " + std::to_string(available));
  }
  return std::make_shared<Block>(start, size, false, attributeOf(start, kIpcCapable) != 0);
}

Block::~Block() {
  if (pooled) Pool::get().give(start, size, std::move(work));
}

void Block::upload(const void* host) const {
  runOn(Context::existing()->copyStream, "copy to the GPU", [&](auto& driver, Stream stream) {
    return driver.upload(start, host, size, stream);
  });
}

void Block::download(void* host) const {
  runOn(Context::existing()->copyStream, "copy from the GPU", [&](auto& driver, Stream stream) {
    return driver.download(host, start, size, stream);
  });
}

void Block::copyFrom(const Block& source) const {
  if (size == 0) return;
  runOn(Context::existing()->blockingStream, "copy GPU memory", [&](auto& driver, Stream stream) {
    source.work.precede(stream);
    return driver.copy(start, source.start, size, stream);
  });
}

void Block::zero() const {
  if (size == 0) return;
  runOn(Context::existing()->blockingStream, "zero GPU memory", [&](auto& driver, Stream stream) {
    return driver.fill(start, 0, size, stream);
  });
}

}  // namespace commyard::cuda
