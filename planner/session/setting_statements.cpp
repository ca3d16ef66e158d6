#include "planner/session/commands.h"
#include "planner/session/site_files.h"
#include "runtime/environment.h"
#include "runtime/hive_settings.h"
#include "runtime/io/uri.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

std::string with_properties_expanded(const std::string& value, const SessionState& session) {
  if (!session.settings.get(settings::kSubstituteVariables)) return value;
  if (!session.host) return expand_properties(value, session.settings.overrides());
  return SubstitutedText(
             value, [&](std::string_view name) { return session.variable("hiveconf:" + std::string(name)); })
      .text();
}

void assign_setting(std::string_view name, const command::Set& set, const StatementContext& context) {
  Settings changed = context.session.settings;
  const std::string value = with_properties_expanded(*set.value, context.session);
  changed.set(name, value);
  if (name == settings::kLocationMap.name) check_location_map(changed);
  context.session.settings = std::move(changed);
  if (const auto warning = setting_warning(name, value)) context.warn(warning->located(set.key.span));
}

void assign(const command::Set& set, const StatementContext& context) {
  SessionState& session = context.session;
  std::string_view key = set.key.value;
  if (key.starts_with("env:"))
    throw Error(ErrorCode::kInvalid, "environment variables cannot be set", set.key.span);
  if (take_prefix(key, "hivevar:")) {
    session.hive_variables[std::string(key)] = *set.value;
  } else if (take_prefix(key, "system:")) {
    session.system_properties[std::string(key)] = *set.value;
  } else {
    if (!take_prefix(key, "hiveconf:")) take_prefix(key, "metaconf:");
    assign_setting(key, set, context);
  }
}

std::string shown_value(const ast::Text& key, const SessionState& session) {
  const std::string& name = key.value;
  std::optional<std::string> value = session.variable("hiveconf:" + name);
  if (!value) value = session.variable(name);
  if (value) return name + (is_secret(name) ? " is a hidden config" : "=" + *value);
  // Scripts begin with such a look-up so as to stop when a variable was not given.
  for (const std::string_view space : {"hivevar:", "hiveconf:", "system:", "env:"}) {
    if (name.starts_with(space)) throw Error(ErrorCode::kUnknownName, name + " is undefined", key.span);
  }
  return name + " is undefined";
}

std::vector<std::string> shown_values(bool with_defaults, const SessionState& session) {
  SessionState::Variables values = session.settings.overrides();
  for (const SettingInfo& setting : with_defaults ? known_settings() : std::span<const SettingInfo>()) {
    values.emplace(setting.name, setting.default_value);
  }
  std::vector<std::string> lines;
  const auto show = [&](const std::string& space, const auto& variables) {
    for (const auto& [name, value] : variables) {
      if (!is_secret(name)) lines.push_back(space + name + "=" + value);
    }
  };
  show("", values);
  show("hivevar:", session.hive_variables);
  if (session.sees_environment()) show("env:", environment_variables());
  show("system:", session.system_properties);
  return lines;
}

}  // namespace

void execute(const command::Set& set, const StatementContext& context) {
  if (set.value) return assign(set, context);
  const std::string& key = set.key.value;
  context.yield_column("set", key.empty() || key == "-v"
                                  ? shown_values(key == "-v", context.session)
                                  : std::vector{shown_value(set.key, context.session)});
}

void execute(const command::Reset& reset, const StatementContext& context) {
  SessionState& session = context.session;
  std::vector<std::string> keys = reset.keys;
  if (keys.empty()) {
    // As in Hive, a key of the user's own stays, for it has no default to go back to.
    for (const auto& [key, value] : session.settings.overrides()) {
      if (find_setting(key) || key.starts_with("hive.")) keys.push_back(key);
    }
    for (const auto& [key, value] : session.initial_settings.overrides()) keys.push_back(key);
  }
  for (std::string_view key : keys) {
    take_prefix(key, "hiveconf:");
    session.settings.reset(key);
    // Nobody who resets everything means to move to another warehouse.
    const bool restores = !reset.to_defaults || (reset.keys.empty() && key == settings::kWarehouse.name);
    if (restores && session.initial_settings.is_set(key) && !session.settings.is_set(key))
      session.settings.set(key, *session.initial_settings.text(key));
  }
}

}  // namespace jaldi
