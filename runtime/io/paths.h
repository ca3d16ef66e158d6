#pragma once

#include <string>
#include <string_view>

// Paths and URIs as text, with no trailing slash.

namespace jaldi {

std::string child_location(std::string_view folder, std::string_view name);

/// Empty for a root, such as "/" or "s3a://bucket", and for a bare name.
std::string_view parent_location(std::string_view location);

std::string_view file_name(std::string_view location);

/// The deepest folder that holds all matches of a pattern; the path itself if it is none.
std::string_view before_wildcards(std::string_view pattern);

/// Whether `location` is `folder` or lies under it.
bool is_within(std::string_view location, std::string_view folder);

/// As in Hive, whether its name begins with '_' or '.'.
bool is_hidden(std::string_view location);

}  // namespace jaldi
