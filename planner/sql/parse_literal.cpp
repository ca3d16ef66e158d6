#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "planner/sql/grammar.h"

namespace jaldi::grammar {
namespace {

constexpr std::int64_t kSecond = 1'000'000'000;

struct IntervalUnit {
  std::string_view singular;
  std::string_view plural;
  ast::Interval interval;
};

constexpr auto kIntervalUnits = std::to_array<IntervalUnit>({
    {"year", "years", {TypeKind::kIntervalYearMonth, 12}},
    {"month", "months", {TypeKind::kIntervalYearMonth, 1}},
    {"day", "days", {TypeKind::kIntervalDayTime, 86'400 * kSecond}},
    {"hour", "hours", {TypeKind::kIntervalDayTime, 3'600 * kSecond}},
    {"minute", "minutes", {TypeKind::kIntervalDayTime, 60 * kSecond}},
    {"second", "seconds", {TypeKind::kIntervalDayTime, kSecond}},
});

const IntervalUnit* find_interval_unit(const TokenStream& in, std::size_t ahead) {
  const auto* unit = std::ranges::find_if(
      kIntervalUnits, [&](const IntervalUnit& u) { return in.at_any({u.singular, u.plural}, ahead); });
  return unit == kIntervalUnits.end() ? nullptr : unit;
}

template <typename T>
std::optional<T> read_whole(std::string_view text, auto... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

template <typename T>
std::optional<ast::Literal> exactly(std::string_view text, TypeKind kind) {
  const std::optional<T> value = read_whole<T>(text);
  return value ? std::optional(ast::Literal{Value::from(*value), kind}) : std::nullopt;
}

/// With the fewest digits that hold it. Nothing if there are too many before the point.
std::optional<ast::Literal> decimal(std::string_view text, bool negative) {
  const std::size_t exponent_at = std::min(text.find('e'), text.size());
  std::string digits(text.substr(0, exponent_at));
  std::int64_t scale = 0;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    scale = static_cast<std::int64_t>(digits.erase(point, 1).size() - point);
  }
  if (exponent_at < text.size()) {
    const auto exponent =
        read_whole<std::int8_t>(text.substr(exponent_at + 1 + (text[exponent_at + 1] == '+')));
    if (!exponent) return std::nullopt;
    scale -= *exponent;
  }
  for (; scale < 0; ++scale) digits += '0';
  digits.erase(0, digits.find_first_not_of('0'));
  if (std::ssize(digits) < scale) digits.insert(0, scale - digits.size(), '0');
  if (std::ssize(digits) - scale > Type::kMaxPrecision) return std::nullopt;

  const auto kept = std::min<std::int64_t>(std::ssize(digits), Type::kMaxPrecision);
  scale -= std::ssize(digits) - kept;
  Int128 unscaled = 0;
  for (const char digit : digits.substr(0, kept)) unscaled = unscaled * 10 + (digit - '0');
  if (kept < std::ssize(digits) && digits[kept] >= '5') ++unscaled;
  for (; scale > 0 && unscaled % 10 == 0; --scale) unscaled /= 10;

  int precision = 1;
  for (Int128 rest = unscaled; rest >= 10; rest /= 10) ++precision;
  if (precision > Type::kMaxPrecision) return std::nullopt;
  return ast::Literal{Value::integer(negative ? -unscaled : unscaled),
                      Type::decimal(std::max<int>(precision, scale), static_cast<int>(scale))};
}

std::optional<ast::Literal> typed_number(std::string_view digits, std::string_view suffix, bool negative) {
  const std::string text = (negative ? "-" : "") + std::string(digits);
  if (suffix == "y") return exactly<std::int8_t>(text, TypeKind::kTinyInt);
  if (suffix == "s") return exactly<std::int16_t>(text, TypeKind::kSmallInt);
  if (suffix == "l") return exactly<std::int64_t>(text, TypeKind::kBigInt);
  if (suffix == "f") return exactly<float>(text, TypeKind::kFloat);
  if (suffix == "bd") return decimal(digits, negative).value_or(ast::Literal{Value(), Type::decimal(1, 0)});
  if (suffix.empty() && digits.find('e') == std::string_view::npos) {
    // The sign plays no part in the type, so -2147483648 is a BIGINT.
    if (read_whole<std::int32_t>(digits)) return exactly<std::int32_t>(text, TypeKind::kInt);
    if (read_whole<std::int64_t>(digits)) return exactly<std::int64_t>(text, TypeKind::kBigInt);
    if (auto exact = decimal(digits, negative)) return exact;
  }
  return exactly<double>(text, TypeKind::kDouble);
}

std::string bytes_of_hexadecimal(const Token& token) {
  std::string bytes;
  for (std::size_t at = 2; at < token.text.size(); at += 2) {
    const std::string_view digits = std::string_view(token.text).substr(at, 2);
    const std::optional<std::uint8_t> byte = read_whole<std::uint8_t>(digits, 16);
    if (!byte || digits.size() < 2)
      throw Error(ErrorCode::kSyntax, "expected pairs of hexadecimal digits", token.span);
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

std::string as_utf8(std::string bytes, std::string charset, Span span) {
  std::erase(charset, '-');
  if (charset == "_utf8") return bytes;
  if (charset != "_iso88591" && charset != "_latin1")
    throw Error(ErrorCode::kUnsupported, "only the character sets UTF-8 and ISO-8859-1 are supported", span);
  std::string text;
  for (const unsigned char byte : bytes) {
    if (byte >= 0x80) text += static_cast<char>(0xC0 | (byte >> 6));
    text += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
  }
  return text;
}

}  // namespace

std::optional<ast::Literal> string_with_charset(TokenStream& in) {
  const Token& first = in.peek();
  if (first.kind != TokenKind::kWord || !first.text.starts_with('_')) return std::nullopt;
  std::size_t ahead = 1;
  while (in.at("-", ahead) && in.peek(ahead + 1).kind == TokenKind::kNumber) ahead += 2;
  const Token& value = in.peek(ahead);
  const bool is_hexadecimal = value.kind == TokenKind::kWord && value.text.starts_with("0x");
  if (!is_hexadecimal && value.kind != TokenKind::kString) return std::nullopt;
  std::string charset;
  for (; ahead > 0; --ahead) charset += in.next().text;
  const Span span = in.span_from(first.span);
  std::string bytes = is_hexadecimal ? bytes_of_hexadecimal(in.next()) : in.string("a value").value;
  return ast::Literal{Value::string(as_utf8(std::move(bytes), charset, span)), TypeKind::kString};
}

ast::Literal number(const Token& token, bool negative) {
  const std::string_view text = token.text;
  const std::size_t suffix_at = text.find_last_of("0123456789.") + 1;
  if (auto literal = typed_number(text.substr(0, suffix_at), text.substr(suffix_at), negative))
    return *literal;
  throw Error(ErrorCode::kSyntax, "this number does not fit its type", token.span);
}

bool at_interval_unit(const TokenStream& in, std::size_t ahead) {
  return find_interval_unit(in, ahead) != nullptr;
}

ast::Expression with_interval_unit(TokenStream& in, Span start, ast::Expression amount) {
  const IntervalUnit* unit = find_interval_unit(in, 0);
  if (!unit) return amount;
  if (in.accept_any({"year to month", "day to second"})) {
    const ast::Cast cast{.type = unit->interval.kind, .is_literal = amount.as<ast::Literal>() != nullptr};
    return make_node(in, start, cast, operands_of(std::move(amount)));
  }
  in.next();
  return make_node(in, start, unit->interval, operands_of(std::move(amount)));
}

}  // namespace jaldi::grammar
