#include "runtime/io/scratch_folder.h"

#include <charconv>
#include <filesystem>

#include "runtime/environment.h"
#include "runtime/error.h"
#include "runtime/io/paths.h"
#include "runtime/io/uri.h"
#include "runtime/resources.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

/// As in Hive, anyone may make a folder of their own in it.
constexpr std::filesystem::perms kSharedPermission{0733};

std::optional<std::string> local_folder(Setting<std::string> setting, const Settings& settings) {
  const std::string location = settings.get(setting);
  if (location.empty() || !is_reachable(location, settings)) return std::nullopt;
  std::string place = physical_location(location, settings);
  return Uri::parse(place) ? std::nullopt : std::optional(std::move(place));
}

std::filesystem::perms own_permission(const Settings& settings) {
  const std::string text = settings.get(settings::kScratchPermission);
  unsigned bits = 0;
  const char* end = text.data() + text.size();
  if (text.empty() || std::from_chars(text.data(), end, bits, 8).ptr != end || bits > 01777) {
    throw Error(ErrorCode::kInvalid, std::string(settings::kScratchPermission.name) +
                                         " must be octal digits such as 700, not '" + text + "'");
  }
  return static_cast<std::filesystem::perms>(bits);
}

void make_folder(const std::string& folder, std::filesystem::perms permission) {
  std::error_code ignored;
  if (std::filesystem::create_directories(folder, ignored))
    std::filesystem::permissions(folder, permission, ignored);
}

}  // namespace

std::string scratch_directory(const Settings& settings) {
  if (const auto own = local_folder(settings::kScratchDirectory, settings)) return *own;
  const auto shared = local_folder(settings::kSharedScratchDirectory, settings);
  return shared ? child_location(*shared, user_name()) : temporary_folder();
}

void make_scratch_folders(const Settings& settings) {
  if (const auto shared = local_folder(settings::kSharedScratchDirectory, settings)) {
    make_folder(*shared, kSharedPermission);
    make_folder(child_location(*shared, user_name()), own_permission(settings));
  }
  if (const auto own = local_folder(settings::kScratchDirectory, settings))
    make_folder(*own, own_permission(settings));
}

}  // namespace jaldi
