#pragma once

// xxHash, as a header-only library.
#define XXH_INLINE_ALL
#ifdef JALDI_SANITIZED
#define XXH_NO_INLINE_HINTS 1  // At -Og, GCC cannot honour them.
#endif
#include <xxhash.h>
