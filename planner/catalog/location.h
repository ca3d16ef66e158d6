#pragma once

#include <string>
#include <string_view>

#include "runtime/io/paths.h"

namespace jaldi {

/// A path or URI that a user wrote, with no ".", ".." or trailing slash. A relative path or a file: URI
/// becomes an absolute path.
std::string absolute_location(std::string_view text);

}  // namespace jaldi
