// A few threads that share long work on memory with the caller. The process has one crew.
#pragma once

#include <cstddef>
#include <functional>

namespace commyard::shm {

using PartFunction = std::function<void(size_t offset, size_t count)>;

// Calls `work` for parts that together make up `length` bytes, and returns when all are done.
// `work` must not throw.
void InParts(size_t length, const PartFunction& work);

}  // namespace commyard::shm
