#include "operators/functions/json/json_document.h"

#include <hwy/highway.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <unordered_map>
#include <vector>

#include "operators/expression/text_parsing.h"
#include "operators/expression/text_printing.h"
#include "operators/functions/text/unicode.h"

namespace jaldi {
namespace {

using Text = std::string_view;

/// The four hexadecimal digits that a text starts with.
[[gnu::noinline]] std::optional<char32_t> code_unit(Text text) {
  std::uint16_t unit = 0;
  const bool fits =
      text.size() >= 4 && std::from_chars(text.data(), text.data() + 4, unit, 16).ptr == text.data() + 4;
  return fits ? std::optional<char32_t>(unit) : std::nullopt;
}

/// A bit for each quote or backslash among 64 bytes.
[[gnu::noinline]] std::uint64_t string_stops(const char* chunk) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::FixedTag<std::uint8_t, 16> bytes;
  std::uint64_t bits = 0;
  HWY_UNROLL(4)
  for (std::size_t at = 0; at < 64; at += 16) {
    const auto part = hn::LoadU(bytes, reinterpret_cast<const std::uint8_t*>(chunk + at));
    bits |=
        hn::BitsFromMask(bytes, hn::Or(hn::Eq(part, hn::Set(bytes, '"')), hn::Eq(part, hn::Set(bytes, '\\'))))
        << at;
  }
  return bits;
}

/// Keeps no stack: while an object or array is open, its `end` is the number of the one around it.
/// It may look a few bytes into the padding, and finds out before its next token.
class JsonTokenizer {
 public:
  JsonTokenizer(Text text, JsonToken* tokens)
      : text_(text.data()), at_(text_), end_(text_ + text.size()), tokens_(tokens) {}

  /// How many tokens it wrote; 0 for malformed text.
  std::uint32_t scan() {
    for (;;) {
      const char first = peek();
      if (at_ >= end_) return 0;
      if (first == '{' || first == '[') {
        tokens_[count_] = {offset(), open_};
        open(count_++);
        ++at_;
        if (peek() != closing_) {
          if (first == '{' && !read_key()) return 0;
          continue;
        }
      } else if (!(first == '"' ? read_string() : read_plain_value())) {
        return 0;
      }
      for (; open_ != kNone && peek() == closing_ && at_ < end_; ++at_)
        open(std::exchange(tokens_[open_].end, count_));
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
  [[nodiscard]] char current() const { return at_ < end_ ? *at_ : '\0'; }

  /// After white space.
  char peek() {
    char c = *at_;
    while (c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') && at_ < end_) c = *++at_;
    return c;
  }
  bool skip(char wanted) { return peek() == wanted && ++at_; }
  bool read_key() { return peek() == '"' && read_string() && skip(':'); }

  /// The first quote or backslash from there on; one past the end does not count.
  const char* next_stop(const char* from) {
    for (; from < end_; from = chunk_end_) {
      if (from >= chunk_end_) {
        stops_ = string_stops(from);
        chunk_end_ = from + 64;
      }
      if (const std::uint64_t later = stops_ >> (64 - (chunk_end_ - from)))
        return from + std::countr_zero(later);
    }
    return end_;
  }

  bool read_string() {
    const std::uint32_t begin = offset();
    std::uint32_t escaped = 0;
    for (at_ = next_stop(at_ + 1); at_ < end_ && *at_ == '\\'; at_ = next_stop(at_ + 2)) {
      escaped = JsonToken::kEscaped;
      if (end_ - at_ < 2 || (at_[1] == 'u' && !code_unit({at_ + 2, end_}))) return false;
    }
    if (at_ >= end_) return false;
    ++at_;
    tokens_[count_++] = {begin, offset() | escaped};
    return true;
  }

  bool skip_digits() {
    const char* start = at_;
    while (is_digit(current())) ++at_;
    return at_ > start;
  }

  bool skip_number() {
    at_ += current() == '-';
    if (current() == '0') {
      ++at_;
    } else if (!skip_digits()) {
      return false;
    }
    if (current() == '.' && ++at_ && !skip_digits()) return false;
    if ((current() | 0x20) != 'e') return true;
    ++at_;
    at_ += current() == '+' || current() == '-';
    return skip_digits();
  }

  bool skip_word(Text word) { return Text(at_, end_).starts_with(word) && (at_ += word.size()); }

  bool read_plain_value() {
    const std::uint32_t begin = offset();
    if (!(*at_ <= '9' ? skip_number() : skip_word("true") || skip_word("false") || skip_word("null")))
      return false;
    tokens_[count_++] = {begin, offset()};
    return true;
  }

  const char* text_;
  const char* at_;
  const char* end_;
  JsonToken* tokens_;
  /// The string_stops of the 64 bytes before `chunk_end_`.
  const char* chunk_end_ = text_;
  std::uint64_t stops_ = 0;
  std::uint32_t count_ = 0;
  std::uint32_t open_ = kNone;
  char closing_ = 0;
};

constexpr Text kControls = "\b\f\n\r\t", kControlEscapes = "bfnrt";

/// Half of a surrogate pair becomes '?', as Java encodes it.
void append_unescaped(Text text, std::string& out) {
  for (std::size_t at = 0; (at = text.find('\\')) != Text::npos;) {
    const char escape = text[at + 1];
    out += text.substr(0, at);
    text.remove_prefix(at + 2);
    if (escape != 'u') {
      const std::size_t control = kControlEscapes.find(escape);
      out += control == Text::npos ? escape : kControls[control];
      continue;
    }
    char32_t code = *code_unit(text);
    text.remove_prefix(4);
    if (const auto low = text.starts_with("\\u") ? code_unit(text.substr(2)) : std::nullopt;
        low && is_high_surrogate(code) && is_low_surrogate(*low)) {
      code = combine_surrogates(code, *low);
      text.remove_prefix(6);
    }
    append_code_point(is_high_surrogate(code) || is_low_surrogate(code) ? '?' : code, out);
  }
  out += text;
}

void append_quoted(Text text, std::string& out) {
  out += '"';
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= ' ') {
      if (c == '"' || c == '\\') out += '\\';
      out += c;
    } else if (const std::size_t control = kControls.find(c); control != Text::npos) {
      out += {'\\', kControlEscapes[control]};
    } else {
      out += {'\\', 'u', '0', '0', static_cast<char>('0' + c / 16), "0123456789ABCDEF"[c % 16]};
    }
  }
  out += '"';
}

}  // namespace

[[gnu::flatten]] std::uint32_t read_json_tokens(Text text, JsonToken* room) {
  return JsonTokenizer(text, room).scan();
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
    const auto is_plain = [](char c) { return static_cast<unsigned char>(c) >= ' ' && c != '\\'; };
    const bool is_canonical = text[0] == '"' || text[0] > '9'
                                  ? std::ranges::all_of(text, is_plain)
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
    const Text inside = text.substr(1, text.size() - 2);
    if (!(tokens_[node].end & JsonToken::kEscaped)) return inside;
    return append_unescaped(inside, buffer), buffer;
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
