#pragma once

#include "jaldi/error.h"

// The library's errors and the public ones are different classes, and each side sees only its own.

namespace jaldi {

/// The exception in flight as a public Error.
api::Error public_error();

/// Calls `action` for the user, who gets its failure as a public Error.
template <typename Action>
decltype(auto) publicly(const Action& action) {
  try {
    return action();
  } catch (const api::Error&) {
    throw;
  } catch (...) {
    throw public_error();
  }
}

}  // namespace jaldi
