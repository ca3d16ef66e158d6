#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/types/value.h"

// The names of partition folders, as Hive spells them.

namespace jaldi {

/// Stands for NULL and for the empty string.
inline constexpr std::string_view kDefaultPartition = "__HIVE_DEFAULT_PARTITION__";

/// Writes the bytes that a path cannot hold, such as '/' and '=', as %XX.
std::string escape_path_name(std::string_view text);
/// A '%' without two hex digits after it is literal.
std::string unescape_path_name(std::string_view name);

/// "column=value", for a value of the column's type.
std::string partition_folder(const Field& column, const Value& value);

/// The reverse, or nothing if `folder` does not start with the column's name and '='. Text that is no value
/// of the type gives NULL. So does the default partition, except in a text column, which reads the name
/// itself as in Hive.
std::optional<Value> parse_partition_folder(const Field& column, std::string_view folder);

}  // namespace jaldi
