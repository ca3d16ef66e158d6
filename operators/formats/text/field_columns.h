#pragma once

#include "operators/formats/column_parts.h"
#include "operators/formats/text/string_fields.h"
#include "runtime/columns/string_arena.h"

// Turns fields of a block of text into the values of a column, for all text formats.

namespace jaldi {

/// Empty for a missing field.
inline std::string_view text_in(const char* block, TextRange field) {
  return {block + field.begin, field.size == TextRange::kMissing ? 0 : field.size};
}
inline std::string_view text_in(const Buffer& block, TextRange field) {
  return text_in(block.data<char>(), field);
}

template <typename T>
void set_row(FlatParts& parts, std::size_t rows, std::size_t row, const std::optional<T>& value) {
  parts.values.data<T>()[row] = value.value_or(T());
  if (!value && !parts.validity) parts.validity = make_bitmap(rows, true);
  if (parts.validity) (value ? set_bit : clear_bit)(parts.validity.data<std::uint64_t>(), row);
}

/// `parse(text)` returns an optional, which is empty for NULL. A missing field is NULL.
template <typename T, typename Parse>
FlatParts convert_fields(const Buffer& block, const TextRanges fields, Parse parse) {
  FlatParts parts{.values = Buffer::of<T>(fields.size())};
  for (std::size_t row = 0; row < fields.size(); ++row) {
    const bool is_missing = fields[row].size == TextRange::kMissing;
    set_row<T>(parts, fields.size(), row, is_missing ? std::nullopt : parse(text_in(block, fields[row])));
  }
  return parts;
}

/// A column of a type that is stored as strings. Fields are taken as `spelling` says, but those for which
/// `is_plain(text)` is false go to `parse(text, arena)`, which returns an optional StringRef.
template <typename IsPlain, typename Parse>
Column convert_strings(const Buffer& block, const TextRanges fields, const Type& type,
                       const StringSpelling& spelling, bool are_all_plain, const IsPlain is_plain,
                       Parse parse) {
  FlatParts parts = refer_to_fields(block, fields, spelling);
  StringArena arena;
  const char* const start = block.data<char>();
  for (std::size_t row = 0; row < fields.size() && !are_all_plain; ++row) {
    const std::string_view text(start + fields[row].begin, fields[row].size);
    if (text.size() != TextRange::kMissing && !is_plain(text)) [[unlikely]]
      set_row<StringRef>(parts, fields.size(), row, parse(text, arena));
  }
  parts.string_data.insert(parts.string_data.end(), arena.blocks().begin(), arena.blocks().end());
  return Column::flat(type, fields.size(), std::move(parts));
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
