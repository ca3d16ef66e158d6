#pragma once

#include <optional>

#include "operators/formats/text/text_blocks.h"
#include "runtime/columns/column.h"

namespace jaldi {

struct StringSpelling {
  /// A field that begins with it loses its first and last bytes.
  std::optional<char> quote;
  /// What is left of a field that is NULL. At most 8 bytes.
  std::optional<std::string_view> null_text;
};

/// StringRefs that point into `block`, with no escape undone. A missing field is NULL.
FlatParts refer_to_fields(const Buffer& block, TextRanges fields, const StringSpelling& spelling);

}  // namespace jaldi
