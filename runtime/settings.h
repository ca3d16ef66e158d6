#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace jaldi {

enum class SettingType {
  kBoolean,
  kInteger,
  kBytes,  ///< A number, or one with K, M, G or T (powers of 1,024).
  kText,
};

struct SettingInfo {
  std::string_view name;
  SettingType type;
  std::string_view default_value;
  std::string_view help;
  /// For numbers.
  std::int64_t minimum = INT64_MIN;
  std::int64_t maximum = INT64_MAX;
  /// An older name of the same setting.
  std::string_view alias = {};
  /// For text: the only values that it takes, in any case.
  std::span<const std::string_view> choices = {};
};

/// Names an entry of the table of settings, whose values read as T.
template <typename T>
struct Setting {
  std::string_view name;
};

/// The table of settings.
std::span<const SettingInfo> known_settings();
const SettingInfo* find_setting(std::string_view name);

/// The values that were set, over the table's defaults. Other keys are kept as text.
class Settings {
 public:
  /// Throws kInvalid if the value does not suit a known setting.
  void set(std::string_view name, std::string_view value);
  void reset(std::string_view name);
  /// From now on, in copies too, set() throws kInvalid rather than change these, and reset() leaves them.
  void fix(bool (*is_fixed)(std::string_view name)) { is_fixed_ = is_fixed; }

  /// The value that was set, else the default, else nothing.
  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;
  [[nodiscard]] bool is_set(std::string_view name) const;
  [[nodiscard]] const std::map<std::string, std::string, std::less<>>& overrides() const { return values_; }

  [[nodiscard]] bool get(Setting<bool> setting) const;
  [[nodiscard]] std::int64_t get(Setting<std::int64_t> setting) const;
  [[nodiscard]] std::string get(Setting<std::string> setting) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
  bool (*is_fixed_)(std::string_view name) = nullptr;
};

}  // namespace jaldi
