#include "operators/formats/inference/loose_parser.h"

#include <simdjson.h>

#include "operators/expression/text_parsing.h"
#include "operators/formats/properties.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr const char* kDecimalProperty = "jaldi.csv.decimal";
constexpr const char* kDateOrderProperty = "jaldi.files.date.order";
constexpr const char* kInferredProperty = "jaldi.files.inferred";

Schema stated_types_of(const FormatProperties& properties) {
  const std::string text = text_property(properties, "jaldi.files.types", "");
  try {
    return parse_type("struct<" + to_lower(text) + ">").fields();
  } catch (const Error&) {
    throw Error(ErrorCode::kInvalid,
                "jaldi.files.types must be such as zip:string,price:decimal(9,2), not '" + text + "'");
  }
}

/// The unscaled value, unless digits would be lost.
std::optional<Int128> exact_decimal(const std::string& plain, int precision, int scale) {
  const auto value = parse_decimal(plain, precision, scale);
  const std::string digits = plain.substr(0, plain.find('e'));
  const bool has_exponent = digits.size() < plain.size();
  if (!value || has_exponent) {
    const auto rounded = static_cast<double>(value.value_or(0)) / static_cast<double>(kPowersOfTen[scale]);
    return rounded == parse_double(plain) ? value : std::nullopt;
  }
  const std::size_t point = digits.find('.');
  return point == digits.npos || digits.find_first_not_of('0', point + 1 + scale) == digits.npos
             ? value
             : std::nullopt;
}

Value number_as(const std::string& plain, const Type& type) {
  if (type.is_floating()) return Value::floating(*parse_double(plain));
  if (type.kind() == TypeKind::kDecimal) {
    const auto value = exact_decimal(plain, type.precision(), type.scale());
    return value ? Value::integer(*value) : Value();
  }
  const auto value = exact_decimal(plain, Type::kMaxPrecision, 0);
  const Int128 limit = Int128{1} << (8 * width_of(type.storage()) - 1);
  return value && *value >= -limit && *value < limit ? Value::integer(*value) : Value();
}

}  // namespace

Conventions::Conventions(const FormatProperties& properties)
    : stated_types(stated_types_of(properties)), is_inferred(properties.contains(kInferredProperty)) {
  const std::string mark = to_lower(text_property(properties, kDecimalProperty, ""));
  if (mark == "point" || mark == "comma") decimal_mark = mark == "point" ? '.' : ',';
  const std::string order = to_lower(text_property(properties, kDateOrderProperty, ""));
  if (order == "dmy" || order == "mdy")
    date_order = order == "dmy" ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
}

void Conventions::save_inferred(FormatProperties& properties) const {
  properties[kInferredProperty] = "true";
  if (decimal_mark != 0) properties[kDecimalProperty] = decimal_mark == '.' ? "point" : "comma";
  if (date_order != DateOrder::kUnknown)
    properties[kDateOrderProperty] = date_order == DateOrder::kDayFirst ? "dmy" : "mdy";
}

std::optional<Type> Conventions::stated_type(const std::string& column) const {
  const auto stated = std::ranges::find(stated_types, column, &Field::name);
  return stated == stated_types.end() ? std::nullopt : std::optional(stated->type);
}

LooseParser::LooseParser(const Conventions& conventions, const TextBlocks& blocks, const std::string& column)
    : conventions_(conventions),
      blocks_(blocks),
      column_(column),
      is_guessed_(conventions.is_inferred && !conventions.stated_type(column)) {}

Value LooseParser::parse(std::string_view text, const Type& type) const {
  Value value;
  if (type.kind() == TypeKind::kBoolean) {
    if (const auto truth = read_loose_boolean(text)) value = Value::boolean(*truth);
  } else if (type.is_numeric()) {
    const auto number = number_of(text);
    if (number && !(number->is_code && is_guessed_)) value = number_as(number->plain, type);
  } else if (const auto moment = moment_of(text); moment && type.kind() != TypeKind::kDate) {
    value = Value::integer(moment->nanos);
  } else if (moment && moment->nanos % kNanosPerDay == 0) {
    value = Value::integer(moment->nanos / kNanosPerDay);
  }
  if (value.is_null()) refuse(text, type);
  return value;
}

Value LooseParser::parse_plain_number(std::string_view text, const Type& type) const {
  const auto number = read_loose_number(text, '.');
  Value value = number ? number_as(number->plain, type) : Value();
  if (value.is_null()) refuse(text, type);
  return value;
}

void LooseParser::refuse(std::string_view text, const Type& type) const {
  const std::string as_text = "SET jaldi.files.types=" + column_ + ":string";
  throw blocks_.error_at(text.data(),
                         subject(text) + " does not fit its type " + type.to_string() +
                             (is_guessed_ ? ", which a sample gave it" : ""),
                         is_guessed_ ? kSampleAllHint + ("; or to read it as text, " + as_text)
                                     : "to read it as text, " + as_text);
}

std::optional<LooseNumber> LooseParser::number_of(std::string_view text) const {
  if (conventions_.decimal_mark != 0) return read_loose_number(text, conventions_.decimal_mark);
  const auto by_point = read_loose_number(text, '.');
  const auto by_comma = read_loose_number(text, ',');
  if (!by_point || !by_comma || by_point->plain == by_comma->plain) return by_point ? by_point : by_comma;
  throw blocks_.error_at(
      text.data(), subject(text) + " is ambiguous: it may be " + by_point->plain + " or " + by_comma->plain,
      "say which mark begins a fraction: SET jaldi.csv.decimal=point or SET jaldi.csv.decimal=comma");
}

std::optional<LooseMoment> LooseParser::moment_of(std::string_view text) const {
  if (conventions_.date_order != DateOrder::kUnknown) return read_loose_moment(text, conventions_.date_order);
  const auto day_first = read_loose_moment(text, DateOrder::kDayFirst);
  const auto month_first = read_loose_moment(text, DateOrder::kMonthFirst);
  if (!day_first || !month_first || day_first->nanos == month_first->nanos)
    return day_first ? day_first : month_first;
  throw blocks_.error_at(text.data(), subject(text) + " is ambiguous: the day or the month may come first",
                         "SET jaldi.files.date.order=dmy or SET jaldi.files.date.order=mdy");
}

std::string LooseParser::subject(std::string_view text) const {
  return "the value " + quoted_excerpt(text) + " of column '" + column_ + "'";
}

void require_utf8(const TextBlocks& blocks, std::size_t size) {
  std::string_view text = blocks.text().substr(0, size);
  if (simdjson::validate_utf8(text)) return;
  for (std::size_t end = 0;
       (end = text.find_first_of("\r\n")) != text.npos && simdjson::validate_utf8(text.substr(0, end));) {
    text.remove_prefix(end + 1);
  }
  throw blocks.error_at(text.data(), "the text is not UTF-8",
                        "name its encoding, as in SET jaldi.files.encoding=windows-1252");
}

TextInput open_by_path(std::unique_ptr<InputFile> file, const FormatProperties& properties) {
  Charset charset = charset_by_mark(*file, text_property(properties, "jaldi.files.encoding", ""));
  return {std::move(file), std::move(charset)};
}

}  // namespace jaldi
