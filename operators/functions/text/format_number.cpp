#include <cmath>

#include "operators/expression/text_printing.h"
#include "operators/functions/row_functions.h"
#include "operators/functions/text/decimal_digits.h"

namespace jaldi {
namespace {

using Text = std::string_view;

/// A pattern of Java's DecimalFormat.
class NumberPattern {
 public:
  /// Groups of three, and so many places.
  explicit NumberPattern(std::int64_t places) : least_whole_(1), group_(3) {
    constexpr std::int64_t kMostPlaces = 340;
    if (places < 0)
      throw Error(ErrorCode::kData, "format_number cannot give " + std::to_string(places) + " places");
    least_fraction_ = most_fraction_ = static_cast<int>(std::min(places, kMostPlaces));
  }

  explicit NumberPattern(Text pattern) {
    Text rest = pattern;
    prefix_ = take_affix(rest);
    const bool has_digits = read_digits(rest);
    suffix_ = take_affix(rest);
    minus_prefix_ += prefix_;
    minus_suffix_ = suffix_;
    if (rest.starts_with(';') && !(rest = rest.substr(1)).empty()) {
      minus_prefix_ = take_affix(rest);
      take_run(rest, "#0,.");
      minus_suffix_ = take_affix(rest);
    }
    if (!has_digits || !rest.empty())
      throw Error(ErrorCode::kInvalid, "bad number pattern '" + std::string(pattern) + "'");
  }

  void format(DecimalDigits number, std::string& out) const {
    out += number.is_negative() ? minus_prefix_ : prefix_;
    number.shift(shift_);
    const int exponent = exponent_digits_ > 0 ? scale_down(number) : 0;
    number.round_half_even(most_fraction_);
    const int places = std::max(number.fraction_digits(), least_fraction_);
    number.append_whole(std::max<int>(least_whole_, places == 0), group_, out);
    if (places > 0 || always_has_point_) number.append_fraction(places, out += '.');
    if (exponent_digits_ > 0)
      append_padded(std::abs(exponent), exponent_digits_, out += exponent < 0 ? "E-" : "E");
    out += number.is_negative() ? minus_suffix_ : suffix_;
  }

  void format(double value, std::string& out) const {
    if (std::isfinite(value)) return format(DecimalDigits(value), out);
    out += std::isnan(value) ? "NaN"
           : value < 0       ? minus_prefix_ + "∞" + minus_suffix_
                             : prefix_ + "∞" + suffix_;
  }

 private:
  static Text take_run(Text& rest, Text characters) {
    const Text run = rest.substr(0, rest.find_first_not_of(characters));
    rest.remove_prefix(run.size());
    return run;
  }

  std::string take_affix(Text& rest) {
    std::string affix;
    for (bool quoted = false; !rest.empty() && (quoted || Text("#0,.;").find(rest[0]) == Text::npos);
         rest.remove_prefix(1)) {
      if (rest.starts_with("''")) {
        rest.remove_prefix(1);
      } else if (rest[0] == '\'') {
        quoted = !quoted;
        continue;
      }
      if (!quoted) shift_ = rest[0] == '%' ? 2 : rest.starts_with("‰") ? 3 : shift_;
      affix += rest[0];
    }
    return affix;
  }

  bool read_digits(Text& rest) {
    const Text whole = take_run(rest, "#0,");
    const bool has_point = !take_run(rest, ".").empty();
    const Text fraction = take_run(rest, "#0");
    if (rest.starts_with("E0"))
      exponent_digits_ = static_cast<int>(take_run(rest = rest.substr(1), "0").size());
    least_whole_ = static_cast<int>(std::ranges::count(whole, '0'));
    most_whole_ = least_whole_ + static_cast<int>(std::ranges::count(whole, '#'));
    least_fraction_ = static_cast<int>(std::ranges::count(fraction, '0'));
    most_fraction_ = static_cast<int>(fraction.size());
    if (whole.find(',') != Text::npos) group_ = static_cast<int>(whole.size() - whole.rfind(',') - 1);
    always_has_point_ = has_point && (whole.empty() || fraction.empty());
    // With no 0 at all, Java makes the digit next to the point one.
    if (has_point && least_whole_ + least_fraction_ == 0)
      (whole.empty() ? least_fraction_ : least_whole_) = 1;
    return most_whole_ + most_fraction_ > 0 && whole.find('#', whole.find('0')) == Text::npos &&
           fraction.find('0', fraction.find('#')) == Text::npos;
  }

  /// Leaves the mantissa, and gives the exponent. With "##0", that is a multiple of three.
  int scale_down(DecimalDigits& number) const {
    if (number.is_zero()) return 0;
    const bool in_steps = most_whole_ > least_whole_ && most_whole_ > 1;
    number.round_half_even((in_steps ? most_whole_ : least_whole_) + most_fraction_ - number.whole_digits());
    const int highest = number.whole_digits() - 1;
    const int exponent =
        in_steps ? highest - (highest % most_whole_ + most_whole_) % most_whole_ : highest + 1 - least_whole_;
    number.shift(-exponent);
    return exponent;
  }

  std::string prefix_, suffix_, minus_prefix_ = "-", minus_suffix_;
  int least_whole_ = 0, most_whole_ = 0, least_fraction_ = 0, most_fraction_ = 0;
  int group_ = 0, exponent_digits_ = 0, shift_ = 0;
  bool always_has_point_ = false;
};

void format_number(CallRow& row) {
  const NumberPattern& pattern = row.prepared(1, 1, [&] {
    return row.type(1).is_text() ? NumberPattern(row.text(1)) : NumberPattern(row.integer(1));
  });
  std::string& out = row.buffer();
  row.type(0).is_floating() ? pattern.format(row.floating(0), out)
                            : pattern.format(DecimalDigits(Decimal{row.wide(0), row.type(0).scale()}), out);
  row.give_text(out);
}

std::optional<Type> resolve_format_number(Arguments& arguments) {
  if (arguments.size() != 2) return std::nullopt;
  const Type &number = arguments[0].type(), &form = arguments[1].type();
  const bool fits = (number.is_numeric() || number == TypeKind::kVoid) &&
                    (form.is_integer() || form.is_text() || form == TypeKind::kVoid);
  return fits ? std::optional<Type>(TypeKind::kString) : std::nullopt;
}

}  // namespace

void register_format_number(FunctionRegistry& registry) {
  add_row_function(registry, "format_number", resolve_format_number, format_number,
                   "format_number(x, places), format_number(x, pattern): x as '1,234.50', or by a pattern of "
                   "Java's DecimalFormat.");
}

}  // namespace jaldi
