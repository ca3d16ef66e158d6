#pragma once

#include <optional>
#include <string>

#include "runtime/types/native.h"

// Numbers and dates as people and spreadsheets write them. The text has no white space around it.

namespace jaldi {

struct LooseNumber {
  /// As parse_double reads it.
  std::string plain;
  bool is_whole = false;
  /// Such as "(12)" or "555 123 456": a number among others, but more likely text if all are like it.
  bool is_unusual = false;
  /// Such as "007" or "+4930123456", which as a number would lose something.
  bool is_code = false;
};

/// `decimal_mark` is '.' or ','. The other one, a space or an apostrophe may stand between thousands.
std::optional<LooseNumber> read_loose_number(std::string_view text, char decimal_mark);

enum class DateOrder : std::uint8_t { kUnknown, kDayFirst, kMonthFirst };

struct LooseMoment {
  /// In UTC, if the text gives an offset.
  Int128 nanos = 0;
  bool has_time = false;
};

/// A date with a year of four digits, and perhaps a time. `order` is known, and counts only for such as
/// "01/02/2024" and "01-02-2024".
std::optional<LooseMoment> read_loose_moment(std::string_view text, DateOrder order);

/// "true" or "false" in any letter case.
std::optional<bool> read_loose_boolean(std::string_view text);

/// "NULL" in any letter case, or "\N": NULL where the column is not text.
bool spells_null(std::string_view text);

}  // namespace jaldi
