#pragma once

#include <absl/functional/function_ref.h>

#include <string>
#include <string_view>

#include "operators/functions/json/json_index.h"

// JSON is checked and cut into the texts of its values where it lies, for files and functions alike. Unlike a
// parser that builds a tree, this keeps every digit of a number, takes bytes that are not UTF-8, and costs
// little for values that nobody reads.

namespace jaldi {

inline constexpr int kMaxJsonDepth = 200;

/// The bytes that have an escape of one letter, and those letters.
inline constexpr std::string_view kJsonControls = "\b\f\n\r\t", kJsonControlLetters = "bfnrt";

constexpr bool is_json_space(char byte) {
  return byte <= ' ' && (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t');
}

enum class JsonSyntax : std::uint8_t {
  kStrict,
  kWithNan,       ///< NaN and Infinity are numbers, as Python writes them.
  kLooseStrings,  ///< A string may hold control characters, and escape any character.
};

/// Checks the JSON in an indexed text, up to `end`. Each skip returns the end of what it skipped, or null if
/// that is not JSON.
class JsonScanner {
 public:
  JsonScanner(const JsonIndex& index, const char* end, JsonSyntax syntax)
      : index_(index), end_(end), syntax_(syntax) {}

  [[nodiscard]] const JsonIndex& index() const { return index_; }
  [[nodiscard]] const char* end() const { return end_; }
  [[nodiscard]] const char* skip_space(const char* at) const {
    while (is_json_space(*at) && at < end_) ++at;
    return at;
  }
  [[gnu::always_inline]] const char* skip_value(const char* at, int depth = 0) {
    const char* after = index_.skip_plain_token(at);
    return after != nullptr && after <= end_ ? after : skip_other_value(at, depth);
  }
  /// The same, where the index has found no plain token.
  const char* skip_other_value(const char* at, int depth = 0);
  /// Skips the key at `at`, its colon and the space around that.
  const char* skip_key(const char* at, std::string_view& key);

  /// Skips the array or object at `at`, with `skip_member(at)` for each of its members.
  template <typename SkipMember>
  const char* skip_members(const char* at, int depth, SkipMember skip_member) {
    if (depth >= kMaxJsonDepth) return fail(at, "at most 200 levels of nesting");
    const char close = *at == '{' ? '}' : ']';
    at = skip_space(at + 1);
    if (byte_at(at) == close) return at + 1;
    while ((at = skip_member(at)) != nullptr) {
      at = skip_space(at);
      if (byte_at(at) == close) return at + 1;
      if (byte_at(at) != ',') return fail(at, close == '}' ? "',' or '}'" : "',' or ']'");
      at = skip_space(at + 1);
    }
    return nullptr;
  }

  /// Notes what is wrong, and returns null.
  std::nullptr_t fail(const char* at, const char* expected);
  [[nodiscard]] const char* failure() const { return failure_; }
  /// What should have been at failure(), such as "a value".
  [[nodiscard]] const char* expected() const { return expected_; }

 private:
  [[nodiscard]] char byte_at(const char* at) const { return at < end_ ? *at : '\0'; }
  const char* skip_string(const char* at);
  const char* skip_number(const char* at);
  const char* skip_word(const char* at);

  JsonIndex index_;
  const char* end_;
  JsonSyntax syntax_;
  const char* failure_ = nullptr;
  const char* expected_ = "";
};

// These take text that a JsonScanner has checked.

using JsonMemberVisitor = absl::FunctionRef<void(std::string_view, std::string_view)>;

/// Calls `visit(key, value)` for each member of an object or array. A key is in quotes, or empty in an array.
void for_each_json_member(const JsonIndex& index, std::string_view container, JsonMemberVisitor visit);
void for_each_json_member(std::string_view container, JsonMemberVisitor visit);

/// The value of a string in quotes. Half of a surrogate pair becomes '?', as in Java.
void append_json_string_value(std::string_view quoted, std::string& out);
std::string json_string_value(std::string_view quoted);

/// Without the white space between its tokens.
std::string compact_json(std::string_view value);

}  // namespace jaldi
