#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/settings.h"

// Hadoop's URIs, and the places that the settings make them stand for.

namespace jaldi {

/// As in Hadoop, '%', '?' and '#' are ordinary characters.
struct Uri {
  /// In lower case.
  std::string scheme;
  std::string authority;
  /// Empty for the root. Else it begins with a slash, and has no ".", ".." or trailing slash.
  std::string path;

  /// Nothing for a plain path.
  static std::optional<Uri> parse(std::string_view text);

  [[nodiscard]] bool is_s3() const { return scheme == "s3a" || scheme == "s3" || scheme == "s3n"; }
  [[nodiscard]] std::string text() const;
};

/// The local path or S3 URI at which a location's files are, by jaldi.fs.map. Throws kInvalid if there is
/// none.
std::string physical_location(std::string_view location, const Settings& settings);

/// Whether physical_location() has an answer.
bool is_reachable(std::string_view location, const Settings& settings);

/// A plain path as Hadoop reads it: on fs.defaultFS, and there in the user's home if it is relative.
/// It stays as it is if that file system is the local one.
std::string on_default_file_system(std::string_view location, const Settings& settings);

/// The same, but a path also stays as it is where fs.defaultFS cannot be reached, so that a cluster's site
/// files leave local tables alone.
std::string qualified_location(std::string_view location, const Settings& settings);

/// Throws kInvalid if jaldi.fs.map is not a list of PREFIX=FOLDER.
void check_location_map(const Settings& settings);

}  // namespace jaldi
