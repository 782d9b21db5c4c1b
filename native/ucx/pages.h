// In a fresh buffer, page faults cost several times more than the copy that causes them.
#pragma once

#include <cstddef>

namespace commyard {

// Makes the first write to this memory cheaper. Costs one system call if it has been used before.
void prepareFreshPages(void* data, size_t length);

}  // namespace commyard
