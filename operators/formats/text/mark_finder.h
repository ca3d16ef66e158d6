#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace jaldi {

struct MarkBytes {
  char delimiter = '\n';
  std::optional<char> escape;
  std::optional<char> quote;
};

/// Marks are the places where fields end: every CR and LF, and every delimiter that is not escaped, unless
/// an odd number of quotes that are not escaped comes before it.
struct FoundMarks {
  std::size_t marks = 0;
  std::size_t breaks = 0;
  /// The next three are only found out if there is a quote byte.
  bool has_quoted_breaks = false;
  /// Quotes that are neither around a field nor doubled within such a one.
  bool has_stray_quotes = false;
  /// Escape bytes or doubled quotes.
  bool has_escapes = false;
};

/// Writes the offset of each mark to `marks`, and for each CR and LF the index of its mark to `breaks`.
/// `text` starts a line and is padded as a Buffer is; so are both outputs, which have room for a value for
/// each byte.
FoundMarks find_marks(std::string_view text, MarkBytes bytes, std::uint32_t* marks, std::uint32_t* breaks);

}  // namespace jaldi
