#pragma once

// The one header to include. docs/cpp.md is the manual.

#include "jaldi/session.h"

namespace jaldi {

// The library has a Session, a Batch and an Error of its own, so the public ones are declared apart.
using namespace api;  // NOLINT(google-build-using-namespace)

}  // namespace jaldi
