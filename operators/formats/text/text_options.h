#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "operators/formats/format.h"

namespace jaldi {

/// LazySimpleSerDe's properties.
struct TextOptions {
  /// Throws kUnsupported for a property that is not honoured, or a schema that nests too deep.
  TextOptions(const FormatProperties& properties, const Schema& schema);

  /// One for each level of nesting; the first is between a row's fields.
  std::string separators;
  std::optional<char> escape;
  std::string null_text;
  bool escape_line_breaks = false;
  bool last_column_takes_rest = false;
  bool extended_booleans = false;
  bool binary_as_base64 = true;
  std::uint64_t header_lines = 0;
  std::uint64_t footer_lines = 0;
};

}  // namespace jaldi
