#pragma once

// Included first under ASan, where Abseil and Protocol Buffers would lay their types out otherwise than their
// libraries, which were built without it.

#include <absl/base/config.h>
#undef ABSL_HAVE_ADDRESS_SANITIZER
