#include "operators/expression/calendar.h"
#include "operators/expression/decimal.h"
#include "operators/expression/logic.h"
#include "operators/expression/text_parsing.h"
#include "operators/expression/text_printing.h"
#include "operators/functions/row_functions.h"
#include "operators/functions/text/unicode.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

using enum TypeKind;
using Text = std::string_view;

enum class Masked { kAll, kFirst, kLast, kAllButFirst, kAllButLast };

constexpr std::int64_t kKept = -1;

/// What the arguments after the value ask for.
struct Mask {
  Mask(const CallRow& row, Masked masked) : part(masked) {
    std::size_t next = 1;
    const auto read = [&](std::int64_t& setting, bool is_character) {
      if (const std::size_t i = next++; i < row.argument_count() && !row.is_null(i)) {
        if (row.type(i).is_integer()) return void(setting = row.integer(i));
        Text text = row.text(i);
        if (!text.empty())
          setting = is_character ? take_code_point(text) : parse_integer(text).value_or(setting);
      }
    };
    if (part != Masked::kAll) read(count, false);
    for (std::int64_t* character : {&upper, &lower, &digit, &other}) read(*character, true);
    for (std::int64_t* value : {&number, &day, &month, &year}) read(*value, false);
    count = std::max<std::int64_t>(count, 0);
    if (number < 0 || number > 9) number = 1;
    if (day != kKept && (day < 1 || day > 31)) day = 1;
    if (month < kKept || month > 11) month = 0;
  }

  [[nodiscard]] bool covers(std::int64_t position, std::int64_t size) const {
    const bool is_near =
        (part == Masked::kFirst || part == Masked::kAllButFirst ? position : size - 1 - position) < count;
    return part == Masked::kAll || is_near == (part == Masked::kFirst || part == Masked::kLast);
  }

  Masked part;
  std::int64_t count = 4, upper = 'X', lower = 'x', digit = 'n', other = kKept;
  /// The month counts from 0.
  std::int64_t number = 1, day = 1, month = 0, year = 0;
};

void mask_text(CallRow& row, const Mask& mask) {
  const bool is_char = row.type(0).kind() == kChar;
  std::string padded;
  if (is_char) append_char(row.text(0), row.type(0).length(), padded);
  Text rest = is_char ? padded : row.text(0);
  const auto size = static_cast<std::int64_t>(count_characters(rest));
  std::string& out = row.buffer();
  for (std::int64_t position = 0; !rest.empty(); ++position) {
    const char32_t code = take_code_point(rest);
    const std::int64_t cover = std::array{mask.upper, mask.lower, mask.other, mask.digit,
                                          mask.other}[static_cast<int>(classify(code))];
    append_code_point(cover < 0 || !mask.covers(position, size) ? code : static_cast<char32_t>(cover), out);
  }
  row.give_text(is_char ? without_trailing_spaces(out) : out);
}

void mask_integer(CallRow& row, const Mask& mask) {
  const Int128 value = row.wide(0);
  const int size = count_digits(value);
  Int128 masked = 0;
  for (int position = 0; position < size; ++position) {
    const auto digit = static_cast<int>(magnitude_of(value) / kPowersOfTen[size - 1 - position] % 10);
    masked = masked * 10 + (mask.covers(position, size) ? mask.number : digit);
  }
  row.give_integer(value < 0 ? -masked : masked);
}

void mask_date(CallRow& row, const Mask& mask) {
  CivilDate date = civil_from_days(static_cast<std::int32_t>(row.integer(0)));
  if (mask.year != kKept) date.year = static_cast<std::int32_t>(mask.year);
  if (mask.month != kKept) date.month = static_cast<std::int32_t>(mask.month + 1);
  if (mask.day != kKept) date.day = static_cast<std::int32_t>(mask.day);
  if (date.day > days_in_month(date.year, date.month))
    throw Error(ErrorCode::kData, "a masked date has a day that its month lacks");
  row.give_integer(days_from_civil(date));
}

void mask_value(CallRow& row, Masked part) {
  if (row.is_null(0)) return;
  const Mask& mask = row.prepared(1, row.argument_count() - 1, [&] { return Mask(row, part); });
  if (row.type(0).is_text()) mask_text(row, mask);
  if (row.type(0).is_integer()) mask_integer(row, mask);
  if (row.type(0).kind() == kDate) mask_date(row, mask);
}

template <Masked kPart>
void mask(CallRow& row) {
  mask_value(row, kPart);
}

std::optional<Type> resolve_mask(Arguments& arguments) {
  const auto is_setting = [](const Expr& e) {
    return e.type().is_text() || e.type().is_integer() || e.type() == kVoid;
  };
  if (arguments.empty() || arguments[0].type().is_nested() ||
      !std::all_of(arguments.begin() + 1, arguments.end(), is_setting))
    return std::nullopt;
  const Type& type = arguments[0].type();
  return type.kind() == kChar      ? Type::fixed_char(255)
         : type.kind() == kVarchar ? Type::varchar(65'535)
                                   : type;
}

}  // namespace

void register_mask_functions(FunctionRegistry& registry) {
  const auto add = [&](Text name, RowFunction function, Text help) {
    add_row_function(registry, name, resolve_mask, function, help, false);
  };
  add("mask", mask<Masked::kAll>,
      "mask(a[, upper, lower, digit, other, number, day, month, year]): a text, integer or date with those "
      "parts replaced, "
      "by default by X, x, n and 1; -1 keeps a part. NULL for other types.");
  add("mask_first_n", mask<Masked::kFirst>,
      "mask_first_n(a[, n, ...]): as mask, for the first n characters, by default 4.");
  add("mask_last_n", mask<Masked::kLast>, "mask_last_n(a[, n, ...]): as mask, for the last n characters.");
  add("mask_show_first_n", mask<Masked::kAllButFirst>,
      "mask_show_first_n(a[, n, ...]): as mask, for all but the first n characters.");
  add("mask_show_last_n", mask<Masked::kAllButLast>,
      "mask_show_last_n(a[, n, ...]): as mask, for all but the last n characters.");
}

}  // namespace jaldi
