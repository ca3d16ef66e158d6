#pragma once

#include "operators/formats/inference/loose_parser.h"
#include "operators/formats/text/timestamp_formats.h"

namespace jaldi {

enum class JsonDialect : std::uint8_t {
  kHive,    ///< Hive's JsonSerDe, and HCatalog's, which wraps it.
  kOpenx,   ///< org.openx.data.jsonserde.JsonSerDe
  kByPath,  ///< Nothing is coerced: a value fits its column or is an error.
};

/// How JSON becomes rows: a dialect and its properties.
struct JsonRules {
  JsonRules(JsonDialect json_dialect, const FormatProperties& properties);

  /// The key that holds a column or a struct's field.
  [[nodiscard]] const std::string& key_of(const std::string& name) const;

  JsonDialect dialect;
  /// A line that is not JSON is a row of NULLs, and a value that does not fit is NULL.
  bool ignores_malformed;
  bool takes_empty_lines;
  bool rejects_unknown_keys;
  bool ignores_case;
  bool has_dots_in_keys;
  bool binary_as_base64;
  /// Keys by column name, where they differ.
  std::map<std::string, std::string> mappings;
  TimestampFormats timestamps;
  Conventions conventions;
};

}  // namespace jaldi
