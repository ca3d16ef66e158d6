#include "operators/formats/json/json_scanner.h"

#include <utf8proc.h>

#include <charconv>

#include "operators/expression/text_parsing.h"
#include "operators/formats/json/json_tokens.h"
#include "operators/formats/text/text_blocks.h"

namespace jaldi {
namespace {

constexpr std::string_view kEscapeLetters = "\"\\/bfnrt";
constexpr std::string_view kEscapedBytes = "\"\\/\b\f\n\r\t";

/// The code of a "\\uXXXX" at `at`, or -1.
int unicode_escape(const char* at) {
  unsigned code = 0;
  return at[0] == '\\' && at[1] == 'u' && std::from_chars(at + 2, at + 6, code, 16).ptr == at + 6
             ? static_cast<int>(code)
             : -1;
}

const char* skip_digits(const char* at) {
  while (is_digit(*at)) ++at;
  return at;
}

}  // namespace

const char* JsonScanner::skip_value(const char* at, int depth) {
  if (at >= end_) return fail(at, "a value");
  const char* after = skip_plain_token(at);
  if (after == nullptr) {
    if (*at == '{' || *at == '[') return skip_members(at, depth + 1);
    after = *at == '"' ? skip_string(at) : is_digit(at[*at == '-' ? 1 : 0]) ? skip_number(at) : skip_word(at);
  }
  return after != nullptr && after > end_ ? fail(end_, "the value's end") : after;
}

const char* JsonScanner::skip_key(const char* at, std::string_view& key) {
  const char* after = *at == '"' ? skip_value(at) : fail(at, "a key in double quotes");
  if (after == nullptr) return nullptr;
  key = {at, after};
  after = skip_space(after);
  return after < end_ && *after == ':' ? skip_space(after + 1) : fail(after, "':'");
}

const char* JsonScanner::skip_members(const char* at, int depth) {
  if (depth > kMaxJsonDepth) return fail(at, "at most 200 levels of nesting");
  const char close = *at == '{' ? '}' : ']';
  at = skip_space(at + 1);
  if (at < end_ && *at == close) return at + 1;
  while (true) {
    std::string_view key;
    if (close == '}') at = skip_key(at, key);
    if (at != nullptr) at = skip_value(at, depth);
    if (at == nullptr) return nullptr;
    at = skip_space(at);
    if (at < end_ && *at == close) return at + 1;
    if (at == end_ || *at != ',') return fail(at, close == '}' ? "',' or '}'" : "',' or ']'");
    at = skip_space(at + 1);
  }
}

const char* JsonScanner::skip_string(const char* at) {
  for (at = find_string_special(at + 1); *at != '"'; at = find_string_special(at + 2)) {
    if (*at != '\\') return fail(at, "the string's closing quote");
    if (kEscapeLetters.find(at[1]) == std::string_view::npos && unicode_escape(at) < 0)
      return fail(at, "a known escape");
  }
  return at + 1;
}

const char* JsonScanner::skip_number(const char* at) {
  if (*at == '-') ++at;
  at = *at == '0' ? at + 1 : skip_digits(at);
  if (*at == '.') {
    if (!is_digit(*++at)) return fail(at, "a digit");
    at = skip_digits(at);
  }
  if (*at != 'e' && *at != 'E') return at;
  at += at[1] == '+' || at[1] == '-' ? 2 : 1;
  return is_digit(*at) ? skip_digits(at) : fail(at, "a digit");
}

const char* JsonScanner::skip_word(const char* at) {
  const std::string_view rest(at, end_);
  for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
    if (allows_nan_ && rest.starts_with(word)) return at + word.size();
  }
  return fail(at, "a value");
}

const char* JsonScanner::fail(const char* at, const char* expected) {
  failure_ = std::min(at, end_);
  expected_ = expected;
  return nullptr;
}

std::string JsonScanner::describe_failure() const {
  const bool ends_line = failure_ == end_ || *failure_ == '\n' || *failure_ == '\r';
  return std::string("this is not JSON: expected ") + expected_ + " at " +
         (ends_line ? "the end of the line" : quoted_excerpt({failure_, end_}));
}

void for_each_json_member(std::string_view container,
                          absl::FunctionRef<void(std::string_view, std::string_view)> visit) {
  const char* close = container.end() - 1;
  JsonScanner scanner(close, /*allows_nan=*/true);
  for (const char* at = scanner.skip_space(container.begin() + 1); at < close;) {
    std::string_view key;
    if (*close == '}') at = scanner.skip_key(at, key);
    const char* after = scanner.skip_value(at);
    visit(key, {at, after});
    at = scanner.skip_space(scanner.skip_space(after) + 1);
  }
}

std::string json_string_value(std::string_view quoted) {
  std::string value;
  const char* at = quoted.data() + 1;
  while (true) {
    const char* special = find_string_special(at);
    value.append(at, special);
    if (*special == '"') return value;
    int code = unicode_escape(special);
    at = special + (code < 0 ? 2 : 6);
    if (code < 0) code = static_cast<unsigned char>(kEscapedBytes[kEscapeLetters.find(special[1])]);
    if (const int low = code >> 10 == 0xD800 >> 10 ? unicode_escape(at) : -1; low >> 10 == 0xDC00 >> 10) {
      code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
      at += 6;
    }
    std::array<utf8proc_uint8_t, 4> bytes{};
    value.append(
        bytes.begin(),
        bytes.begin() + utf8proc_encode_char(utf8proc_codepoint_valid(code) ? code : '?', bytes.data()));
  }
}

std::string compact_json(std::string_view value) {
  JsonScanner scanner(value.end(), /*allows_nan=*/true);
  std::string compact;
  for (const char* at = value.begin(); at < value.end();) {
    const char* after = *at == '"' ? scanner.skip_value(at) : at + 1;
    compact.append(at, after);
    at = scanner.skip_space(after);
  }
  return compact;
}

}  // namespace jaldi
