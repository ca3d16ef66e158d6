#pragma once

#include "operators/formats/format.h"
#include "operators/functions/time/date_pattern.h"

namespace jaldi {

/// How a table's files may spell a TIMESTAMP: as its property timestamp.formats lists, or as Hive writes one.
class TimestampFormats {
 public:
  /// Throws kInvalid for a bad pattern.
  explicit TimestampFormats(const FormatProperties& properties);

  /// Whether the table lists none.
  [[nodiscard]] bool is_empty() const { return patterns_.empty() && !takes_millis_ && !takes_iso_instants_; }
  /// Unlike a cast, it does not take a date alone, unless a format says so. As in Hive, a listed format gives
  /// whole milliseconds, in UTC if the text has a zone.
  [[nodiscard]] std::optional<Int128> parse(std::string_view text) const;

 private:
  void add(const std::string& format);
  [[nodiscard]] std::optional<Int128> parse_as_listed(std::string_view text) const;

  std::vector<DatePattern> patterns_;
  bool takes_millis_ = false;
  bool takes_iso_instants_ = false;
};

}  // namespace jaldi
