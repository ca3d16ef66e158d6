#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/memory/buffer.h"

namespace jaldi {

struct MarkBytes {
  char delimiter = '\n';
  std::optional<char> escape;
  std::optional<char> quote;
};

/// A run of marks: the one before the line's first byte, then one for the end of each field.
struct MarkedLine {
  std::uint32_t first_mark = 0;
  std::uint32_t fields = 0;
};

/// Only found out if there is a quote byte.
struct QuoteFindings {
  bool has_quoted_breaks = false;
  /// Quotes that are neither around a field nor doubled within such a one.
  bool has_stray_quotes = false;
  /// Escape bytes or doubled quotes.
  bool has_escapes = false;
};

/// The places where a text's fields end, and the lines that they make.
class TextMarks {
 public:
  /// Marks every CR and LF, and every delimiter that is not escaped, unless an odd number of quotes that are
  /// not escaped comes before it. `text` starts a line and is padded as a Buffer is.
  QuoteFindings find(std::string_view text, MarkBytes bytes);
  /// Makes room for that many marks after the first, which is just before byte 0, and drops the lines.
  void start(std::size_t most_marks);

  std::uint32_t* offsets = nullptr;
  std::vector<MarkedLine> lines;

 private:
  Scratch<std::uint32_t> offset_room_;
  Scratch<char> kind_room_;
  Scratch<std::uint32_t> break_room_;
};

}  // namespace jaldi
