#include "planner/session/statements.h"

namespace jaldi {
namespace {

void assign(const ast::Set& set, const StatementContext& context) {
  SessionState& session = context.session;
  std::string_view key = set.key;
  if (key.starts_with("env:"))
    throw Error(ErrorCode::kInvalid, "environment variables cannot be set", set.key_span);
  if (take_prefix(key, "hivevar:")) {
    session.hive_variables[std::string(key)] = *set.value;
  } else if (take_prefix(key, "system:")) {
    session.system_properties[std::string(key)] = *set.value;
  } else {
    take_prefix(key, "hiveconf:");
    session.settings.set(key, *set.value);
    if (const auto warning = unknown_setting_warning(key)) context.warn(warning->located(set.key_span));
  }
}

std::string shown_value(const std::string& key, const SessionState& session) {
  std::optional<std::string> value = session.settings.text(key);
  if (!value) value = session.variable(key);
  return key + (value ? "=" + *value : " is undefined");
}

std::vector<std::string> shown_values(bool with_defaults, const SessionState& session) {
  SessionState::Variables values = session.settings.overrides();
  for (const SettingInfo& setting : with_defaults ? known_settings() : std::span<const SettingInfo>()) {
    values.emplace(setting.name, setting.default_value);
  }
  for (const auto& [name, value] : session.hive_variables) values.emplace("hivevar:" + name, value);
  std::vector<std::string> lines;
  for (const auto& [name, value] : values) lines.push_back(name + "=" + value);
  return lines;
}

}  // namespace

std::optional<Error> unknown_setting_warning(std::string_view key) {
  if (find_setting(key) || !(key.starts_with("hive.") || key.starts_with("jaldi."))) return std::nullopt;
  std::vector<std::string> names;
  for (const SettingInfo& setting : known_settings()) names.emplace_back(setting.name);
  return Error(ErrorCode::kUnknownName, "unknown setting '" + std::string(key) + "' has no effect", {},
               suggest_closest(key, names));
}

void execute(const ast::Set& set, const StatementContext& context) {
  if (set.value) return assign(set, context);
  const bool shows_all = set.key.empty() || set.key == "-v";
  context.yield_column("set", shows_all ? shown_values(set.key == "-v", context.session)
                                        : std::vector{shown_value(set.key, context.session)});
}

void execute(const ast::Reset& reset, const StatementContext& context) {
  SessionState& session = context.session;
  if (reset.keys.empty()) session.settings = session.initial_settings;
  for (const std::string& key : reset.keys) {
    session.settings.reset(key);
    if (session.initial_settings.is_set(key)) session.settings.set(key, *session.initial_settings.text(key));
  }
}

}  // namespace jaldi
