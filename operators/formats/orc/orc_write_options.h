#pragma once

#include <set>

#include "operators/formats/format.h"
#include "operators/formats/orc/orc_column_writer.h"

namespace jaldi {

/// What a table's properties ask of its files.
struct OrcWriteOptions {
  /// Throws kInvalid or kUnsupported, naming the property.
  explicit OrcWriteOptions(const FormatProperties& table_properties);

  /// For a column of a primitive type, at a path such as "column.field".
  [[nodiscard]] OrcBloomShape bloom_shape(const Type& type, const std::string& path) const;

  orc_spec::Compression compression = orc_spec::Compression::kNone;
  std::size_t chunk_bytes = 0;
  std::size_t stripe_bytes = 0;
  /// 0 for no index.
  std::size_t index_stride = 0;
  std::set<std::string> bloom_columns;
  double false_positives = 0;
};

}  // namespace jaldi
