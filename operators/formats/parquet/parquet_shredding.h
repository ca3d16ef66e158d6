#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/columns/batch.h"

namespace jaldi {

/// One primitive column as Parquet stores it: two levels for each entry, and the values that are present.
struct ShreddedLeaf {
  /// Both may be empty if each row is one value that is present.
  std::span<const std::int16_t> definitions;
  std::span<const std::int16_t> repetitions;
  /// Flat, not narrow, and without NULLs.
  Column values;
};

/// Visits the column's leaves in schema order. Everything is taken to be optional but a map's keys, and lists
/// have three levels. Throws kData for a NULL map key.
void shred(const Column& column, const std::function<void(const ShreddedLeaf&)>& visit);

}  // namespace jaldi
