#pragma once

#include "operators/expression/plain_values.h"
#include "operators/formats/text/text_blocks.h"

namespace jaldi {

/// How a format whose values may stand in quotes spells them.
struct QuotedSpelling {
  PlainSpelling plain;
  char quote = '"';
  /// Whether it changes nothing that a timestamp says it is in UTC.
  bool ignores_utc_mark = false;
};

/// A column of a primitive type whose storage is not kString. `parse` gets the fields, quotes and all, that
/// are not plainly spelled. Only a field without quotes is taken for NULL.
Column convert_values(const Buffer& block, TextRanges fields, const Type& type,
                      const QuotedSpelling& spelling, absl::FunctionRef<Value(std::string_view)> parse);

}  // namespace jaldi
