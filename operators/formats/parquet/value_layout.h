#pragma once

#include <optional>
#include <string_view>

#include "operators/formats/parquet/metadata.h"
#include "runtime/columns/column.h"

namespace jaldi {

/// How the values of a leaf are stored, and what they mean.
struct ValueLayout {
  PhysicalType physical = PhysicalType::kInt32;
  /// The bytes of one value, unless it is a BOOLEAN or BYTE_ARRAY.
  std::size_t width = 0;
  Type type;
  bool is_unsigned = false;
  /// The nanoseconds in one unit of an INT64 timestamp.
  std::int64_t unit = 1;
  bool is_optional = false;
};

/// Makes a flat column of `layout.type` from physical values, in place if they have the right form already.
/// A BOOLEAN comes as 32 bits, and a BYTE_ARRAY as a StringRef into `page`. Throws Damage.
Column to_column(const ValueLayout& layout, Buffer values, std::size_t count, const Buffer& page);

/// A bound in a column's statistics; NULL if it is not a value of the column.
Value decode_bound(const ValueLayout& layout, std::string_view bytes);

}  // namespace jaldi
