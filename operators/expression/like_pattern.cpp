#include "operators/expression/like_pattern.h"

#include "operators/expression/selection.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

/// Keeps the strings, none shorter than `affix`, that agree with up to 8 bytes of it at their start or end.
std::size_t keep_possible_affixes(const StringRef* strings, std::string_view affix, bool at_end,
                                  Selection rows, RowId* out) {
  const std::size_t size = std::min(affix.size(), sizeof(std::uint64_t));
  if (size == 0) return rows.size;
  std::uint64_t wanted = 0;
  std::memcpy(&wanted, affix.data(), size);
  const std::uint64_t mask = ~0ULL >> (64 - 8 * size);
  return select_where(rows, out, [=](RowId row) {
    std::uint64_t word = 0;
    std::memcpy(&word, strings[row].data() + (at_end ? strings[row].size() - affix.size() : 0), sizeof word);
    return (word & mask) == wanted;
  });
}

}  // namespace

LikePattern::LikePattern(std::string_view pattern) {
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    Segment& segment = segments_.back();
    if (pattern[i] == '%') {
      if (segments_.size() == 1 || segment.pieces.size() > 1 || !segment.pieces[0].empty())
        segments_.emplace_back();
      continue;
    }
    ++least_size_;
    segment.characters += starts_character(pattern[i]);
    if (pattern[i] == '_') {
      segment.pieces.emplace_back();
      continue;
    }
    if (pattern.substr(i, 2) == "\\%" || pattern.substr(i, 2) == "\\_") ++i;
    segment.pieces.back() += pattern[i];
  }
}

std::size_t LikePattern::match_at(const Segment& segment, std::string_view text, std::size_t start) {
  for (const std::string& piece : segment.pieces) {
    if (&piece != segment.pieces.data()) {
      if (start == text.size()) return kNone;
      start = next_character(text, start);
    }
    if (!text.substr(start).starts_with(piece)) return kNone;
    start += piece.size();
  }
  return start;
}

std::size_t LikePattern::search(const Segment& segment, std::string_view text, std::size_t start) const {
  const std::string& lead = segment.pieces[0];
  for (; start < text.size(); start = next_character(text, start)) {
    const std::size_t skipped = lead.empty() ? 0 : find_(text.substr(start), lead);
    if (skipped == kNone) break;
    start += skipped;
    const std::size_t end = segment.pieces.size() == 1 ? start + lead.size() : match_at(segment, text, start);
    if (end != kNone) return end;
  }
  return kNone;
}

std::size_t LikePattern::match_at_end(const Segment& segment, std::string_view text) {
  if (segment.pieces.size() == 1)
    return text.ends_with(segment.pieces[0]) ? text.size() - segment.pieces[0].size() : kNone;
  std::size_t start = text.size();
  for (std::size_t missing = segment.characters; missing > 0 && start > 0;)
    missing -= starts_character(text[--start]);
  return match_at(segment, text, start) == text.size() ? start : kNone;
}

bool LikePattern::matches(std::string_view text) const {
  if (segments_.size() == 1) return match_at(segments_[0], text, 0) == text.size();
  std::size_t matched =
      segments_[0].characters == 0 && prefix().empty() ? 0 : match_at(segments_[0], text, 0);
  for (std::size_t i = 1; matched != kNone && i + 1 < segments_.size(); ++i)
    matched = search(segments_[i], text, matched);
  return matched != kNone && match_at_end(segments_.back(), text.substr(matched)) != kNone;
}

// Matching one string mispredicts several branches, so passes without any first rule out most strings.
std::size_t LikePattern::select(std::span<const StringRef> strings, RowId* out) const {
  const StringRef* texts = strings.data();
  std::size_t count =
      select_where(Selection::all(strings.size()), out,
                   [texts, least = least_size_](RowId row) { return texts[row].size() >= least; });
  count = keep_possible_affixes(texts, prefix(), false, {out, count}, out);
  count = keep_possible_affixes(texts, segments_.back().pieces.back(), true, {out, count}, out);
  for (std::size_t i = 1; i + 1 < segments_.size(); ++i) {
    const std::string& lead = segments_[i].pieces[0];
    if (!lead.empty()) count = simd::keep_possible_containers(texts, lead, out, count);
  }
  return select_where({out, count}, out, [&](RowId row) { return matches(texts[row].view()); });
}

}  // namespace jaldi
