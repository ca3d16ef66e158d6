#include "operators/formats/text/quick_values.h"

#include "operators/expression/text_parsing.h"
#include "operators/formats/text/field_columns.h"

namespace jaldi {
namespace {

/// A number with an exponent or very many digits.
std::optional<double> parse_scientific(std::string_view text) {
  const bool is_usual = text.size() > 2 && is_digit(text.back()) &&
                        (text[0] == '-' || (is_digit(text[0]) && (text[0] != '0' || !is_digit(text[1]))));
  return is_usual ? parse_double(text) : std::nullopt;
}

}  // namespace

Column convert_values(const Buffer& block, TextRanges fields, const Type& type,
                      const QuotedSpelling& spelling, absl::FunctionRef<Value(std::string_view)> parse) {
  if (type.kind() == TypeKind::kIntervalYearMonth || type.kind() == TypeKind::kIntervalDayTime)
    throw Error(ErrorCode::kUnsupported, "this file format cannot hold values of type " + type.to_string());
  const auto bare_text_at = [start = block.data<char>(), fields](std::size_t row) {
    return text_in(start, fields[row]);
  };
  const auto text_at =
      [bare_text_at, quote = spelling.quote,
       null_start = spelling.plain.null_text.empty() ? '\0' : spelling.plain.null_text[0]](std::size_t row) {
        const std::string_view text = bare_text_at(row);
        if (text.size() < 3 || text[0] != quote || text.back() != quote || text[1] == null_start) return text;
        return std::string_view(text.data() + 1, text.size() - 2);
      };
  const auto parse_row = [&](std::size_t row) {
    const bool may_be_scientific = type.is_floating() && spelling.plain.point == '.';
    const auto number = may_be_scientific ? parse_scientific(text_at(row)) : std::nullopt;
    return number ? Value::floating(*number) : parse(bare_text_at(row));
  };
  if (!spelling.ignores_utc_mark || type.kind() != TypeKind::kTimestamp)
    return parse_texts(fields.size(), type, spelling.plain, text_at, parse_row);
  return parse_texts(
      fields.size(), type, spelling.plain,
      [text_at](std::size_t row) { return without_utc_mark(text_at(row)); }, parse_row);
}

}  // namespace jaldi
