#include "runtime/settings.h"

#include <algorithm>
#include <charconv>

#include "runtime/error.h"
#include "runtime/hive_settings.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

std::optional<std::int64_t> parse_number(std::string_view text, SettingType type) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{}) return std::nullopt;
  const std::string unit = to_lower(trim({end, text.end()}));
  if (unit.empty()) return number;
  const std::size_t power = std::string_view("bkmgt").find(unit[0]);
  const std::string rest = unit.substr(1);
  const bool is_unit = power != std::string::npos && (rest.empty() || rest == "b" || rest == "ib");
  if (type != SettingType::kBytes || !is_unit ||
      __builtin_mul_overflow(number, 1LL << (10 * power), &number)) {
    return std::nullopt;
  }
  return number;
}

std::optional<std::string> unmet_choice(std::span<const std::string_view> choices, std::string_view value) {
  if (choices.empty() || std::ranges::count(choices, to_lower(value), to_lower) > 0) return std::nullopt;
  std::string list(choices.front());
  for (const std::string_view& choice : choices.subspan(1)) {
    list.append(&choice == &choices.back() ? " or " : ", ").append(choice);
  }
  return list;
}

// What the value should have been, if it is wrong.
std::optional<std::string> unmet_requirement(const SettingInfo& info, std::string_view value) {
  if (info.type == SettingType::kText) return unmet_choice(info.choices, value);
  if (info.type == SettingType::kBoolean) {
    if (equals_ignoring_case(value, "true") || equals_ignoring_case(value, "false")) return std::nullopt;
    return "true or false";
  }
  const auto number = parse_number(value, info.type);
  if (!number) return info.type == SettingType::kBytes ? "a size such as 512M or 2G" : "a whole number";
  if (*number < info.minimum) return "at least " + std::to_string(info.minimum);
  if (*number > info.maximum) return "at most " + std::to_string(info.maximum);
  return std::nullopt;
}

std::string canonical_name(std::string_view name) {
  const SettingInfo* info = find_setting(name);
  return std::string(info ? info->name : name);
}

}  // namespace

const SettingInfo* find_setting(std::string_view name) {
  const auto table = known_settings();
  const auto found = std::ranges::find_if(table, [&](const SettingInfo& info) {
    return info.name == name || (!name.empty() && info.alias == name);
  });
  return found == table.end() ? nullptr : &*found;
}

void Settings::set(std::string_view name, std::string_view value) {
  if (const SettingInfo* info = find_setting(name)) {
    if (const auto requirement = unmet_requirement(*info, value)) {
      throw Error(ErrorCode::kInvalid,
                  std::string(name) + " must be " + *requirement + ", not '" + std::string(value) + "'");
    }
  }
  if (is_fixed_ && is_fixed_(canonical_name(name))) {
    // A secret's right value is refused too, or it could be guessed.
    if (text(name) == value && !is_secret(name)) return;
    throw Error(ErrorCode::kInvalid, "only the server's operator can set " + std::string(name));
  }
  values_[canonical_name(name)] = value;
}

void Settings::reset(std::string_view name) {
  if (!is_fixed_ || !is_fixed_(canonical_name(name))) values_.erase(canonical_name(name));
}

std::optional<std::string> Settings::text(std::string_view name) const {
  const SettingInfo* info = find_setting(name);
  if (const auto found = values_.find(info ? info->name : name); found != values_.end()) return found->second;
  return info ? std::optional<std::string>(info->default_value) : std::nullopt;
}

bool Settings::is_set(std::string_view name) const { return values_.contains(canonical_name(name)); }

bool Settings::get(Setting<bool> setting) const {
  return equals_ignoring_case(text(setting.name).value(), "true");
}

std::int64_t Settings::get(Setting<std::int64_t> setting) const {
  return parse_number(text(setting.name).value(), SettingType::kBytes).value();
}

std::string Settings::get(Setting<std::string> setting) const { return text(setting.name).value(); }

}  // namespace jaldi
