#pragma once

#include "operators/formats/orc/proto_builder.h"
#include "operators/formats/value_bounds.h"

namespace jaldi {

/// What is known of some rows of a column that is being written. Dates and times are as the file has them.
struct OrcTally {
  std::uint64_t values = 0;
  bool has_null = false;
  ValueBounds bounds;
  /// Of floating-point values. Readers tell by it whether there is a NaN.
  double sum = 0;
  /// The bytes of strings, or the booleans that are true.
  std::uint64_t total = 0;

  void include(const OrcTally& other);
  /// As a ColumnStatistics.
  [[nodiscard]] ProtoBuilder message(const Type& type) const;
};

}  // namespace jaldi
