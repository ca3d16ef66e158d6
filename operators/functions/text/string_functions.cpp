#include <utf8proc.h>

#include "operators/expression/cast.h"
#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
#include "operators/functions/families.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

using enum TypeKind;
using Arguments = std::vector<Expr>;
using Text = std::string_view;

constexpr std::int32_t kToTheEnd = std::numeric_limits<std::int32_t>::max();

/// For a piece of a column's string, which is padded: a short one takes a single load.
bool is_padded_ascii(Text text) {
  if (text.empty() || text.size() > sizeof(std::uint64_t)) return is_ascii(text);
  std::uint64_t word = 0;
  std::memcpy(&word, text.data(), sizeof word);
  return (word << (64 - 8 * text.size()) & kHighBits) == 0;
}

/// Positions count from 1, or from the end if negative.
Text byte_substring(Text text, std::int64_t position, std::int64_t length) {
  const auto size = static_cast<std::int64_t>(text.size());
  if (length <= 0 || position > size || position < -size) return text.substr(0, 0);
  return text.substr(position < 0 ? size + position : std::max<std::int64_t>(position - 1, 0), length);
}

[[gnu::noinline]] Text unicode_substring(Text text, std::int64_t position, std::int64_t length) {
  const std::int64_t skipped =
      position < 0 ? count_characters(text) + position : std::max<std::int64_t>(position - 1, 0);
  if (skipped < 0) return text.substr(0, 0);
  return first_characters(text.substr(first_characters(text, skipped).size()), length);
}

[[gnu::always_inline]] inline Text substring(Text text, std::int32_t position, std::int32_t length) {
  const Text bytes = byte_substring(text, position, length);
  // Bytes are characters if all those that were counted are ASCII.
  const std::size_t start = bytes.data() - text.data();
  const Text counted = position < 0 ? text.substr(start) : text.substr(0, start + bytes.size());
  return bytes.empty() || is_padded_ascii(counted) ? bytes : unicode_substring(text, position, length);
}

Text substring_from(Text text, std::int32_t position) { return substring(text, position, kToTheEnd); }
Bytes binary_substring(Bytes data, std::int32_t position, std::int32_t length) {
  return {byte_substring(data.bytes, position, length)};
}
Bytes binary_substring_from(Bytes data, std::int32_t position) {
  return binary_substring(data, position, kToTheEnd);
}

/// A BIGINT that is no INT makes it NULL.
Expr rewrite_long_positions(Arguments& arguments) {
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    if (arguments[i].type() == kBigInt)
      arguments[i] = make_cast(make_cast(arguments[i], as_decimal(kBigInt)), kInt);
  }
  return {};
}

std::int32_t length(Text text) { return count_characters(text); }
std::int32_t binary_length(Bytes data) { return data.bytes.size(); }

/// Hive passes any primitive value where text is wanted.
bool cast_to_text(std::span<Expr> arguments) {
  if (std::ranges::any_of(arguments, [](const Expr& argument) { return argument.type().is_nested(); }))
    return false;
  cast_all(arguments, kString);
  return true;
}

std::optional<Type> resolve_concat(Arguments& arguments) {
  constexpr int kLongestChar = 255, kLongestVarchar = 65'535;
  if (arguments.empty()) return std::nullopt;
  std::int64_t total = 0;
  for (const Expr& argument : arguments) total += argument.type().length();
  const auto all_are = [&](TypeKind one, TypeKind other) {
    return std::ranges::all_of(arguments, [=](const Expr& argument) {
      return argument.type().kind() == one || argument.type().kind() == other;
    });
  };

  if (all_are(kChar, kChar) && total <= kLongestChar) return Type::fixed_char(total);
  if (all_are(kChar, kVarchar) && total <= kLongestVarchar) return Type::varchar(total);
  return cast_to_text(arguments) ? std::optional<Type>(kString) : std::nullopt;
}

/// Builds each row's text with `write(row, out)`, except where `validity` says NULL.
template <typename Write>
Column build_texts(const KernelInput& input, Buffer validity, Write write) {
  FlatParts parts{.values = Buffer::of<StringRef>(input.rows), .validity = std::move(validity)};
  StringArena arena;
  std::string text;
  for (std::size_t row = 0; row < input.rows; ++row) {
    text.clear();
    if (!parts.validity || test_bit(parts.validity.data<std::uint64_t>(), row)) write(row, text);
    check_text_size(text.size());
    parts.values.data<StringRef>()[row] = arena.copy(text);
  }
  parts.string_data = arena.blocks();
  return Column::flat(input.type, input.rows, std::move(parts));
}

Column concat(const KernelInput& input) {
  const std::vector<ColumnView<StringRef>> parts(input.arguments.begin(), input.arguments.end());
  return build_texts(input, combined_validity(input.arguments, input.rows),
                     [&](std::size_t row, std::string& out) {
                       for (const auto& part : parts) out += part[row].view();
                     });
}

