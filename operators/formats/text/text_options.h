#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "operators/formats/text/timestamp_formats.h"

namespace jaldi {

/// LazySimpleSerDe's properties.
struct TextOptions {
  /// With `long_delimiter`, as for MultiDelimitSerDe, all of field.delim counts and not just one byte. Throws
  /// kUnsupported for a schema that nests too deep.
  TextOptions(const FormatProperties& properties, const Schema& schema, bool long_delimiter);

  /// Between a row's fields.
  std::string delimiter;
  /// One for each level of nesting; the first stands for `delimiter`.
  std::string separators;
  std::optional<char> escape;
  std::string null_text;
  bool escape_line_breaks = false;
  bool last_column_takes_rest = false;
  bool extended_booleans = false;
  bool binary_as_base64 = true;
  TimestampFormats timestamps;
};

}  // namespace jaldi
