#pragma once

#include <optional>
#include <string_view>

#include "runtime/error.h"

// What jaldi knows of the settings that are not in its own table.

namespace jaldi {

/// What to tell someone who gives `name` that value, if they would expect an effect that it does not have:
/// kUnknownName for what looks like a setting but is none, kUnsupported for one that is not implemented.
std::optional<Error> setting_warning(std::string_view name, std::string_view value);

/// Hive's default, for the settings that scripts look up although they change nothing here.
std::optional<std::string_view> hive_default(std::string_view name);

/// Whether a setting or variable of that name holds a key or a password, which is never to be shown.
bool is_secret(std::string_view name);

}  // namespace jaldi
