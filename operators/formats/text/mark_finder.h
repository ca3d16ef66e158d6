#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace jaldi {

/// Marks are the places where fields end: every CR and LF, and every delimiter that is not escaped.
struct MarkCounts {
  std::size_t marks = 0;
  std::size_t breaks = 0;
};

/// Writes the offset of each mark to `marks`, and for each CR and LF the index of its mark to `breaks`.
/// `text` starts a line and is padded as a Buffer is; so are both outputs, which have room for a value for
/// each byte.
MarkCounts find_marks(std::string_view text, char delimiter, std::optional<char> escape, std::uint32_t* marks,
                      std::uint32_t* breaks);

}  // namespace jaldi
