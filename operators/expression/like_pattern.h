#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "operators/expression/simd_kernels.h"

namespace jaldi {

/// A pattern of LIKE. As in Hive, a backslash escapes only % and _, and is otherwise itself.
/// Matching never backtracks over a %, so it costs at most the text's size times the pattern's.
class LikePattern {
 public:
  explicit LikePattern(std::string_view pattern);

  /// Buffer::kPadding bytes can be read past `text`, as for any string in a column.
  [[nodiscard]] bool matches(std::string_view text) const;

  /// Writes the positions of the strings that match, which are a column's, and gives their count.
  std::size_t select(std::span<const StringRef> strings, RowId* out) const;

  /// What every match starts with.
  [[nodiscard]] const std::string& prefix() const { return segments_[0].pieces[0]; }

 private:
  /// What stands between two %s: literal pieces, with one _ between each two.
  struct Segment {
    std::vector<std::string> pieces{1};
    std::size_t characters = 0;
  };

  /// These give where the match ends, or npos.
  static std::size_t match_at(const Segment& segment, std::string_view text, std::size_t start);
  [[nodiscard]] std::size_t search(const Segment& segment, std::string_view text, std::size_t start) const;
  /// Where the match starts, or npos.
  static std::size_t match_at_end(const Segment& segment, std::string_view text);

  std::vector<Segment> segments_{1};
  /// No match has fewer bytes.
  std::size_t least_size_ = 0;
  simd::Finder find_ = simd::finder();
};

}  // namespace jaldi
