#include "operators/formats/text/quick_values.h"

#include "operators/expression/text_parsing.h"
#include "operators/formats/text/field_columns.h"
#include "operators/formats/text/quick_parsing.h"

namespace jaldi {
namespace {

struct QuickBoolean {
  bool operator()(const char* text, std::uint32_t size, std::int8_t& out) const {
    constexpr std::uint64_t kLowerCase = 0x2020202020202020ULL;
    out = size == 4 ? 1 : 0;
    const std::uint64_t expected = load_word(size == 4 ? "true    " : "false   ");
    return size - 4 < 2 && (((load_word(text) | kLowerCase) ^ expected) << (64 - 8 * size)) == 0;
  }
};

/// Doubles are often printed with 17 digits.
[[gnu::noinline]] std::optional<double> parse_many_digits(std::string_view text) {
  const bool is_plain = text.size() > 2 && is_digit(text.back()) && text[0] != '+' && text[0] != ' ';
  return is_plain ? parse_double(text) : std::nullopt;
}

struct AnyFloating {
  char point;

  template <typename T>
  [[gnu::always_inline]] bool operator()(const char* text, std::uint32_t size, T& out) const {
    double value = 0;
    if (!QuickDouble{point == 0 ? '.' : point}(text, size, value)) [[unlikely]] {
      const auto parsed = point == '.' ? parse_many_digits({text, size}) : std::nullopt;
      if (!parsed) return false;
      value = *parsed;
    }
    out = static_cast<T>(value);
    return point != 0 || std::memchr(text, '.', size) == nullptr;
  }
};

class ValueConverter {
 public:
  ValueConverter(const Buffer& block, TextRanges fields, const Type& type, PlainSpelling plain,
                 absl::FunctionRef<Value(std::string_view)> parse)
      : block_(block), fields_(fields), type_(type), plain_(plain), parse_(parse) {}

  [[nodiscard]] Column convert() const {
    switch (type_.kind()) {
      case TypeKind::kBoolean: return values<std::int8_t>(QuickBoolean());
      case TypeKind::kTinyInt: return numbers<std::int8_t>(QuickInteger());
      case TypeKind::kSmallInt: return numbers<std::int16_t>(QuickInteger());
      case TypeKind::kInt: return numbers<std::int32_t>(QuickInteger());
      case TypeKind::kBigInt: return numbers<std::int64_t>(QuickInteger());
      case TypeKind::kFloat: return numbers<float>(AnyFloating{plain_.point});
      case TypeKind::kDouble: return numbers<double>(AnyFloating{plain_.point});
      case TypeKind::kDecimal:
        return type_.storage() == Storage::kInt64 ? decimals<std::int64_t>()
                                                  : narrowed_if_possible(decimals<Int128>());
      case TypeKind::kDate: return values<std::int32_t>(QuickDate());
      case TypeKind::kTimestamp:
      case TypeKind::kTimestampLocalTz:
        return narrowed_if_possible(plain_.has_iso_timestamps ? values<Int128>(QuickTimestamp())
                                                              : values<Int128>(kNeverQuick));
      case TypeKind::kVoid: return Column::constant(type_, Value(), fields_.size());
      default:
        throw Error(ErrorCode::kUnsupported,
                    "this file format cannot hold values of type " + type_.to_string());
    }
  }

 private:
  template <typename T, typename Quick>
  [[gnu::noinline]] Column values(Quick quick) const {
    const auto within_quotes = [quick, quote = plain_.quote](const char* text, std::uint32_t size, T& out) {
      if (text[0] == quote && size >= 2 && text[size - 1] == quote) {
        ++text;
        size -= 2;
      }
      return quick(text, size, out);
    };
    const auto parse = [&](std::string_view text) {
      const Value value = parse_(text);
      return value.is_null() ? std::nullopt : std::optional(value.as<T>());
    };
    return Column::flat(type_, fields_.size(), convert_fields<T>(block_, fields_, within_quotes, parse));
  }

  template <typename T, typename Quick>
  Column numbers(Quick quick) const {
    return values<T>(
        [quick, is_strict = !plain_.has_leading_zeros](const char* text, std::uint32_t size, T& out) {
          const bool is_padded = is_strict & (text[0] == '0') & (size > 1) & is_digit(text[1]);
          return !is_padded && quick(text, size, out);
        });
  }

  template <typename T>
  Column decimals() const {
    return numbers<T>(
        [quick = QuickDecimal(type_.precision(), type_.scale()), has_points = plain_.point == '.'](
            const char* text, std::uint32_t size, T& out) { return has_points && quick(text, size, out); });
  }

  const Buffer& block_;
  TextRanges fields_;
  const Type& type_;
  PlainSpelling plain_;
  absl::FunctionRef<Value(std::string_view)> parse_;
};

}  // namespace

Column convert_values(const Buffer& block, TextRanges fields, const Type& type, PlainSpelling plain,
                      absl::FunctionRef<Value(std::string_view)> parse) {
  return ValueConverter(block, fields, type, plain, parse).convert();
}

}  // namespace jaldi
