#include "runtime/memory/allocator.h"

#ifdef JALDI_SANITIZED
#include <new>
#else
#include <mimalloc.h>
#include <sys/mman.h>

#include <mutex>
#include <span>
#endif

namespace jaldi {

// The sanitizers must see each allocation.
#ifdef JALDI_SANITIZED
void* allocate_aligned(std::size_t bytes) {
  return ::operator new(bytes, std::align_val_t{kBufferAlignment});
}
void free_aligned(void* data) { ::operator delete(data, std::align_val_t{kBufferAlignment}); }
void return_free_memory() {}
void reserve_addresses() {}
void prefer_huge_pages() {}
#else
namespace {
/// Like the allocator, it is the process's.
std::span<std::byte> reserved_addresses;
}  // namespace

void* allocate_aligned(std::size_t bytes) { return mi_malloc_aligned(bytes, kBufferAlignment); }
void free_aligned(void* data) { mi_free(data); }
void return_free_memory() {
  // Else only whole huge pages go back.
  constexpr long kLeastKibibytes = 64;
  mi_option_set(mi_option_minimal_purge_size, kLeastKibibytes);
  mi_collect(true);
}

void reserve_addresses() {
  // What does not fit, or all if this fails, comes in small pages.
  std::size_t bytes = std::size_t{16} << 30;
  mi_arena_id_t arena = nullptr;
  if (mi_reserve_os_memory_ex(bytes, /*commit=*/true, /*allow_large=*/false, /*exclusive=*/false, &arena) !=
      0)
    return;
  auto* start = static_cast<std::byte*>(mi_arena_area(arena, &bytes));
  reserved_addresses = {start, bytes};
}

void prefer_huge_pages() {
  static std::once_flag once;
  std::call_once(once, [] { madvise(reserved_addresses.data(), reserved_addresses.size(), MADV_HUGEPAGE); });
}
#endif

}  // namespace jaldi
