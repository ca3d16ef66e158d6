#pragma once

#include <limits>
#include <vector>

#include "operators/join/join_spec.h"
#include "runtime/columns/batch.h"

namespace jaldi {

/// What the values of one column of a build side span.
struct ColumnExtent {
  /// Of an integer key's values that are not NULL.
  Int128 min = std::numeric_limits<std::int64_t>::max();
  Int128 max = std::numeric_limits<std::int64_t>::min();
  /// Of the strings that are not inline.
  std::size_t string_bytes = 0;
  /// Of a nested column.
  std::size_t nested_bytes = 0;
  bool has_nulls = false;
  bool has_wide_values = false;
};

/// A build side's rows as they arrived, in chunks.
struct BuildRows {
  /// Leaves room in a RowId for a hash table's empty slots.
  static constexpr std::size_t kMaxRows = std::size_t{1} << 30;

  explicit BuildRows(const JoinSpec& spec) : extents(spec.build_columns.size()) {}
  /// Measures one chunk of flat columns.
  BuildRows(const JoinSpec& spec, Batch chunk);

  void append(BuildRows other);

  std::vector<Batch> chunks;
  std::vector<ColumnExtent> extents;
  std::size_t rows = 0;
  std::size_t bytes = 0;
};

/// The total size of the strings of a flat column that are not inline.
std::size_t long_string_bytes(const Column& column);

inline bool is_integer_storage(Storage storage) { return storage <= Storage::kInt128; }

/// Calls `function.template operator()<T>()` with the C++ type of an integer storage.
template <typename Function>
void visit_integer(Storage storage, Function&& function) {
  visit_primitive(storage, [&]<typename T>() {
    if constexpr (kIsInteger<T>) function.template operator()<T>();
  });
}

}  // namespace jaldi
