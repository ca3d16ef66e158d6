#pragma once

#include <absl/functional/function_ref.h>

#include "operators/expression/plain_kernels.h"
#include "runtime/columns/column.h"

// Reads a column of texts as numbers, dates, timestamps or booleans, for casts and text files alike. Nearly
// all are spelled plainly, mean the same to everyone, and are read with SIMD. The caller's rules decide the
// rest.

namespace jaldi {

/// `copy_heads(first_row, rows, heads)` fills in that many. Call it through the template below.
Column parse_heads(std::size_t rows, const Type& type, const PlainSpelling& spelling,
                   absl::FunctionRef<void(std::size_t, std::size_t, TextHeads&)> copy_heads,
                   absl::FunctionRef<Value(std::size_t)> parse_row);

/// A column of a type that is neither nested nor held as a string. `text_at(row)` gives a string_view into a
/// Buffer, which is empty for NULL. `parse_row(row)` gives the value of a text that is not plain.
template <typename TextAt>
Column parse_texts(std::size_t rows, const Type& type, const PlainSpelling& spelling, const TextAt text_at,
                   absl::FunctionRef<Value(std::size_t)> parse_row) {
  const auto copy_heads = [&](std::size_t first_row, std::size_t count, TextHeads& heads) {
    const TextAt local_text_at = text_at;  // So that what it holds stays in registers.
    for (std::size_t i = 0; i < count; ++i) heads.set(i, local_text_at(first_row + i));
  };
  return parse_heads(rows, type, spelling, copy_heads, parse_row);
}

/// For those to whom it changes nothing that a timestamp says it is in UTC.
inline std::string_view without_utc_mark(std::string_view text) {
  constexpr std::size_t kShortestTimestamp = 19;
  if (text.size() <= kShortestTimestamp) return text;
  const std::size_t mark = text.ends_with('Z')        ? 1
                           : text.ends_with("+00")    ? 3
                           : text.ends_with(" UTC")   ? 4
                           : text.ends_with("+00:00") ? 6
                                                      : 0;
  return {text.data(), text.size() - mark};
}

/// By the parser of text_parsing.h for that type, or NULL. Not for a BOOLEAN or a timestamp.
Value parse_value(std::string_view text, const Type& type);

/// The result of a parser of text_parsing.h.
template <typename T>
Value value_or_null(const std::optional<T>& parsed) {
  return parsed ? Value::from(*parsed) : Value();
}

}  // namespace jaldi
