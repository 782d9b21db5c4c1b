// Copies to and from shared memory. One core reaches only a part of the memory's bandwidth, so
// helper threads take some of a long copy.
#pragma once

#include <cstddef>
#include <cstdint>

namespace commyard::shm {

// As memcpy. It never waits for a helper to start, so a busy machine loses little.
void Copy(uint8_t* to, const uint8_t* from, size_t length);

}  // namespace commyard::shm
