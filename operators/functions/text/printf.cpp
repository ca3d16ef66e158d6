#include <bit>
#include <charconv>
#include <cmath>

#include "operators/expression/logic.h"
#include "operators/expression/text_parsing.h"
#include "operators/expression/text_printing.h"
#include "operators/expression/value_text.h"
#include "operators/functions/row_functions.h"
#include "operators/functions/text/byte_encodings.h"
#include "operators/functions/text/decimal_digits.h"
#include "operators/functions/text/unicode.h"
#include "operators/functions/time/date_pattern.h"
#include "runtime/text.h"
#include "runtime/utf8.h"

// Java's Formatter.

namespace jaldi {
namespace {

using enum TypeKind;
using Text = std::string_view;

/// A conversion such as "%-8.2f", with the text before it.
struct Conversion {
  [[nodiscard]] bool has_flag(char flag) const { return std::ranges::count(flags, flag) > 0; }

  std::string text_before;
  /// In lower case; 0 at the end of the format.
  char letter = 0;
  bool is_upper = false;
  std::size_t argument = 0;
  std::string flags;
  int width = 0;
  std::optional<int> precision;
  /// The letter after %t, and what prints it.
  char time_field = 0;
  std::shared_ptr<DatePattern> time_pattern;
};

std::optional<Text> pattern_of_time_field(char field) {
  constexpr std::pair<char, Text> kPatterns[] = {{'H', "HH"},
                                                 {'I', "hh"},
                                                 {'k', "H"},
                                                 {'l', "h"},
                                                 {'M', "mm"},
                                                 {'S', "ss"},
                                                 {'L', "SSS"},
                                                 {'N', "SSS000000"},
                                                 {'p', "a"},
                                                 {'z', "Z"},
                                                 {'Z', "z"},
                                                 {'s', ""},
                                                 {'Q', ""},
                                                 {'B', "MMMM"},
                                                 {'b', "MMM"},
                                                 {'h', "MMM"},
                                                 {'A', "EEEE"},
                                                 {'a', "EEE"},
                                                 {'C', "yyyy"},
                                                 {'Y', "yyyy"},
                                                 {'y', "yy"},
                                                 {'j', "DDD"},
                                                 {'m', "MM"},
                                                 {'d', "dd"},
                                                 {'e', "d"},
                                                 {'R', "HH:mm"},
                                                 {'T', "HH:mm:ss"},
                                                 {'r', "hh:mm:ss a"},
                                                 {'D', "MM/dd/yy"},
                                                 {'F', "yyyy-MM-dd"},
                                                 {'c', "EEE MMM dd HH:mm:ss z yyyy"}};
  const auto* found = std::ranges::find(kPatterns, field, &std::pair<char, Text>::first);
  return found == std::end(kPatterns) ? std::nullopt : std::optional(found->second);
}

class PrintfFormat {
 public:
  explicit PrintfFormat(Text format) : format_(format), rest_(format) {
    for (std::size_t at = 0; at != Text::npos;) {
      at = rest_.find('%');
      conversions.push_back({std::string(rest_.substr(0, at))});
      if (at != Text::npos) rest_.remove_prefix(at + 1), read(conversions.back());
    }
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(ErrorCode::kInvalid, "bad format '" + format_ + "': " + cause);
  }

  std::vector<Conversion> conversions;

 private:
  Text take_run(Text characters) {
    const Text run = rest_.substr(0, rest_.find_first_not_of(characters));
    rest_.remove_prefix(run.size());
    return run;
  }

  int take_number() {
    constexpr int kLargest = 1'000'000;
    const Text digits = take_run("0123456789");
    const int number = digits.empty() ? 0 : parse_integer<int>(digits).value_or(kLargest + 1);
    if (number > kLargest) fail("a width or precision is above 1,000,000");
    return number;
  }

  void read(Conversion& conversion) {
    const std::size_t after_digits = rest_.find_first_not_of("0123456789");
    const int stated =
        after_digits > 0 && after_digits != Text::npos && rest_[after_digits] == '$' ? take_number() : 0;
    if (stated > 0) rest_.remove_prefix(1);
    conversion.flags = take_run("-#+ 0,(<");
    conversion.width = take_number();
    if (rest_.starts_with('.')) rest_.remove_prefix(1), conversion.precision = take_number();
    const std::string letter(rest_.substr(0, 1));
    if (letter.empty() || Text("sSbBhHcCdoxXeEfgGaAtT%n").find(letter) == Text::npos)
      fail("%" + letter + " is no conversion");
    rest_.remove_prefix(1);
    conversion.letter = to_lower(letter)[0];
    conversion.is_upper = conversion.letter != letter[0];
    if (conversion.letter == 't') read_time_field(conversion);
    if (letter == "%" || letter == "n") return;
    conversion.argument = last_ = conversion.has_flag('<') ? last_ : stated > 0 ? stated : ++ordinary_;
  }

