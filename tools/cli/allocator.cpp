// With all memory in one allocator, what one operator frees is there for the next.

#ifndef JALDI_SANITIZED
#include <mimalloc-new-delete.h>
#endif
