#pragma once

#include <vector>

#include "operators/aggregate/accumulator.h"
#include "runtime/columns/tabulate.h"
#include "runtime/columns/validity.h"

// The loops and bookkeeping that accumulators and group tables share.

namespace jaldi {

template <typename... T>
std::size_t bytes_of(const std::vector<T>&... vectors) {
  return ((vectors.capacity() * sizeof(T)) + ...);
}

/// A validity bitmap, or none if every row is valid.
template <typename IsValid>
Buffer validity_from(std::size_t rows, IsValid is_valid) {
  Buffer bitmap = make_bitmap_from(rows, is_valid);
  return count_set_bits(bitmap.data<std::uint64_t>(), rows) == rows ? Buffer() : bitmap;
}

/// Starts loading the entries at `positions`, if an array of `size` is too large to be in the cache. More
/// loads overlap in this loop than in one that also uses them.
template <typename T>
void prefetch_entries(const T* array, std::size_t size, std::span<const std::uint32_t> positions) {
  constexpr std::size_t kCachedBytes = 2 << 20;
  if (size * sizeof(T) <= kCachedBytes) return;
#pragma GCC unroll 4
  for (const std::uint32_t position : positions) __builtin_prefetch(array + position, 0, 2);
}

template <typename State>
void prefetch_states(const GroupedRows& rows, const State* states) {
  prefetch_entries(states, rows.group_count, {rows.groups, rows.rows});
}

/// Calls `visit(group, value)` for each row that is not NULL, in order.
template <typename T, typename Visit>
void for_each_value(const GroupedRows& rows, const Column& column, Visit visit) {
  const GroupId* groups = rows.groups;
  const std::size_t count = rows.rows;
  const T* values = column.base().values<T>();
  const Buffer validity = validity_of(column);
  const auto visit_rows = [&](auto value_at) {
    const auto visit_row = [&](std::size_t row) { visit(groups[row], value_at(row)); };
    if (validity) return for_each_bit<true>(validity.data<std::uint64_t>(), count, visit_row);
    for (std::size_t row = 0; row < count; ++row) visit_row(row);
  };
  if (const RowId* indices = column.indices()) {
    visit_rows([=](std::size_t row) -> const T& { return values[indices[row]]; });
  } else {
    visit_rows([=, mask = column.is_flat() ? SIZE_MAX : 0](std::size_t row) -> const T& {
      return values[row & mask];
    });
  }
}

/// A flat column without NULLs. T is the type of column.storage(), which is not a string's.
template <typename T>
Column with_nulls_as(const Column& column, T filler) {
  const Column flat = column.flatten_keeping_width();
  if (!flat.may_have_nulls()) return flat;
  const Buffer values =
      column.is_flat() ? Buffer::copy_of<T>({flat.values<T>(), flat.size()}) : flat.parts().values;
  for_each_null(flat, [out = values.data<T>(), filler](std::size_t row) { out[row] = filler; });
  return Column::flat(flat.type(), flat.size(), {.values = values, .narrow = flat.parts().narrow});
}

/// Folds the values of one group that are not NULL into `state`, in order, by `step(state, value)`.
template <typename T, typename State, typename Step>
State fold_group(const GroupRows& group, const Column& column, State state, Step step) {
  const RowId* rows = group.rows;
  const std::size_t count = group.count;
  const T* values = column.base().values<T>();
  const RowId* indices = column.indices();
  const auto fold = [&](auto value_at) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) step(state, value_at(i));
  };
  if (column.may_have_nulls() || column.encoding() == Encoding::kConstant) {
    const ColumnView<T> view(column);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t row = rows ? rows[i] : i;
      if (view.is_valid(row)) step(state, view[row]);
    }
  } else if (rows && indices) {
    fold([&](std::size_t i) { return values[indices[rows[i]]]; });
  } else if (const RowId* positions = rows ? rows : indices) {
    fold([&](std::size_t i) { return values[positions[i]]; });
  } else {
    fold([&](std::size_t i) { return values[i]; });
  }
  return state;
}

/// Folds each value that is not NULL into the state of its group.
template <typename T, typename State, typename Step>
void fold_values(const GroupedRows& rows, const Column& column, State* states, Step step) {
  if (rows.by_group.empty()) {
    prefetch_states(rows, states);
    for_each_value<T>(rows, column, [=](GroupId group, const T& value) { step(states[group], value); });
  }
  for (const GroupRows& group : rows.by_group) {
    states[group.group] = fold_group<T>(group, column, states[group.group], step);
  }
}

/// Knows which groups have had a value that is not NULL, at no cost until a NULL may come.
class GroupsWithValues {
 public:
  void note(const GroupedRows& rows, const Column& column);
  /// None if all of them have.
  [[nodiscard]] Buffer validity(GroupRange range) const;
  [[nodiscard]] std::size_t allocated_bytes() const { return bytes_of(has_value_); }

 private:
  std::size_t group_count_ = 0;
  std::vector<std::uint8_t> has_value_;
};

/// A flat STRUCT column without NULLs of its own.
Column struct_of(const Type& type, std::span<const Column> fields);

}  // namespace jaldi
