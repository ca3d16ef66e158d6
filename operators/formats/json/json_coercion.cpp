#include "operators/formats/json/json_coercion.h"

#include <cmath>

#include "operators/expression/text_parsing.h"
#include "operators/functions/json/json_scanner.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

bool is_number(std::string_view json) { return is_digit(json.back()); }

Value integer_or_null(const auto& parsed) { return parsed ? Value::integer(*parsed) : Value(); }

/// As Java prints a BigDecimal that has lost its trailing zeros: 1.50 is "1.5", and 100.0 is "1E+2".
std::string java_decimal_text(std::string_view json) {
  const std::string sign = json.starts_with('-') ? "-" : "";
  const std::size_t exponent_at = std::min(json.find_first_of("eE"), json.size());
  std::string digits(json.substr(sign.size(), exponent_at - sign.size()));
  const std::size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  const std::size_t first = digits.find_first_not_of('0');
  if (first == std::string::npos) return "0";
  digits = digits.substr(first, digits.find_last_not_of('0') + 1 - first);
  const auto written =
      exponent_at == json.size() ? 0 : parse_integer<std::int32_t>(json.substr(exponent_at + 1));
  if (!written) return std::string(json);
  // The power of ten of the first digit.
  const std::int64_t power = *written + static_cast<std::int64_t>(point - first) - 1;
  constexpr int kLeastPlainPower = -6;
  if (power < 0 && power >= kLeastPlainPower) return sign + "0." + std::string(-power - 1, '0') + digits;
  const bool is_plain = power >= 0 && power < std::ssize(digits);
  const std::size_t whole = is_plain ? power + 1 : 1;
  if (whole < digits.size()) digits.insert(whole, ".");
  return sign + digits + (is_plain ? "" : (power < 0 ? "E" : "E+") + std::to_string(power));
}

/// Jackson's: what is no number is 0, and a number that is too large wraps.
std::int64_t jackson_integer(std::string_view json, std::string_view text, bool is_long) {
  if (json == "true") return 1;
  if (const auto exact = parse_integer(trim(text));
      exact && (is_number(json) || is_long || *exact == static_cast<std::int32_t>(*exact))) {
    return *exact;
  }
  const double value = std::trunc(parse_double(text).value_or(0));
  return std::abs(value) < 0x1p63 && (is_number(json) || is_long || std::abs(value) < 0x1p31)
             ? static_cast<std::int64_t>(value)
             : 0;
}

std::optional<Value> coerce_as_hive(std::string_view json, const std::string& text, const Type& type,
                                    const JsonRules& rules) {
  if (type.is_integer()) return Value::integer(jackson_integer(json, text, type.kind() == TypeKind::kBigInt));
  if (type.is_floating()) return Value::floating(json == "true" ? 1 : parse_double(text).value_or(0));
  switch (type.kind()) {
    case TypeKind::kBoolean:
      return Value::boolean(is_number(json) ? parse_double(json) != 0.0 : trim(text) == "true");
    case TypeKind::kDecimal: return integer_or_null(parse_decimal(text, type.precision(), type.scale()));
    case TypeKind::kDate:
      return parse_date(text) ? std::optional(Value::integer(*parse_date(text))) : std::nullopt;
    default: return integer_or_null(rules.timestamps.parse(text));
  }
}

/// Besides text, it takes seconds since 1970, or milliseconds if there are 13 digits or more.
std::optional<Int128> openx_timestamp(const std::string& text, const JsonRules& rules) {
  if (const auto formatted = rules.timestamps.parse(text)) return formatted;
  if (const auto moment = read_loose_moment(text, DateOrder::kMonthFirst); moment && text.find('-') == 4)
    return moment->nanos;
  constexpr std::size_t kMillisDigits = 13;
  constexpr int kMostDigits = 21;
  const bool is_millis = text.size() >= kMillisDigits && text.find('.') == std::string::npos;
  return parse_decimal(text, kMostDigits, is_millis ? 6 : 9);
}

std::optional<Value> coerce_as_openx(std::string_view json, const std::string& text, const Type& type,
                                     const JsonRules& rules) {
  const auto or_failure = [](const auto& parsed) {
    return parsed ? std::optional(Value::integer(*parsed)) : std::nullopt;
  };
  switch (type.kind()) {
    case TypeKind::kBoolean: return Value::boolean(equals_ignoring_case(text, "true"));
    case TypeKind::kTinyInt: return or_failure(parse_integer<std::int8_t>(text));
    case TypeKind::kSmallInt: return or_failure(parse_integer<std::int16_t>(text));
    case TypeKind::kInt: return or_failure(parse_integer<std::int32_t>(text));
    case TypeKind::kBigInt: return or_failure(parse_integer(text));
    case TypeKind::kFloat:
    case TypeKind::kDouble:
      return parse_double(text) ? std::optional(Value::floating(*parse_double(text))) : std::nullopt;
    case TypeKind::kDecimal:
    case TypeKind::kDate: return coerce_as_hive(json, text, type, rules);
    default: return or_failure(openx_timestamp(text, rules));
  }
}

}  // namespace

std::optional<Value> coerce_json(std::string_view json, const Type& type, const JsonRules& rules) {
  if (json[0] == '{' || json[0] == '[') return std::nullopt;
  const std::string text = json[0] == '"' ? json_string_value(json) : std::string(json);
  return (rules.dialect == JsonDialect::kHive ? coerce_as_hive : coerce_as_openx)(json, text, type, rules);
}

std::string json_as_text(std::string_view json, JsonDialect dialect) {
  const bool is_fractional = is_number(json) && json.find_first_of(".eE") != std::string_view::npos;
  return is_fractional && dialect == JsonDialect::kHive ? java_decimal_text(json) : compact_json(json);
}

}  // namespace jaldi
