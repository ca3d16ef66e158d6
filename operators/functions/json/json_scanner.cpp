#include "operators/functions/json/json_scanner.h"

#include <charconv>
#include <numeric>

#include "operators/expression/text_parsing.h"
#include "operators/functions/text/unicode.h"

namespace jaldi {
namespace {

constexpr std::size_t kUnicodeEscapeSize = 6;

/// What each byte means after a backslash.
constexpr auto kEscapedBytes = [] {
  std::array<char, 256> bytes{};
  std::iota(bytes.begin(), bytes.end(), 0);
  for (std::size_t i = 0; i < kJsonControls.size(); ++i) bytes[kJsonControlLetters[i]] = kJsonControls[i];
  return bytes;
}();

/// The code of the "\\uXXXX" that a text starts with.
std::optional<char32_t> unicode_escape(std::string_view text) {
  if (text.size() < kUnicodeEscapeSize || !text.starts_with("\\u")) return std::nullopt;
  const char* const end = text.data() + kUnicodeEscapeSize;
  std::uint16_t unit = 0;
  return std::from_chars(text.data() + 2, end, unit, 16).ptr == end ? std::optional<char32_t>(unit)
                                                                    : std::nullopt;
}

}  // namespace

const char* JsonScanner::skip_other_value(const char* at, int depth) {
  if (at >= end_) return fail(at, "a value");
  if (*at == '{' || *at == '[') {
    return skip_members(at, depth, [&, has_keys = *at == '{'](const char* member) {
      if (std::string_view key; has_keys) member = skip_key(member, key);
      return member == nullptr ? nullptr : skip_value(member, depth + 1);
    });
  }
  if (*at == '"') return skip_string(at);
  return is_digit(byte_at(*at == '-' ? at + 1 : at)) ? skip_number(at) : skip_word(at);
}

const char* JsonScanner::skip_key(const char* at, std::string_view& key) {
  const char* after = *at == '"' ? skip_value(at) : fail(at, "a key in double quotes");
  if (after == nullptr) return nullptr;
  key = {at, after};
  after = skip_space(after);
  return byte_at(after) == ':' ? skip_space(after + 1) : fail(after, "':'");
}

const char* JsonScanner::skip_string(const char* at) {
  const bool is_loose = syntax_ == JsonSyntax::kLooseStrings;
  while (byte_at(at = index_.find_string_special(at + 1)) != '"') {
    if (at >= end_ || (*at != '\\' && !is_loose)) return fail(at, "the string's closing quote");
    if (*at != '\\') continue;
    const char letter = byte_at(at + 1);
    const bool is_known = letter == 'u' ? unicode_escape({at, end_}).has_value()
                                        : is_loose || letter == '"' || letter == '\\' || letter == '/' ||
                                              kEscapedBytes[static_cast<std::uint8_t>(letter)] != letter;
    if (!is_known) return fail(at, "a known escape");
    ++at;
  }
  return at + 1;
}

const char* JsonScanner::skip_number(const char* at) {
  const auto skip_digits = [&](const char* from) {
    return is_digit(byte_at(from)) ? std::min(index_.skip_digits(from), end_) : fail(from, "a digit");
  };
  if (*at == '-') ++at;
  at = *at == '0' ? at + 1 : skip_digits(at);
  if (byte_at(at) == '.') at = skip_digits(at + 1);
  if (at == nullptr || (byte_at(at) | 0x20) != 'e') return at;
  return skip_digits(byte_at(at + 1) == '+' || byte_at(at + 1) == '-' ? at + 2 : at + 1);
}

const char* JsonScanner::skip_word(const char* at) {
  for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
    if (syntax_ == JsonSyntax::kWithNan && std::string_view(at, end_).starts_with(word))
      return at + word.size();
  }
  return fail(at, "a value");
}

std::nullptr_t JsonScanner::fail(const char* at, const char* expected) {
  failure_ = std::min(at, end_);
  expected_ = expected;
  return nullptr;
}

void for_each_json_member(const JsonIndex& index, std::string_view container, JsonMemberVisitor visit) {
  const char* close = container.end() - 1;
  JsonScanner scanner(index, close, JsonSyntax::kWithNan);
  for (const char* at = scanner.skip_space(container.begin() + 1); at < close;) {
    std::string_view key;
    if (*close == '}') at = scanner.skip_key(at, key);
    const char* after = scanner.skip_value(at);
    visit(key, {at, after});
    at = scanner.skip_space(scanner.skip_space(after) + 1);
  }
}

void for_each_json_member(std::string_view container, JsonMemberVisitor visit) {
  Scratch<std::uint64_t> room;
  for_each_json_member(JsonIndex(container, room), container, visit);
}

void append_json_string_value(std::string_view quoted, std::string& out) {
  std::string_view text = quoted.substr(1, quoted.size() - 2);
  for (std::size_t at = 0; (at = text.find('\\')) != text.npos;) {
    out += text.substr(0, at);
    text.remove_prefix(at);
    if (text[1] != 'u') {
      out += kEscapedBytes[static_cast<std::uint8_t>(text[1])];
      text.remove_prefix(2);
      continue;
    }
    std::optional<char32_t> code = unicode_escape(text);
    text.remove_prefix(kUnicodeEscapeSize);
    if (const auto low = is_high_surrogate(*code) ? unicode_escape(text) : std::nullopt;
        low && is_low_surrogate(*low)) {
      code = combine_surrogates(*code, *low);
      text.remove_prefix(kUnicodeEscapeSize);
    }
    append_code_point(is_high_surrogate(*code) || is_low_surrogate(*code) ? '?' : *code, out);
  }
  out += text;
}

std::string json_string_value(std::string_view quoted) {
  std::string value;
  append_json_string_value(quoted, value);
  return value;
}

std::string compact_json(std::string_view value) {
  std::string compact;
  bool is_in_string = false;
  for (std::size_t at = 0; at < value.size(); ++at) {
    if (is_in_string || !is_json_space(value[at])) compact += value[at];
    is_in_string ^= value[at] == '"';
    if (value[at] == '\\') compact += value[++at];
  }
  return compact;
}

}  // namespace jaldi
