#include "planner/session/additions.h"

#include <algorithm>
#include <ranges>

#include "planner/catalog/location.h"
#include "planner/session/session_host.h"
#include "planner/session/session_state.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {

Additions::Additions(SessionState& session) : session_(session), initial_(session.functions) {}

Plugin Additions::load(const std::string& location) const {
  session_.check_programs_allowed();
  return {session_.files(), location};
}

/// Hive's own jars often stand in these settings, so all but libraries is passed over unread.
Additions::PluginPath Additions::load_path(const std::string& setting) const {
  PluginPath path{setting};
  // In a server, only the operator can set these.
  FileSystem& files = session_.operators_files();
  const auto add = [&](const std::string& library) {
    path.plugins.push_back(session_.host ? Plugin(files, library) : load(library));
  };
  for (const auto part : std::views::split(setting, ',')) {
    const std::string_view entry = trim({part.begin(), part.end()});
    if (entry.empty() || entry.ends_with(".jar")) continue;
    const std::string location = absolute_location(entry);
    if (Plugin::is_library(location)) {
      add(location);
    } else if (const auto status = files.status(location); status && status->is_directory) {
      for (const FileStatus& file : files.list(location)) {
        if (!file.is_directory && Plugin::is_library(file.path)) add(file.path);
      }
    }
  }
  return path;
}

void Additions::follow_settings() {
  const auto follow = [&](PluginPath& path, Setting<std::string> name) {
    const std::string setting = session_.settings.get(name);
    if (setting == path.setting) return;
    path = load_path(setting);
    rebuild();
  };
  if (const std::uint64_t reloads = session_.host ? session_.host->reloads.load() : 0;
      reloads != reloads_seen_) {
    load_again();
    reloads_seen_ = reloads;
  }
  follow(auxiliary_, settings::kAuxiliaryJars);
  follow(reloadable_, settings::kReloadableJars);
}

void Additions::reload() {
  load_again();
  // The other sessions follow at their next statements.
  if (session_.host) reloads_seen_ = ++session_.host->reloads;
}

void Additions::load_again() {
  reloadable_ = load_path(session_.settings.get(settings::kReloadableJars));
  rebuild();
}

void Additions::add_jar(const std::string& location) {
  jars_.insert_or_assign(location, load(location));
  std::erase(session_.added_jars, location);
  session_.added_jars.push_back(location);
  rebuild();
}

void Additions::ensure_jar(const std::string& location) {
  if (!jars_.contains(location)) add_jar(location);
}

void Additions::follow_jars() {
  const auto is_deleted = [&](const auto& jar) {
    return std::ranges::count(session_.added_jars, jar.first) == 0;
  };
  if (std::erase_if(jars_, is_deleted) > 0) rebuild();
}

void Additions::add_function(UserFunction function) {
  add_user_function(session_.functions, {function});
  functions_[to_lower(function.name)] = std::move(function);
}

void Additions::set_format(const std::string& name, std::shared_ptr<const Format> format) {
  format ? void(formats_[name] = std::move(format)) : void(formats_.erase(name));
  rebuild();
}

void Additions::rebuild() {
  FunctionRegistry registry = initial_;
  registry.context = session_.functions.context;
  for (const PluginPath* path : {&auxiliary_, &reloadable_}) {
    for (const Plugin& plugin : path->plugins) plugin.add_to(registry);
  }
  for (const std::string& location : session_.added_jars) {
    if (const auto jar = jars_.find(location); jar != jars_.end()) jar->second.add_to(registry);
  }
  for (const auto& [name, function] : functions_) add_user_function(registry, {function});
  for (const auto& [name, format] : formats_) registry.add_format(name, format);
  session_.functions = std::move(registry);
}

}  // namespace jaldi
