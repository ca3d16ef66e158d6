#include "operators/functions/json/json_document.h"

#include <cmath>
#include <unordered_map>
#include <vector>

#include "operators/expression/text_parsing.h"
#include "operators/expression/text_printing.h"
#include "operators/functions/json/json_scanner.h"

namespace jaldi {
namespace {

using Text = std::string_view;

/// Keeps no stack: while an object or array is open, its `end` is the number of the one around it.
class JsonTokenizer {
 public:
  JsonTokenizer(Text text, JsonScanner& scanner, JsonToken* tokens)
      : scanner_(scanner),
        index_(scanner.index()),
        text_(text.data()),
        at_(text_),
        end_(text.end()),
        tokens_(tokens) {}

  /// How many tokens it wrote; 0 for malformed text.
  [[gnu::always_inline]] std::uint32_t scan() {
    for (;;) {
      const char first = peek();
      if (first == '{' || first == '[') {
        tokens_[count_] = {offset(), open_};
        open(count_++);
        ++at_;
        if (peek() != closing_) {
          if (first == '{' && !read_key()) return 0;
          continue;
        }
      } else if (!read_scalar()) {
        return 0;
      }
      for (; open_ != kNone && peek() == closing_; ++at_) open(std::exchange(tokens_[open_].end, count_));
      if (open_ == kNone) return count_;
      if (!skip(',') || (closing_ == '}' && !read_key())) return 0;
    }
  }

 private:
  static constexpr std::uint32_t kNone = ~0U;

  [[nodiscard]] std::uint32_t offset() const { return static_cast<std::uint32_t>(at_ - text_); }
  /// In ASCII, both closing brackets come two after their opening ones.
  void open(std::uint32_t token) {
    open_ = token;
    if (token != kNone) closing_ = static_cast<char>(text_[tokens_[token].begin] + 2);
  }

  /// After white space; 0 at the end.
  [[gnu::always_inline]] char peek() {
    if (*at_ <= ' ') [[unlikely]]
      at_ = scanner_.skip_space(at_);
    return at_ < end_ ? *at_ : '\0';
  }
  [[gnu::always_inline]] bool skip(char wanted) { return peek() == wanted && ++at_; }
  [[gnu::always_inline]] bool read_key() {
    if (peek() != '"') return false;
    const char* quote = index_.find_string_special(at_ + 1);
    if (quote + 1 >= end_ || std::memcmp(quote, "\":", 2) != 0) [[unlikely]]
      return read_scalar() && skip(':');
    const std::uint32_t begin = offset();
    at_ = quote + 2;
    tokens_[count_++] = {begin, offset() - 1};
    return true;
  }

  [[gnu::always_inline]] bool read_scalar() {
    const std::uint32_t begin = offset();
    std::uint32_t escaped = 0;
    const char* after = index_.skip_plain_token(at_);
    if (after == nullptr || after > end_) [[unlikely]] {
      if (*at_ == '"') escaped = JsonToken::kEscaped;
      after = scanner_.skip_other_value(at_);
      if (after == nullptr) return false;
    }
    at_ = after;
    tokens_[count_++] = {begin, offset() | escaped};
    return true;
  }

  JsonScanner& scanner_;
  const JsonIndex index_;
  const char* text_;
  const char* at_;
  const char* end_;
  JsonToken* tokens_;
  std::uint32_t count_ = 0;
  std::uint32_t open_ = kNone;
  char closing_ = 0;
};

void append_quoted(Text text, std::string& out) {
  out += '"';
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= ' ') {
      if (c == '"' || c == '\\') out += '\\';
      out += c;
    } else if (const std::size_t control = kJsonControls.find(c); control != Text::npos) {
      out += {'\\', kJsonControlLetters[control]};
    } else {
      out += {'\\', 'u', '0', '0', static_cast<char>('0' + c / 16), "0123456789ABCDEF"[c % 16]};
    }
  }
  out += '"';
}

}  // namespace

std::uint32_t read_json_tokens(Text text, const JsonIndex& index, JsonToken* room) {
  JsonScanner scanner(index, text.end(), JsonSyntax::kLooseStrings);
  return JsonTokenizer(text, scanner, room).scan();
}