  /// As in Hive, the zone is the machine's.
  void read_time_field(Conversion& conversion) {
    const std::optional<Text> pattern = rest_.empty() ? std::nullopt : pattern_of_time_field(rest_[0]);
    if (!pattern) fail("%t" + std::string(rest_.substr(0, 1)) + " is no conversion");
    conversion.time_field = rest_[0];
    conversion.time_pattern =
        std::make_shared<DatePattern>(*pattern, DateStyle::kSimple, TimeZone::named(""));
    rest_.remove_prefix(1);
  }

  std::string format_;
  Text rest_;
  std::size_t ordinary_ = 0, last_ = 0;
};

/// Puts the sign, and any zeros that fill the width, around the digits that start at `start`.
void add_sign(const Conversion& conversion, bool negative, std::size_t start, std::string& out) {
  const Text sign = negative                   ? (conversion.has_flag('(') ? "(" : "-")
                    : conversion.has_flag('+') ? "+"
                    : conversion.has_flag(' ') ? " "
                                               : "";
  if (sign == "(") out += ')';
  const std::size_t size = out.size() - start + sign.size();
  if (conversion.has_flag('0') && std::cmp_less(size, conversion.width))
    out.insert(start, conversion.width - size, '0');
  if (!sign.empty()) out.insert(start, sign);
}

void append_whole_number(const Conversion& conversion, std::int64_t value, std::size_t bytes,
                         std::string& out) {
  if (conversion.letter == 'd') {
    const std::size_t start = out.size();
    DecimalDigits(Decimal{value, 0}).append_whole(1, conversion.has_flag(',') ? 3 : 0, out);
    return add_sign(conversion, value < 0, start, out);
  }
  const Text prefix = !conversion.has_flag('#') ? "" : conversion.letter == 'x' ? "0x" : "0";
  const std::size_t start = (out += prefix).size();
  append_in_base(value & ~std::uint64_t{0} >> (64 - 8 * bytes), conversion.letter == 'x' ? 16 : 8,
                 kLowerDigits, out);
  const std::size_t size = out.size() - start + prefix.size();
  if (conversion.has_flag('0') && std::cmp_less(size, conversion.width))
    out.insert(start, conversion.width - size, '0');
}

void append_hexadecimal_float(double value, std::string& out) {
  std::array<char, 32> room;
  std::string text(room.begin(),
                   std::to_chars(room.begin(), room.end(), std::abs(value), std::chars_format::hex).ptr);
  std::erase(text, '+');
  out += "0x" + (text[1] == '.' ? text : text.insert(1, ".0"));
}

void append_digits(const Conversion& conversion, DecimalDigits number, std::string& out) {
  int places = conversion.precision.value_or(6);
  bool is_scientific = conversion.letter == 'e';
  if (conversion.letter == 'g') places = std::max(places, 1) - 1;
  if (conversion.letter != 'f') number.round_half_up(places + 1 - number.whole_digits());
  const int exponent = number.whole_digits() - 1;
  if (conversion.letter == 'g') is_scientific = exponent < -4 || exponent > places;
  if (conversion.letter == 'g' && !is_scientific) places -= exponent;
  if (is_scientific) number.shift(-exponent);
  number.round_half_up(places);
  number.append_whole(1, conversion.has_flag(',') ? 3 : 0, out);
  if (places > 0 || conversion.has_flag('#')) number.append_fraction(places, out += '.');
  if (is_scientific) append_padded(std::abs(exponent), 2, out += exponent < 0 ? "e-" : "e+");
}

void append_floating(const Conversion& conversion, double value, std::string& out) {
  if (!std::isfinite(value))
    return append_double(value, out += value > 0 && conversion.has_flag('+') ? "+" : "");
  const std::size_t start = out.size();
  conversion.letter == 'a' ? append_hexadecimal_float(value, out)
                           : append_digits(conversion, DecimalDigits(value), out);
  add_sign(conversion, std::signbit(value), start, out);
}

void append_time(const Conversion& conversion, std::int64_t millis, std::string& out) {
  constexpr std::int64_t kNanosPerMilli = 1'000'000;
  const char field = conversion.time_field;
  if (field == 's' || field == 'Q') return void(out += std::to_string(field == 's' ? millis / 1000 : millis));
  if (std::abs(millis / (kNanosPerDay / kNanosPerMilli) / 365) >= calendar::kYearLimit)
    throw Error(ErrorCode::kData, "printf cannot show a time as far away as " + std::to_string(millis));
  Text text = conversion.time_pattern->format(Int128{millis} * kNanosPerMilli);
  if (field == 'C') text.remove_suffix(2);
  out += field == 'p' ? to_lower(text) : text;
}

/// Of Java's own types only.
std::optional<std::uint32_t> java_hash_code(const CallRow& row, std::size_t i) {
  constexpr std::uint32_t kOfTrue = 1231, kOfFalse = 1237;
  const auto folded = [](std::uint64_t bits) { return static_cast<std::uint32_t>(bits ^ bits >> 32); };
  const Type& type = row.type(i);
  if (type == kBoolean) return row.integer(i) ? kOfTrue : kOfFalse;
  if (type.is_integer())
    return type == kBigInt ? folded(row.integer(i)) : static_cast<std::uint32_t>(row.integer(i));
  if (type == kFloat) return std::bit_cast<std::uint32_t>(static_cast<float>(row.floating(i)));
  if (type == kDouble) return folded(std::bit_cast<std::uint64_t>(row.floating(i)));
  return type == kString ? std::optional(java_string_hash(row.text(i))) : std::nullopt;
}

/// False if the conversion does not take the argument's type.
bool append_argument(const Conversion& conversion, const CallRow& row, std::string& out) {
  const std::size_t i = conversion.argument, start = out.size();
  const Type& type = row.type(i);
  if (conversion.letter == 'b') {
    out += row.is_null(i) || (type.kind() == kBoolean && !row.integer(i)) ? "false" : "true";
  } else if (row.is_null(i)) {
    out += "null";
  } else if (conversion.letter == 'h') {
    const std::optional<std::uint32_t> hash = java_hash_code(row, i);
    if (!hash) return false;
    append_in_base(*hash, 16, kLowerDigits, out);
  } else if (conversion.letter == 't') {
    if (type != kBigInt) return false;
    append_time(conversion, row.integer(i), out);
  } else if (conversion.letter == 's') {
    append_display_text(row.column(i), row.index(), out);
  } else {
    const bool takes_integer = conversion.letter == 'c' || conversion.letter == 'd' ||
                               conversion.letter == 'o' || conversion.letter == 'x';
    if (takes_integer ? !type.is_integer() : !type.is_floating()) return false;
    if (!takes_integer) append_floating(conversion, row.floating(i), out);
    if (conversion.letter == 'c') append_code_point(static_cast<char32_t>(row.integer(i)), out);
    if (takes_integer && conversion.letter != 'c')
      append_whole_number(conversion, row.integer(i), width_of(type.storage()), out);
    return true;
  }
  if (conversion.precision)
    out.resize(start + first_characters(Text(out).substr(start), *conversion.precision).size());
  return true;
}

void print_formatted(CallRow& row) {
  if (row.is_null(0)) return;
  const PrintfFormat& format = row.prepared<PrintfFormat>(0);
  std::string& out = row.buffer();
  for (const Conversion& conversion : format.conversions) {
    const std::size_t start = (out += conversion.text_before).size();
    if (conversion.letter == 0) break;
    if (conversion.letter == '%' || conversion.letter == 'n') {
      out += conversion.letter == 'n' ? '\n' : '%';
    } else if (conversion.argument == 0 || conversion.argument >= row.argument_count()) {
      format.fail("it needs more arguments");
    } else if (!append_argument(conversion, row, out)) {
      format.fail(std::string{'%', conversion.letter} + " does not take " +
                  row.type(conversion.argument).to_string());
    }
    if (conversion.is_upper) out.replace(start, std::string::npos, to_upper(Text(out).substr(start)));
    const std::size_t size = conversion.width > 0 ? count_characters(Text(out).substr(start)) : 0;
    if (std::cmp_less(size, conversion.width))
      out.insert(conversion.has_flag('-') ? out.size() : start, conversion.width - size, ' ');
  }
  row.give_text(out);
}

std::optional<Type> resolve_printf(Arguments& arguments) {
  if (arguments.empty() || !(arguments[0].type().is_text() || arguments[0].type() == kVoid) ||
      std::ranges::any_of(arguments, [](const Expr& argument) { return argument.type().is_nested(); })) {
    return std::nullopt;
  }
  for (Expr& argument : arguments) {
    if (argument.type().kind() == kDecimal) argument = make_cast(argument, kDouble);
  }
  return kString;
}

}  // namespace

void register_printf(FunctionRegistry& registry) {
  add_row_function(registry, "printf", resolve_printf, print_formatted,
                   "printf(format, a, ...): the values as Java's String.format prints them.", false);
}

}  // namespace jaldi
