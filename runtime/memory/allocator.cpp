#include "runtime/memory/allocator.h"

#ifdef JALDI_SANITIZED
#include <new>
#else
#include <mimalloc.h>
#endif

namespace jaldi {

// The sanitizers must see each allocation.
#ifdef JALDI_SANITIZED
void* allocate_aligned(std::size_t bytes) {
  return ::operator new(bytes, std::align_val_t{kBufferAlignment});
}
void free_aligned(void* data) { ::operator delete(data, std::align_val_t{kBufferAlignment}); }
void return_free_memory() {}
#else
void* allocate_aligned(std::size_t bytes) { return mi_malloc_aligned(bytes, kBufferAlignment); }
void free_aligned(void* data) { mi_free(data); }
void return_free_memory() {
  // Else only whole huge pages go back.
  constexpr long kLeastKibibytes = 64;
  mi_option_set(mi_option_minimal_purge_size, kLeastKibibytes);
  mi_collect(true);
}
#endif

}  // namespace jaldi
