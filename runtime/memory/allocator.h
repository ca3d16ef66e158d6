#pragma once

#include <cstddef>

namespace jaldi {

inline constexpr std::size_t kBufferAlignment = 64;

/// Null if there is no memory.
void* allocate_aligned(std::size_t bytes);
void free_aligned(void* data);

/// Gives the system back what has been freed.
void return_free_memory();

}  // namespace jaldi
