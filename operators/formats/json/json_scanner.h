#pragma once

#include <absl/functional/function_ref.h>

#include <string>
#include <string_view>

// JSON is checked and cut into the texts of its values where it lies. Unlike a parser that builds a tree,
// this keeps every digit of a number, takes bytes that are not UTF-8, and costs little for values that nobody
// reads.

namespace jaldi {

inline constexpr int kMaxJsonDepth = 200;

constexpr bool is_json_space(char byte) {
  return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

/// Checks the JSON in a text that lies in a Buffer, and that a control character follows sooner or later.
/// Each skip returns the end of what it skipped, or null if that is not JSON.
class JsonScanner {
 public:
  /// With `allows_nan`, NaN and Infinity are numbers, as Python writes them.
  JsonScanner(const char* end, bool allows_nan) : end_(end), allows_nan_(allows_nan) {}

  [[nodiscard]] const char* end() const { return end_; }
  [[nodiscard]] const char* skip_space(const char* at) const {
    while (at < end_ && is_json_space(*at)) ++at;
    return at;
  }
  const char* skip_value(const char* at, int depth = 0);
  /// Skips the key at `at`, its colon and the space around that.
  const char* skip_key(const char* at, std::string_view& key);

  /// Notes what is wrong, and returns null.
  const char* fail(const char* at, const char* expected);
  [[nodiscard]] const char* failure() const { return failure_; }
  /// Such as "it is not JSON: expected ':' at 'x'".
  [[nodiscard]] std::string describe_failure() const;

 private:
  const char* skip_string(const char* at);
  const char* skip_number(const char* at);
  const char* skip_word(const char* at);
  const char* skip_members(const char* at, int depth);

  const char* end_;
  bool allows_nan_;
  const char* failure_ = nullptr;
  const char* expected_ = "";
};

// These take text that a JsonScanner has checked.

/// Calls `visit(key, value)` for each member of an object or array. A key is in quotes, or empty in an array.
void for_each_json_member(std::string_view container,
                          absl::FunctionRef<void(std::string_view, std::string_view)> visit);

/// The value of a string in quotes. Half of a surrogate pair becomes '?', as in Java.
std::string json_string_value(std::string_view quoted);

/// Without the white space between its tokens.
std::string compact_json(std::string_view value);

}  // namespace jaldi
