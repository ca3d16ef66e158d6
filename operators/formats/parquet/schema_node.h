#pragma once

#include <optional>
#include <vector>

#include "operators/formats/parquet/thrift_reader.h"
#include "operators/formats/parquet/value_layout.h"

namespace jaldi {

/// What a node's logical type says, or else its older converted type.
struct Annotation {
  enum class Kind {
    kNone,
    kText,
    kMap,
    kList,
    kDecimal,
    kDate,
    kTime,
    kTimestamp,
    kInteger,
    kAlwaysNull,
    kHalfFloat,
    kUnordered,  ///< Any other, whose bounds are not those of its bytes.
  };

  Kind kind = Kind::kNone;
  /// A decimal's digits, or an integer's bits.
  std::int64_t precision = 0;
  std::int64_t scale = 0;
  bool is_signed = true;
  std::int64_t nanos_per_unit = 1;
  bool is_utc = true;
};

/// A node of a footer's schema, as it was written. It borrows from the Footer.
struct SchemaNode {
  enum class Repetition { kRequired, kOptional, kRepeated };

  std::string_view name;
  Repetition repetition = Repetition::kRequired;
  Annotation annotation;
  /// Nothing for a group.
  std::optional<PhysicalType> physical;
  std::size_t fixed_length = 0;
  /// Its place, or that of the first leaf under it, among a row group's chunks.
  std::size_t first_leaf = 0;
  std::vector<SchemaNode> children;
};

/// The root of the list of schema elements that comes next. It is less than 256 nodes deep. Throws Damage.
SchemaNode read_schema(ThriftReader& reader);

/// Throws kUnsupported, with the reason, if Hive has no type for the leaf's values.
ValueLayout layout_of(const SchemaNode& leaf);

}  // namespace jaldi
