#include "operators/functions/text/text_splitter.h"

#include <hwy/highway.h>

#include <bit>
#include <utility>

namespace jaldi {
namespace {

constexpr std::size_t kChunk = 64;

/// The one text that the pattern matches; empty if that is not plain to see.
std::string literal_of(std::string_view pattern) {
  constexpr std::string_view kSpecial = "\\.$|()[]{}^?*+";
  std::string literal;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const bool is_escaped = pattern[at] == '\\' && at + 1 < pattern.size();
    const char byte = pattern[is_escaped ? ++at : at];
    const bool is_tab = is_escaped && byte == 't';
    if (!is_tab && is_escaped != (kSpecial.find(byte) != std::string_view::npos)) return {};
    literal += is_tab ? '\t' : byte;
  }
  return literal;
}

/// A bit for each of 64 bytes that equals `wanted`. The baseline's vectors are enough, so there is no
/// dispatch.
std::uint64_t places_of(char wanted, const char* chunk) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::FixedTag<std::uint8_t, 16> bytes;
  const auto pattern = hn::Set(bytes, static_cast<std::uint8_t>(wanted));
  std::uint64_t bits = 0;
  HWY_UNROLL(4)
  for (std::size_t at = 0; at < kChunk; at += 16) {
    const auto loaded = hn::LoadU(bytes, reinterpret_cast<const std::uint8_t*>(chunk + at));
    bits |= hn::BitsFromMask(bytes, hn::Eq(loaded, pattern)) << at;
  }
  return bits;
}

}  // namespace

TextSplitter::TextSplitter(std::string_view pattern) : literal_(literal_of(pattern)) {
  if (literal_.empty()) regex_.emplace(pattern);
}

void TextSplitter::split(std::string_view text, Pieces& pieces) {
  if (regex_) return split_at_matches(text, pieces);
  return literal_.size() == 1 ? split_at_byte(text, pieces) : split_at_literal(text, pieces);
}

std::optional<std::string_view> TextSplitter::first_separator(std::string_view text) {
  if (!regex_) {
    const std::size_t at = literal_.size() == 1 ? text.find(literal_[0]) : text.find(literal_);
    return at == std::string_view::npos ? std::nullopt : std::optional(text.substr(at, literal_.size()));
  }
  const bool found = regex_->find(text) && (regex_->match().end() != text.begin() || regex_->find_next());
  return found ? std::optional(regex_->match()) : std::nullopt;
}

void TextSplitter::split_at_byte(std::string_view text, Pieces& pieces) const {
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); at += kChunk) {
    std::uint64_t ends = places_of(literal_[0], text.data() + at);
    if (const std::size_t rest = text.size() - at; rest < kChunk) {
      const std::uint64_t end_of_text = std::uint64_t{1} << rest;
      ends = (ends & (end_of_text - 1)) | end_of_text;
    }
    StringRef* next = pieces.room(kChunk);
    for (; ends != 0; ends &= ends - 1) {
      const std::size_t end = at + std::countr_zero(ends);
      *next++ = StringRef::from_padded(text.data() + start, end - start);
      start = end + 1;
    }
    pieces.keep_until(next);
  }
}

void TextSplitter::split_at_literal(std::string_view text, Pieces& pieces) const {
  for (std::size_t end = 0; (end = text.find(literal_)) != std::string_view::npos;) {
    pieces.add(text.substr(0, end));
    text.remove_prefix(end + literal_.size());
  }
  pieces.add(text);
}

void TextSplitter::split_at_matches(std::string_view text, Pieces& pieces) {
  const char* start = text.begin();
  for (bool found = regex_->find(text); found; found = regex_->find_next()) {
    const std::string_view match = regex_->match();
    // As in Java, an empty match at the very start makes no empty piece.
    if (match.end() != text.begin()) pieces.add({std::exchange(start, match.end()), match.begin()});
  }
  pieces.add({start, text.end()});
}

}  // namespace jaldi
