#pragma once

#include <string>
#include <string_view>

namespace jaldi {

/// A path or file: URI that a user wrote, as an absolute path with no ".", ".." or trailing slash.
/// Throws kUnsupported for other URIs.
std::string absolute_location(std::string_view text);

/// With symbolic links followed, as far as the path exists.
std::string real_location(const std::string& location);

std::string child_location(std::string_view folder, std::string_view name);

/// Whether `location` is `folder` or lies under it, by their text alone.
bool is_within(std::string_view location, std::string_view folder);

}  // namespace jaldi
