#include "runtime/io/paths.h"

namespace jaldi {

std::string child_location(std::string_view folder, std::string_view name) {
  const bool needs_slash = !folder.ends_with('/') && !name.empty();
  return std::string(folder) + (needs_slash ? "/" : "") + std::string(name);
}

std::string_view parent_location(std::string_view location) {
  const std::size_t slash = location.rfind('/');
  if (slash == std::string_view::npos || location == "/") return {};
  const std::string_view parent = location.substr(0, slash == 0 ? 1 : slash);
  return parent.ends_with(":/") ? std::string_view() : parent;
}

std::string_view file_name(std::string_view location) { return location.substr(location.rfind('/') + 1); }

std::string_view before_wildcards(std::string_view pattern) {
  const std::size_t wildcard = pattern.find_first_of("*?[{");
  return wildcard == std::string_view::npos ? pattern : parent_location(pattern.substr(0, wildcard + 1));
}

bool is_within(std::string_view location, std::string_view folder) {
  return location.starts_with(folder) &&
         (location.size() == folder.size() || folder.ends_with('/') || location[folder.size()] == '/');
}

bool is_hidden(std::string_view location) {
  const std::string_view name = file_name(location);
  return name.starts_with('_') || name.starts_with('.');
}

}  // namespace jaldi
