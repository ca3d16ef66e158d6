#include <utf8proc.h>

#include <fstream>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "operators/expression/cast.h"
#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
#include "operators/functions/row_functions.h"
#include "operators/functions/text/unicode.h"
#include "runtime/utf8.h"

// The string functions that work on characters, words and lists of them.

namespace jaldi {
namespace {

using enum TypeKind;
using Text = std::string_view;

/// The first byte, with Java's sign.
void ascii(CallRow& row) {
  row.give_integer(row.text(0).empty() ? 0 : static_cast<std::int8_t>(row.text(0)[0]));
}

void chr(CallRow& row) {
  const std::int64_t number =
      row.type(0).is_floating() ? saturate<std::int32_t>(row.floating(0)) : row.integer(0);
  const auto low = static_cast<std::int16_t>(number);
  std::string& out = row.buffer();
  if (number >= 0 && low >= 0) append_code_point(low % 256, out);
  row.give_text(out);
}

void octet_length(CallRow& row) { row.give_integer(row.text(0).size()); }

void initcap(CallRow& row) {
  std::string& out = row.buffer();
  bool starts_word = true;
  for (Text rest = row.text(0); !rest.empty();) {
    const auto code = static_cast<std::int32_t>(take_code_point(rest));
    if (code >= 0x80) {
      // Java knows no capital of the sharp s.
      append_code_point(starts_word && code != U'ß' ? utf8proc_totitle(code) : utf8proc_tolower(code), out);
    } else {
      const bool is_letter = (code | 0x20) >= 'a' && (code | 0x20) <= 'z';
      out += static_cast<char>(!is_letter ? code : starts_word ? code & ~0x20 : code | 0x20);
    }
    starts_word = code == ' ' || (code >= '\t' && code <= '\r');
  }
  row.give_text(out);
}

class Translation {
 public:
  Translation(Text from, Text to) {
    while (!from.empty()) others_.emplace(take_code_point(from), to.empty() ? kDropped : take_code_point(to));
    for (char32_t code = 0; code < ascii_.size(); ++code) ascii_[code] = other(code);
  }

  void apply(Text text, std::string& out) const {
    while (!text.empty()) {
      const char32_t code = take_code_point(text);
      const char32_t changed = code < ascii_.size() ? ascii_[code] : other(code);
      if (changed < 0x80) {
        out += static_cast<char>(changed);
      } else if (changed != kDropped) {
        append_code_point(changed, out);
      }
    }
  }

 private:
  static constexpr char32_t kDropped = ~char32_t{0};

  [[nodiscard]] char32_t other(char32_t code) const {
    const auto found = others_.find(code);
    return found == others_.end() ? code : found->second;
  }

