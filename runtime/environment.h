#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

// What the process was started with.

namespace jaldi {

std::optional<std::string> environment_variable(std::string_view name);
std::map<std::string, std::string> environment_variables();
/// Nothing also if the variable is empty.
std::optional<std::string> nonempty_environment_variable(std::string_view name);

std::string user_name();
std::string temporary_folder();

/// Those of Java's system properties that scripts and site files use.
std::map<std::string, std::string, std::less<>> java_properties();

}  // namespace jaldi