Text JsonDocument::written(Node node) const {
  return {text_ + tokens_[node].begin, text_ + (tokens_[node].end & ~JsonToken::kEscaped)};
}

bool JsonDocument::spells(Node node, Text text) const {
  std::string buffer;
  return text_of(node, buffer) == text;
}

std::uint32_t JsonDocument::end_if_canonical(Node node, int depth) const {
  constexpr int kMostDepth = 16, kMostKeys = 32;
  if (!is_object(node) && !is_array(node)) {
    const Text text = written(node);
    const bool is_canonical = text[0] == '"' || text[0] > '9'
                                  ? !(tokens_[node].end & JsonToken::kEscaped)
                                  : std::all_of(text.begin() + 1, text.end(), is_digit) && text != "-0";
    return is_canonical ? tokens_[node].end : 0;
  }
  if (depth == kMostDepth) return 0;
  std::uint32_t end = tokens_[node].begin;
  int members = 0;
  for (Node at = node + 1; at < after(node); at = after(at), ++members) {
    if (tokens_[at].begin != end + 1 || (end = end_if_canonical(at, depth + 1)) == 0) return 0;
    if (!is_object(node) || members % 2 == 1) continue;
    if (members > 2 * kMostKeys) return 0;
    for (Node earlier = node + 1; earlier < at; earlier = after(earlier + 1)) {
      if (written(earlier) == written(at)) return 0;
    }
  }
  end += members == 0;
  return text_[end] == '}' || text_[end] == ']' ? end + 1 : 0;
}

Text JsonDocument::text_of(Node node, std::string& buffer) const {
  if (is_object(node) || is_array(node)) {
    if (const std::uint32_t end = end_if_canonical(node, 0))
      return {text_ + tokens_[node].begin, text_ + end};
    return append_json(node, buffer), buffer;
  }
  const Text text = written(node);
  if (text[0] == '"') {
    if (!(tokens_[node].end & JsonToken::kEscaped)) return text.substr(1, text.size() - 2);
    return append_json_string_value(text, buffer), buffer;
  }
  if (text[0] > '9' || std::all_of(text.begin() + 1, text.end(), is_digit))
    return text == "-0" ? text.substr(1) : text;
  return append_double(*parse_double(text), buffer), buffer;
}

void JsonDocument::append_json(Node node, std::string& out, int depth) const {
  if (depth > kMaxDepth) throw Error(ErrorCode::kLimit, "a JSON value is nested more than 1,000 deep");
  if (is_object(node)) return append_object(node, out, depth);
  if (is_array(node)) {
    out += '[';
    for (Node at = node + 1; at < after(node); at = after(at)) {
      if (at > node + 1) out += ',';
      append_json(at, out, depth + 1);
    }
    return void(out += ']');
  }
  std::string buffer;
  const Text text = text_of(node, buffer);
  first_byte(node) == '"' || text.ends_with("Infinity") ? append_quoted(text, out) : void(out += text);
}

/// A repeated key keeps its first place and takes its last value.
void JsonDocument::append_object(Node object, std::string& out, int depth) const {
  constexpr std::size_t kMostSearched = 16;
  std::vector<std::pair<std::string, Node>> members;
  std::unordered_map<std::string, std::size_t> later_places;
  for (Node at = object + 1; at < after(object); at = after(at + 1)) {
    std::string buffer;
    const Text key = text_of(at, buffer);
    std::size_t place = 0;
    while (place < std::min(members.size(), kMostSearched) && members[place].first != key) ++place;
    if (place == kMostSearched)
      place = later_places.try_emplace(std::string(key), members.size()).first->second;
    if (place == members.size()) members.emplace_back(key, 0);
    members[place].second = at + 1;
  }
  out += '{';
  for (const auto& member : members) {
    if (&member != members.data()) out += ',';
    append_quoted(member.first, out);
    out += ':';
    append_json(member.second, out, depth + 1);
  }
  out += '}';
}

}  // namespace jaldi