  std::array<char32_t, 0x80> ascii_{};
  std::unordered_map<char32_t, char32_t> others_;
};

void translate(CallRow& row) {
  std::string& out = row.buffer();
  row.prepared(1, 2, [&] { return Translation(row.text(1), row.text(2)); }).apply(row.text(0), out);
  row.give_text(out);
}

/// As in Hive, delimiters may overlap, and from the right all but the first character of the last one stays.
void substring_index(CallRow& row) {
  const Text text = row.text(0), delimiter = row.text(1);
  std::int64_t count = row.integer(2);
  if (delimiter.empty() || count == 0) return row.give_text({});
  if (count > 0) {
    std::size_t at = text.find(delimiter);
    while (--count > 0 && at != Text::npos) at = text.find(delimiter, at + 1);
    return row.give_piece(text.substr(0, at));
  }
  std::size_t at = text.rfind(delimiter);
  while (++count < 0 && at != Text::npos) at = at == 0 ? Text::npos : text.rfind(delimiter, at - 1);
  row.give_piece(at == Text::npos ? text : text.substr(next_character(text, at)));
}

void find_in_set(CallRow& row) {
  Text rest = row.text(1);
  for (int position = 1;; ++position) {
    const std::size_t comma = rest.find(',');
    if (rest.substr(0, comma) == row.text(0)) return row.give_integer(position);
    if (comma == Text::npos) return row.give_integer(0);
    rest.remove_prefix(comma + 1);
  }
}

void quote(CallRow& row) {
  std::string& out = row.buffer() += '\'';
  for (const char c : row.text(0)) (c == '\'' ? out += '\\' : out) += c;
  row.give_text(out += '\'');
}

void soundex(CallRow& row) {
  // By letter. Vowels part equal codes, and H and W do not.
  constexpr Text kCodes = "0123012-02245501262301-202";
  std::string& out = row.buffer();
  char last = 0;
  for (Text rest = row.text(0); !rest.empty() && out.size() < 4;) {
    const char32_t code = take_code_point(rest);
    if (classify(code) > CharacterClass::kOtherLetter) continue;
    if (code >= 0x80) return;
    const char digit = kCodes[(code | 0x20) - 'a'];
    if (out.empty() || (digit > '0' && digit != last))
      out += out.empty() ? static_cast<char>(code & ~0x20) : digit;
    if (digit != '-') last = digit;
  }
  if (!out.empty()) out.resize(4, '0');
  row.give_text(out);
}

template <typename Unit>
std::size_t edit_distance(std::basic_string_view<Unit> left, std::basic_string_view<Unit> right,
                          std::vector<std::uint32_t>& costs) {
  costs.resize(right.size());
  std::iota(costs.begin(), costs.end(), 1);
  for (std::uint32_t i = 0; i < left.size(); ++i) {
    std::uint32_t diagonal = i, previous = i + 1;
    for (std::size_t j = 0; j < right.size(); ++j) {
      previous = std::min(std::min(previous, costs[j]) + 1, diagonal + (left[i] != right[j]));
      diagonal = std::exchange(costs[j], previous);
    }
  }
  return right.empty() ? left.size() : costs.back();
}

/// Counts Java's UTF-16 units.
void levenshtein(CallRow& row) {
  auto& costs = row.prepared(0, 0, [] { return std::vector<std::uint32_t>(); });
  const Text left = row.text(0), right = row.text(1);
  row.give_integer(is_ascii(left) && is_ascii(right)
                       ? edit_distance(left, right, costs)
                       : edit_distance<char16_t>(to_utf16(left), to_utf16(right), costs));
}

void in_file(CallRow& row) {
  const auto& lines = row.prepared(1, 1, [&] {
    const std::string path(row.text(1));
    std::ifstream file(path);
    if (!file) throw Error(ErrorCode::kFile, "in_file cannot read '" + path + "'");
    std::unordered_set<std::string> read;
    for (std::string line; std::getline(file, line);)
      read.insert(line.substr(0, line.size() - line.ends_with('\r')));
    return read;
  });
  row.give_integer(lines.contains(std::string(row.text(0))));
}

bool are_primitive(const Arguments& arguments) {
  return std::ranges::none_of(arguments, [](const Expr& argument) { return argument.type().is_nested(); });
}

void elt(CallRow& row) {
  const std::int64_t index = row.is_null(0) ? 0 : row.integer(0);
  if (index > 0 && std::cmp_less(index, row.argument_count()) && !row.is_null(index))
    row.give_text(row.text(index));
}

std::optional<Type> resolve_elt(Arguments& arguments) {
  if (arguments.size() < 2 || !are_primitive(arguments)) return std::nullopt;
  arguments[0] = make_cast(arguments[0], kInt);
  cast_all(std::span(arguments).subspan(1), kString);
  return kString;
}

/// As in Hive, values of different types are never equal.
void field(CallRow& row) {
  for (std::size_t i = 1; i < row.argument_count() && !row.is_null(0); ++i) {
    if (row.is_null(i) || row.type(i).kind() != row.type(0).kind()) continue;
    const bool is_equal = row.type(0).storage() == Storage::kString ? row.text(i) == row.text(0)
                          : row.type(0).is_floating()               ? row.floating(i) == row.floating(0)
                                                                    : row.wide(i) == row.wide(0);
    if (is_equal) return row.give_integer(i);
  }
  row.give_integer(0);
}

std::optional<Type> resolve_field(Arguments& arguments) {
  if (arguments.size() < 2 || !are_primitive(arguments)) return std::nullopt;
  Type decimal = arguments[0].type();
  for (const bool casts : {false, true}) {
    for (Expr& argument : arguments) {
      if (decimal.kind() != kDecimal || argument.type().kind() != kDecimal) continue;
      casts ? void(argument = make_cast(argument, decimal))
            : void(decimal = wider_number(decimal, argument.type()));
    }
  }
  return kInt;
}

Expr rewrite_space(Arguments& arguments) {
  return arguments.size() == 1 ? make_call("repeat", {Expr::string(" "), arguments[0]}) : Expr();
}

Expr rewrite_character_length(Arguments& arguments) {
  return arguments.size() == 1 && are_primitive(arguments)
             ? make_call("length", {make_cast(arguments[0], kString)})
             : Expr();
}

}  // namespace

void register_word_functions(FunctionRegistry& registry) {
  add_row_functions(
      registry,
      {
          {"ascii", {kString}, kInt, ascii, "ascii(text): the number of the first byte; 0 if there is none."},
          {"chr",
           {kBigInt},
           kString,
           chr,
           "chr(n): the character numbered n modulo 256; '' if n is negative."},
          {"chr", {kDouble}, kString, chr},
          {"octet_length", {kString}, kInt, octet_length, "octet_length(text): the number of bytes."},
          {"initcap",
           {kString},
           kString,
           initcap,
           "initcap(text): each word with a capital, and the rest in lower case."},
          {"translate",
           {kString, kString, kString},
           kString,
           translate,
           "translate(text, from, to): each character of from replaced by that of to in the same place, or "
           "dropped if it has none."},
          {"substring_index",
           {kString, kString, kInt},
           kString,
           substring_index,
           "substring_index(text, delimiter, n): what stands before the nth delimiter, or after it from the "
           "end if n is negative."},
          {"find_in_set",
           {kString, kString},
           kInt,
           find_in_set,
           "find_in_set(text, list): its position in a list parted by commas, or 0."},
          {"quote",
           {kString},
           kString,
           quote,
           "quote(text): the text in single quotes, with a backslash before its own."},
          {"soundex",
           {kString},
           kString,
           soundex,
           "soundex(text): the Soundex code; NULL for letters beyond A to Z."},
          {"levenshtein",
           {kString, kString},
           kInt,
           levenshtein,
           "levenshtein(a, b): the fewest edits of one character that turn a into b."},
          {"in_file",
           {kString, kString},
           kBoolean,
           in_file,
           "in_file(text, path): whether the text is a line of a local file."},
      });
  add_row_function(registry, "elt", resolve_elt, elt,
                   "elt(n, a, ...): the nth of the other arguments, as text; NULL if there is none.", false);
  add_row_function(registry, "field", resolve_field, field,
                   "field(a, b, ...): which of the other arguments first equals a, or 0.", false);
  registry.add_rewrite("space", rewrite_space, "space(n): so many spaces.");
  registry.add_rewrite("character_length", rewrite_character_length,
                       "character_length(text): the number of characters, even of a BINARY.");
  registry.add_alias("char_length", "character_length");
}

}  // namespace jaldi