std::optional<Type> resolve_concat_ws(Arguments& arguments) {
  const auto target = [&](const Expr& argument) {
    return argument.type().kind() == kArray && &argument != arguments.data() ? Type::array(kString) : kString;
  };
  const auto fits = [&](const Expr& argument) {
    return find_common_type(argument.type(), target(argument)).has_value();
  };
  if (arguments.size() < 2 || !std::ranges::all_of(arguments, fits)) return std::nullopt;
  for (Expr& argument : arguments) argument = make_cast(argument, target(argument));
  return kString;
}

Column concat_ws(const KernelInput& input) {
  const ColumnView<StringRef> separators(input.arguments[0]);
  return build_texts(
      input, combined_validity(input.arguments.first(1), input.rows), [&](std::size_t row, std::string& out) {
        bool first = true;
        const auto append = [&](const Column& strings, std::size_t index) {
          if (!std::exchange(first, false)) out += separators[row].view();
          out += strings.is_null(index) ? "null" : ColumnView<StringRef>(strings)[index].view();
        };
        for (const Column& part : input.arguments.subspan(1)) {
          if (part.is_null(row)) continue;
          if (part.storage() == Storage::kString) {
            append(part, row);
          } else {
            const ListRange range = ColumnView<ListRange>(part)[row];
            for (std::size_t i = 0; i < range.size; ++i) append(part.base().child(0), range.offset + i);
          }
        }
      });
}

/// The code point at `offset`, or a negative number at the end or at a malformed byte.
std::int32_t code_point_at(Text text, std::size_t offset) {
  std::int32_t code = -1;
  utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()) + offset, text.size() - offset, &code);
  return code;
}

bool is_cased(std::int32_t code) { return code >= 0 && (utf8proc_islower(code) || utf8proc_isupper(code)); }

void change_unicode_case(Text text, bool upper, std::string& out) {
  bool after_letter = false;
  for (std::size_t at = 0, next = 0; at < text.size(); at = next) {
    next = next_character(text, at);
    const std::int32_t code = code_point_at(text, at);
    if (code < 0) {
      out += text.substr(at, next - at);
    } else if (upper && code == U'ß') {
      out += "SS";
    } else if (!upper && code == U'İ') {
      out += "i\u0307";
    } else if (!upper && code == U'Σ' && after_letter && !is_cased(code_point_at(text, next))) {
      out += "ς";
    } else {
      std::uint8_t bytes[4];
      out.append(reinterpret_cast<char*>(bytes),
                 utf8proc_encode_char(upper ? utf8proc_toupper(code) : utf8proc_tolower(code), bytes));
    }
    after_letter = is_cased(code);
  }
}

template <bool kUpper>
NewText change_case(TextBuffer out, Text text) {
  if (is_ascii(text)) {
    out = text;
    for (char& c : out) c ^= static_cast<unsigned char>(c - (kUpper ? 'a' : 'A')) < 26 ? 0x20 : 0;
  } else {
    change_unicode_case(text, kUpper, out);
  }
  return {out};
}

std::optional<Type> resolve_same_text(Arguments& arguments) {
  if (arguments.size() != 1 || !(arguments[0].type().is_text() || cast_to_text(arguments)))
    return std::nullopt;
  return arguments[0].type();
}

/// The cast cuts a CHAR or VARCHAR that grew.
template <bool kUpper>
Column change_case_kernel(const KernelInput& input) {
  return cast_column(map_rows<change_case<kUpper>>({input.arguments, kString, input.rows}), input.type);
}

template <bool kLeft, bool kRight>
Text trim_characters(Text text, Text unwanted) {
  while (kLeft && !text.empty() && unwanted.find(text.substr(0, next_character(text, 0))) != Text::npos) {
    text.remove_prefix(next_character(text, 0));
  }
  while (kRight && !text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && !starts_character(text[last])) --last;
    if (unwanted.find(text.substr(last)) == Text::npos) break;
    text = text.substr(0, last);
  }
  return text;
}

template <bool kLeft, bool kRight>
Text trim_spaces(Text text) {
  if (kLeft) text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return kRight ? without_trailing_spaces(text) : text;
}

void append_repeated(Text text, std::size_t times, std::string& out) {
  check_text_size(text.size() * times);
  for (std::size_t i = 0; i < times && !text.empty(); ++i) out += text;
}

template <bool kLeft>
std::optional<NewText> pad(TextBuffer out, Text text, std::int32_t length, Text filler) {
  if (length < 0)
    throw Error(ErrorCode::kData, "cannot pad a string to the negative length " + std::to_string(length));
  const std::size_t filler_length = count_characters(filler);
  if (filler_length == 0) return std::nullopt;
  text = first_characters(text, length);
  const std::size_t missing = length - count_characters(text);
  if (!kLeft) out += text;
  append_repeated(filler, missing / filler_length, out);
  out += first_characters(filler, missing % filler_length);
  if (kLeft) out += text;
  return NewText{out};
}

NewText repeat(TextBuffer out, Text text, std::int32_t times) {
  append_repeated(text, std::max(times, 0), out);
  return {out};
}

