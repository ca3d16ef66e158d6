#pragma once

#include <string>
#include <string_view>

#include "runtime/io/paths.h"

namespace jaldi {

/// A path or file: URI that a user wrote, as an absolute path with no ".", ".." or trailing slash.
/// Throws kUnsupported for other URIs.
std::string absolute_location(std::string_view text);

/// With symbolic links followed, as far as the path exists.
std::string real_location(const std::string& location);

}  // namespace jaldi
