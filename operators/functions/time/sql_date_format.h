#pragma once

#include <optional>
#include <string>
#include <vector>

#include "operators/functions/time/fixed_date_layout.h"

namespace jaldi {

/// A pattern of CAST ... FORMAT, such as "YYYY-MM-DD HH24:MI", as SQL:2016 and Hive define it.
class SqlDateFormat {
 public:
  enum class Field : std::uint8_t {
    kYear,
    kMonth,
    kDay,
    kDayOfYear,
    kIsoYear,
    kIsoWeek,
    kIsoWeekday,
    kHour12,
    kHour24,
    kMinute,
    kSecond,
    kSecondOfDay,
    kFraction,
    kHalfOfDay,
    kZoneHour,
    kZoneMinute,
    // These four can only be printed.
    kQuarter,
    kWeekday,
    kWeekOfYear,
    kWeekOfMonth,
    kSeparator,
    kText,
  };
  struct Token {
    Field field;
    /// As the pattern spells it.
    std::string text;
    std::size_t width = 0;
    bool is_name = false;
    /// After FM.
    bool is_unpadded = false;
  };

  /// Throws kInvalid if the pattern is malformed, or cannot serve for that direction.
  SqlDateFormat(std::string_view pattern, bool for_parsing);

  void format(Int128 timestamp, std::string& out);
  /// A year of fewer than four digits takes the others from `this_year`.
  [[nodiscard]] std::optional<Int128> parse(std::string_view text, int this_year) const;

 private:
  std::vector<Token> tokens_;
  std::optional<FixedDateLayout> layout_;
  /// After FX.
  bool is_exact_ = false;
};

}  // namespace jaldi
