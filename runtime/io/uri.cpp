#include "runtime/io/uri.h"

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <vector>

#include "runtime/environment.h"
#include "runtime/error.h"
#include "runtime/io/paths.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

struct Mapping {
  Uri prefix;
  std::string target;
};

bool is_scheme_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '+' || c == '-' || c == '.';
}

std::vector<Mapping> read_mappings(const Settings& settings) {
  std::vector<Mapping> mappings;
  const std::string list = settings.get(settings::kLocationMap);
  for (const auto part : std::views::split(list, ',')) {
    const std::string_view entry = trim({part.begin(), part.end()});
    if (entry.empty()) continue;
    const std::size_t equals = entry.find('=');
    const std::optional<Uri> prefix = Uri::parse(trim(entry.substr(0, equals)));
    const std::string_view target = equals == std::string_view::npos ? "" : trim(entry.substr(equals + 1));
    const std::optional<Uri> target_uri = Uri::parse(target);
    if (!prefix || prefix->scheme == "file" || target.empty() ||
        (target_uri && !target_uri->is_s3() && target_uri->scheme != "file")) {
      throw Error(ErrorCode::kInvalid, std::string(settings::kLocationMap.name) +
                                           " must hold entries such as hdfs://node:8020=/data/hdfs, not '" +
                                           std::string(entry) + "'");
    }
    mappings.push_back({*prefix, std::string(target)});
  }
  return mappings;
}

/// A port that either leaves out is any port.
bool is_same_authority(std::string_view left, std::string_view right) {
  if (left.size() > right.size()) std::swap(left, right);
  return equals_ignoring_case(left, right.substr(0, left.size())) &&
         (left.size() == right.size() || right[left.size()] == ':');
}

bool covers(const Uri& prefix, const Uri& uri) {
  return prefix.scheme == uri.scheme && is_within(uri.path, prefix.path) &&
         (prefix.authority.empty() || is_same_authority(prefix.authority, uri.authority));
}

std::optional<std::string> unmapped_place(const Uri& uri) {
  if (uri.is_s3() && !uri.authority.empty()) return Uri{"s3a", uri.authority, uri.path}.text();
  if (uri.scheme != "file" || !(uri.authority.empty() || uri.authority == "localhost")) return std::nullopt;
  return uri.path.empty() ? "/" : uri.path;
}

std::optional<std::string> place_of(Uri uri, const Settings& settings) {
  if (uri.authority.empty()) {
    const std::optional<Uri> fallback = Uri::parse(settings.get(settings::kDefaultFileSystem));
    if (fallback && fallback->scheme == uri.scheme) uri.authority = fallback->authority;
  }
  std::vector<Mapping> mappings = read_mappings(settings);
  std::erase_if(mappings, [&](const Mapping& mapping) { return !covers(mapping.prefix, uri); });
  if (mappings.empty()) return unmapped_place(uri);
  const Mapping& closest = *std::ranges::max_element(mappings, {}, [](const Mapping& mapping) {
    return std::pair(mapping.prefix.path.size(), mapping.prefix.authority.size());
  });
  const std::string place = child_location(
      closest.target,
      std::string_view(uri.path).substr(std::min(uri.path.size(), closest.prefix.path.size() + 1)));
  const std::optional<Uri> target = Uri::parse(place);
  return target ? unmapped_place(*target) : place;
}

}  // namespace

std::optional<Uri> Uri::parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos || slash < 2 || text[slash - 1] != ':') return std::nullopt;
  Uri uri{.scheme = to_lower(text.substr(0, slash - 1))};
  if (!std::ranges::all_of(uri.scheme, is_scheme_character)) return std::nullopt;
  text.remove_prefix(slash);
  if (text.starts_with("//")) {
    uri.authority = text.substr(2, text.find('/', 2) - 2);
    text.remove_prefix(2 + uri.authority.size());
  }
  if (uri.is_s3() && uri.authority.find_first_of(":@") != std::string::npos) {
    throw Error(ErrorCode::kInvalid, "an S3 location names a bucket, with no keys or port", {},
                "set fs.s3a.access.key, fs.s3a.secret.key and fs.s3a.endpoint");
  }
  text.remove_prefix(std::min(text.size(), text.find_first_not_of('/')));
  uri.path = (std::filesystem::path("/") / text).lexically_normal().string();
  if (uri.path.ends_with('/')) uri.path.pop_back();
  return uri;
}

std::string Uri::text() const {
  return scheme + "://" + authority + (authority.empty() && path.empty() ? "/" : path);
}

std::string physical_location(std::string_view location, const Settings& settings) {
  const std::optional<Uri> uri = Uri::parse(location);
  if (!uri) return std::string(location);
  if (std::optional<std::string> place = place_of(*uri, settings)) return std::move(*place);
  if (uri->scheme == "file") {
    throw Error(ErrorCode::kInvalid,
                "'" + std::string(location) + "' names the host '" + uri->authority + "'", {},
                "a local path follows file:///");
  }
  throw Error(ErrorCode::kInvalid, "no folder stands for '" + std::string(location) + "': SET " +
                                       std::string(settings::kLocationMap.name) + "=" + uri->scheme + "://" +
                                       uri->authority + "=FOLDER");
}

bool is_reachable(std::string_view location, const Settings& settings) {
  const std::optional<Uri> uri = Uri::parse(location);
  return !uri || place_of(*uri, settings);
}

std::string on_default_file_system(std::string_view location, const Settings& settings) {
  const std::optional<Uri> root = Uri::parse(settings.get(settings::kDefaultFileSystem));
  if (!root || root->scheme == "file" || location.empty() || Uri::parse(location))
    return std::string(location);
  const std::string home = location.starts_with('/') ? "" : "/user/" + user_name() + "/";
  return root->scheme + "://" + root->authority + home + std::string(location);
}

std::string qualified_location(std::string_view location, const Settings& settings) {
  std::string qualified = on_default_file_system(location, settings);
  return is_reachable(qualified, settings) ? qualified : std::string(location);
}

void check_location_map(const Settings& settings) { read_mappings(settings); }

}  // namespace jaldi
