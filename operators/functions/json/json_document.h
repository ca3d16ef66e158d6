#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "operators/functions/json/json_index.h"
#include "runtime/memory/buffer.h"

// JSON as Hive's functions read it, which a strict parser cannot: a string may hold control characters and
// escape any character, an integer has any size, and whatever follows the first value is ignored.

namespace jaldi {

/// A key or a value. Those of an object or array follow it.
struct JsonToken {
  static constexpr std::uint32_t kEscaped = 1U << 31;

  /// Where it starts in the text.
  std::uint32_t begin;
  /// Where it ends, with kEscaped for a string that has a backslash or a control character. For an object or
  /// array, the number of the first token after its own.
  std::uint32_t end;
};

/// Writes the tokens of an indexed text, and gives their count; 0 if it is malformed.
/// There must be room for a token for each byte.
std::uint32_t read_json_tokens(std::string_view text, const JsonIndex& index, JsonToken* room);

/// A view of a text and its tokens, which are numbered from the root's 0.
class JsonDocument {
 public:
  using Node = std::uint32_t;
  /// Values are written or converted no deeper.
  static constexpr int kMaxDepth = 1'000;

  JsonDocument(const char* text, const JsonToken* tokens) : text_(text), tokens_(tokens) {}

  [[nodiscard]] bool is_object(Node node) const { return first_byte(node) == '{'; }
  [[nodiscard]] bool is_array(Node node) const { return first_byte(node) == '['; }
  [[nodiscard]] bool is_null(Node node) const { return first_byte(node) == 'n'; }
  /// The node after all that this one holds. An object holds keys and values in turn, from `node + 1`.
  [[nodiscard]] Node after(Node node) const {
    return (first_byte(node) | ('[' ^ '{')) == '{' ? tokens_[node].end : node + 1;
  }
  /// The last value of that key.
  [[nodiscard]] std::optional<Node> member(Node object, std::string_view key) const {
    Node found = 0;
    for (Node at = object + 1, end = tokens_[object].end; at < end; at = after(at + 1)) {
      const JsonToken token = tokens_[at];
      const bool is_same = token.end & JsonToken::kEscaped
                               ? spells(at, key)
                               : token.end - token.begin - 2 == key.size() && has_letters(token, key);
      if (is_same) found = at + 1;
    }
    return found != 0 ? std::optional(found) : std::nullopt;
  }

  /// A string without its quotes and escapes, and anything else as JSON. It lies in the text, or else in
  /// `buffer`, which is empty at first.
  std::string_view text_of(Node node, std::string& buffer) const;
  /// Without white space, and with numbers and escapes as Java writes them.
  void append_json(Node node, std::string& out, int depth = 0) const;

 private:
  [[nodiscard]] char first_byte(Node node) const { return text_[tokens_[node].begin]; }
  /// Keys are too short to repay a call of memcmp.
  [[nodiscard]] bool has_letters(JsonToken token, std::string_view key) const {
    const char* letters = text_ + token.begin + 1;
    return std::ranges::all_of(key, [&](char letter) { return letter == *letters++; });
  }
  [[nodiscard]] std::string_view written(Node node) const;
  [[nodiscard]] bool spells(Node node, std::string_view text) const;
  /// Where it ends, if it is written as append_json would write it; otherwise 0.
  [[nodiscard]] std::uint32_t end_if_canonical(Node node, int depth) const;
  void append_object(Node object, std::string& out, int depth) const;

  const char* text_;
  const JsonToken* tokens_;
};

}  // namespace jaldi
