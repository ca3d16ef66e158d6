#pragma once

#include "operators/formats/format.h"

namespace jaldi {

/// How a table's files may spell a TIMESTAMP: as its property timestamp.formats lists, or as Hive writes one.
class TimestampFormats {
 public:
  explicit TimestampFormats(const FormatProperties& properties);

  /// Whether the table lists none.
  [[nodiscard]] bool is_empty() const { return formats_.empty(); }
  /// Unlike a cast, it does not take a date alone, unless a format says so.
  [[nodiscard]] std::optional<Int128> parse(std::string_view text) const;

 private:
  std::vector<std::string> formats_;
};

}  // namespace jaldi
