#pragma once

#include <cstddef>

namespace jaldi {

inline constexpr std::size_t kBufferAlignment = 64;

/// Null if there is no memory.
void* allocate_aligned(std::size_t bytes);
void free_aligned(void* data);

/// Gives the system back what has been freed.
void return_free_memory();

/// For a program's start: sets addresses aside for all that the process will allocate.
void reserve_addresses();
/// Has the rest of those come in huge pages, where the system gives such only on request. Touching small
/// pages for the first time can take as long as the work on their rows, but a short job would not fill huge
/// ones.
void prefer_huge_pages();

}  // namespace jaldi
