#pragma once

#include <string>
#include <vector>

#include "operators/formats/byte_buffer.h"
#include "operators/formats/parquet/metadata.h"
#include "runtime/types/type.h"

namespace jaldi {

/// A primitive column of a file that is being written.
struct WrittenLeaf {
  std::vector<std::string> path;
  Type type;
  PhysicalType physical = PhysicalType::kInt32;
  /// The bytes of one value, unless it is a BOOLEAN or BYTE_ARRAY.
  std::size_t width = 0;
  /// Set for a timestamp that is written as an INT64. Its `type` is then BIGINT.
  std::int64_t nanos_per_unit = 0;
  std::int16_t max_definition = 0;
  std::int16_t max_repetition = 0;
};

/// A table's columns with the physical types that Hive gives them, nested as shred() takes them apart.
struct WrittenSchema {
  /// Throws kUnsupported for a type that Parquet cannot hold. With a `timestamp_unit` in nanoseconds,
  /// timestamps are INT64.
  WrittenSchema(const Schema& columns, std::int64_t timestamp_unit);

  std::vector<WrittenLeaf> leaves;
  /// The footer's SchemaElements, and their number.
  ByteBuffer elements;
  std::size_t element_count = 0;
};

}  // namespace jaldi
