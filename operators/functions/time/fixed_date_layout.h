#pragma once

#include <optional>
#include <string>
#include <vector>

#include "operators/expression/calendar.h"

namespace jaldi {

/// A pattern such as "yyyy-MM-dd HH:mm:ss", in which every field has its own place. It gives the same as any
/// style of DatePattern does for plain times from 1901 to 9999, only faster, and nothing for the others.
class FixedDateLayout {
 public:
  void add_text(std::string_view text) { text_ += text; }
  /// False if the field has no fixed width.
  bool add_field(char letter, int count);

  /// Both count seconds since 1970 on a local clock. The text is valid until the next call.
  std::optional<std::string_view> format(std::int64_t seconds);
  [[nodiscard]] std::optional<std::int64_t> parse(std::string_view text) const;

 private:
  enum Field : std::uint8_t { kCentury, kYear, kMonth, kDay, kHour, kMinute, kSecond, kMonthName, kDayName };
  struct Slot {
    Field field;
    std::uint32_t offset;
  };
  void add_slot(Field field, std::size_t width);

  std::string text_;
  std::vector<Slot> slots_;
  /// A bit for each field that parsing meets, and all of them if it meets one twice.
  unsigned fields_ = 0;
};

}  // namespace jaldi