std::int32_t locate_from(Text needle, Text text, std::int32_t position) {
  if (position < 1) return 0;
  const std::size_t found =
      needle.empty() ? 0 : text.find(needle, first_characters(text, position - 1).size());
  return found == Text::npos ? 0 : length(text.substr(0, found)) + 1;
}

std::int32_t locate(Text needle, Text text) { return locate_from(needle, text, 1); }
std::int32_t instr(Text text, Text needle) { return text.empty() ? 0 : locate(needle, text); }

/// Hive takes a NULL position as 0.
Expr rewrite_locate_position(Arguments& arguments) {
  if (arguments.size() == 3 && (arguments[2].type().is_text() || arguments[2].type().is_numeric()))
    arguments[2] = make_cast(arguments[2], kInt);
  if (arguments.size() == 3 && conversion_cost(arguments[2].type(), kInt) &&
      !arguments[2].is_call(calls::kCoalesce) &&
      !(arguments[2].is_literal() && !arguments[2].value().is_null())) {
    arguments[2] = make_call(calls::kCoalesce, {arguments[2], Expr::literal(Value::integer(0), kInt)});
  }
  return {};
}

NewText replace(TextBuffer out, Text text, Text old, Text replacement) {
  std::size_t copied = 0;
  for (std::size_t at = text.find(old); at != Text::npos;) {
    out.append(text, copied, at - copied).append(replacement);
    check_text_size(out.size());
    copied = at + old.size();
    if (at == text.size()) break;
    at = old.empty() ? next_character(text, at) : text.find(old, copied);
  }
  return {out.append(text, copied)};
}

NewText reverse(TextBuffer out, Text text) {
  out.resize(text.size());
  for (std::size_t at = 0, next = 0; at < text.size(); at = next) {
    next = next_character(text, at);
    std::copy(text.begin() + at, text.begin() + next, out.end() - next);
  }
  return {out};
}

template <bool kLeft, bool kRight>
void register_trim(FunctionRegistry& registry, std::string_view name, std::string_view help) {
  registry.add<trim_spaces<kLeft, kRight>>(name, help);
  registry.add<trim_characters<kLeft, kRight>>(name);
}

}  // namespace

void register_string_functions(FunctionRegistry& registry) {
  registry.add<substring>("substr",
                          "substr(text, position[, length]): the characters from a position, counted from 1 "
                          "or, if negative, from the end.");
  registry.add<substring_from>("substr");
  registry.add<binary_substring>("substr");
  registry.add<binary_substring_from>("substr");
  registry.add_rewrite("substr", rewrite_long_positions);
  registry.add_alias("substring", "substr");
  registry.add_alias("mid", "substr");
  registry.add<length>("length", "length(text): the number of characters, or of a BINARY's bytes.");
  registry.add<binary_length>("length");
  registry.add({.name = "concat", .resolve = resolve_concat, .kernel = concat},
               "concat(a, ...): the texts one after the other; NULL if any is.");
  registry.add_alias("||", "concat");
  registry.add({.name = "concat_ws", .resolve = resolve_concat_ws, .kernel = concat_ws, .strict = false},
               "concat_ws(separator, a, ...): the texts, or arrays of them, with the separator between. "
               "NULL arguments are skipped.");
  registry.add({.name = "lower", .resolve = resolve_same_text, .kernel = change_case_kernel<false>},
               "lower(text): the text in lower case.");
  registry.add({.name = "upper", .resolve = resolve_same_text, .kernel = change_case_kernel<true>},
               "upper(text): the text in upper case.");
  registry.add_alias("lcase", "lower");
  registry.add_alias("ucase", "upper");
  register_trim<true, true>(
      registry, "trim",
      "trim(text[, characters]): the text without spaces, or those characters, at either end.");
  register_trim<true, false>(
      registry, "ltrim", "ltrim(text[, characters]): the text without leading spaces, or those characters.");
  register_trim<false, true>(
      registry, "rtrim", "rtrim(text[, characters]): the text without trailing spaces, or those characters.");
  registry.add<pad<true>>(
      "lpad", "lpad(text, length, filler): the text cut to a length, or filled up to it on the left.");
  registry.add<pad<false>>(
      "rpad", "rpad(text, length, filler): the text cut to a length, or filled up to it on the right.");
  registry.add<instr>("instr",
                      "instr(text, part): the position of the part, counted from 1; 0 if it is not there.");
  registry.add<locate>(
      "locate",
      "locate(part, text[, from]): the position of the part, counted from 1; 0 if it is not there.");
  registry.add<locate_from>("locate");
  registry.add_rewrite("locate", rewrite_locate_position);
  registry.add_alias("position", "locate");
  registry.add<replace>("replace", "replace(text, old, new): the text with each occurrence of old replaced.");
  registry.add<reverse>("reverse", "reverse(text): the characters from last to first.");
  registry.add<repeat>("repeat", "repeat(text, times): the text so many times over.");
}

}  // namespace jaldi
