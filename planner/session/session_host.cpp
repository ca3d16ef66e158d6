#include "planner/session/session_host.h"

#include <absl/strings/str_split.h>

#include "planner/catalog/location.h"
#include "planner/session/session_state.h"
#include "runtime/io/scratch_folder.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

/// Those that name places, code or hosts, or that size what all sessions share.
bool belongs_to_operator(std::string_view name) {
  using namespace settings;  // NOLINT(google-build-using-namespace)
  const auto begins = [&](std::string_view prefix) { return name.starts_with(prefix); };
  return std::ranges::any_of(std::array{"fs.", "javax.jdo.", "jaldi.server."}, begins) ||
         std::ranges::count(std::array{kWarehouse.name, kMetastoreUris.name, kLocationMap.name,
                                       kScratchDirectory.name, kSharedScratchDirectory.name,
                                       kScratchPermission.name, kAuxiliaryJars.name, kReloadableJars.name,
                                       kPrograms.name, kThreads.name, kMemoryLimit.name, kWarmCacheSize.name},
                            name) > 0;
}

std::string tidied_scratch_directory(const Settings& settings) {
  make_scratch_folders(settings);
  PrivateFolder::remove_abandoned(scratch_directory(settings));
  return scratch_directory(settings);
}

Settings with_server_defaults(Settings given, const PrivateFolder& scratch) {
  given.set(settings::kScratchDirectory.name, scratch.path());
  if (!given.is_set(settings::kPrograms.name)) given.set(settings::kPrograms.name, "false");
  if (!given.is_set(settings::kExecutionMode.name)) given.set(settings::kExecutionMode.name, "llap");
  given.fix(belongs_to_operator);
  return given;
}

void append_locations(const std::string& list, std::vector<std::string>& locations) {
  for (const std::string_view entry : absl::StrSplit(list, ',', absl::SkipWhitespace()))
    locations.push_back(absolute_location(trim(entry)));
}

}  // namespace

SessionHost::SessionHost(Settings settings, std::vector<std::string> private_paths)
    : scratch(tidied_scratch_directory(settings)),
      resources(Resources::from(with_server_defaults(std::move(settings), scratch))),
      functions(FunctionRegistry::builtin()),
      bounds{.private_paths = std::move(private_paths),
             .private_names = {".jaldi-metastore", ".jaldi-server"}} {
  const std::string warehouse = warehouse_folder(resources.settings);
  resources.files->make_directories(warehouse);
  bounds.roots.push_back(warehouse);
  append_locations(resources.settings.get(settings::kServerRoots), bounds.roots);
  // So that the warehouse itself stays where it is.
  bounds.private_paths.push_back(child_location(warehouse, bounds.private_names[0]));
  // Whoever could write there could load code.
  append_locations(resources.settings.get(settings::kAuxiliaryJars), bounds.private_paths);
  append_locations(resources.settings.get(settings::kReloadableJars), bounds.private_paths);
  if (resources.settings.get(settings::kPrograms)) {
    // Scripts have their working folders there.
    bounds.roots.push_back(scratch.path());
    return;
  }
  functions.add_rewrite("in_file", [](std::vector<Expr>&) -> Expr {
    throw Error(ErrorCode::kUnsupported, "in_file can read any file, so a server allows it only along with " +
                                             std::string(settings::kPrograms.name));
  });
}

}  // namespace jaldi
