#pragma once

#include <absl/functional/function_ref.h>

#include "operators/formats/text/text_blocks.h"
#include "runtime/columns/column.h"

namespace jaldi {

/// Which spellings are plain, in a format whose values may stand in quotes.
struct PlainSpelling {
  char quote = '"';
  /// 0 if only whole numbers are.
  char point = '.';
  bool has_leading_zeros = true;
  bool has_iso_timestamps = true;
};

/// A column of a primitive type whose storage is not kString. `parse` gets the fields, quotes and all, that
/// are not plainly spelled.
Column convert_values(const Buffer& block, TextRanges fields, const Type& type, PlainSpelling plain,
                      absl::FunctionRef<Value(std::string_view)> parse);

}  // namespace jaldi
