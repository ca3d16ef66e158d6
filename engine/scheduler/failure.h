#pragma once

#include <string>

namespace jaldi {

/// Throws the exception that is being handled as an Error. One that is not yet gets `culprit` in its message.
[[noreturn]] void rethrow_as_error(const std::string& culprit);

}  // namespace jaldi
