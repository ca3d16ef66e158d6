#pragma once

#include "operators/formats/column_parts.h"
#include "operators/formats/text/text_blocks.h"
#include "runtime/columns/string_arena.h"

// Turns fields of a block of text into the values of a column, for all text formats.

namespace jaldi {

/// `quick(text, size, out)` converts the usual fields and returns whether it did. `parse(text)` gets the
/// others and returns an optional, which is empty for NULL. A missing field is NULL.
template <typename T, typename Quick, typename Parse>
FlatParts convert_fields(const Buffer& block, const TextRanges fields, const Quick quick, Parse parse) {
  FlatParts parts{.values = Buffer::of<T>(fields.size())};
  // Locals, so that they stay in registers while values are stored.
  const char* const start = block.data<char>();
  T* const values = parts.values.data<T>();
  for (std::size_t row = 0; row < fields.size(); ++row) {
    const char* text = start + fields[row].begin;
    const std::uint32_t size = fields[row].size;
    if (size != TextRange::kMissing) [[likely]] {
      if (quick(text, size, values[row])) [[likely]]
        continue;
      if (const auto value = parse(std::string_view(text, size))) {
        values[row] = static_cast<T>(*value);
        continue;
      }
    }
    values[row] = T();
    if (!parts.validity) parts.validity = make_bitmap(fields.size(), true);
    clear_bit(parts.validity.data<std::uint64_t>(), row);
  }
  return parts;
}

inline constexpr auto kNeverQuick = [](const char*, std::uint32_t, auto&) { return false; };

/// A column of StringRefs that point into `block` or `arena`.
inline Column string_column(const Type& type, std::size_t rows, FlatParts parts, const Buffer& block,
                            const StringArena& arena) {
  parts.string_data = arena.blocks();
  parts.string_data.push_back(block);
  return Column::flat(type, rows, std::move(parts));
}

inline TextRange range_in(const Buffer& block, std::string_view text) {
  return {static_cast<std::uint32_t>(text.data() - block.data<char>()),
          static_cast<std::uint32_t>(text.size())};
}

/// Keeps one entry of each key, in the place of its first, and none whose key is NULL. Changes `maps` to fit,
/// and returns the entries kept.
std::vector<RowId> drop_repeated_keys(const Column& keys, std::span<ListRange> maps, bool last_wins);

/// Nothing if the text is not Base64.
std::optional<std::string> decode_base64(std::string_view text);

}  // namespace jaldi
