#pragma once

#include "operators/formats/format.h"
#include "operators/formats/text/field_scanner.h"
#include "operators/formats/text/text_input.h"

namespace jaldi {

/// How one CSV file is laid out, as the properties say or else its first lines show.
struct CsvLayout {
  CsvLayout(const TextInput& input, const FormatProperties& properties);

  /// A field without its quotes, and without the spaces that are no part of it. Escapes are left in.
  [[nodiscard]] std::string_view content_of(std::string_view field) const;
  /// The same with escapes undone.
  [[nodiscard]] std::string value_of(std::string_view field) const;

  LineSyntax syntax;
  /// Whether a space follows each delimiter.
  bool is_spaced = false;
  /// One for each field, in lower case and all different; "" where the header gives none, or there is none.
  std::vector<std::string> names;
  /// Its text; empty if there is none.
  std::string header;
  /// The lines before the first row: a title, the header and so on.
  std::uint64_t leading_lines = 0;
  /// Their size in UTF-8, with any byte order mark.
  std::uint64_t leading_bytes = 0;
};

/// What a column with no name is called.
inline std::string positional_name(std::size_t position) { return "_c" + std::to_string(position); }

}  // namespace jaldi
