#include "operators/window/window_rows.h"

#include "runtime/columns/column_builder.h"

namespace jaldi {
namespace {

void mark_changes(const Column& key, RowStart kind, std::span<RowStart> starts) {
  const auto mark_unless = [&](auto is_same) {
    for (std::size_t row = 1; row < starts.size(); ++row) starts[row] = is_same(row) ? starts[row] : kind;
  };
  if (key.type().is_nested()) {
    return mark_unless([&](std::size_t row) { return compare_rows(key, row - 1, key, row) == 0; });
  }
  const Column flat = key.flatten_keeping_width();
  visit_primitive(flat.storage(), [&]<typename T>() {
    const T* values = flat.values<T>();
    const auto is_equal = [values](std::size_t row) {
      return values[row - 1] == values[row] ||
             (values[row] != values[row] && values[row - 1] != values[row - 1]);
    };
    const std::uint64_t* validity = flat.validity();
    if (validity == nullptr) return mark_unless(is_equal);
    mark_unless([&](std::size_t row) {
      const bool is_valid = test_bit(validity, row);
      return is_valid == test_bit(validity, row - 1) && (!is_valid || is_equal(row));
    });
  });
}

/// A distance in a column's units, or a sum of the two, held within what Int128 can compare rightly.
Int128 saturated(bool overflowed, Int128 result, bool is_negative) {
  constexpr auto kMost = static_cast<Int128>(~UInt128{0} >> 1);
  return !overflowed ? result : is_negative ? -kMost : kMost;
}

Int128 shifted(Int128 key, std::int64_t offset, Int128 unit) {
  Int128 result = 0;
  bool overflowed = __builtin_mul_overflow(unit, offset, &result);
  overflowed = overflowed || __builtin_add_overflow(result, key, &result);
  return saturated(overflowed, result, offset < 0);
}

/// Moves each bound of a row with a key from the edge of its peers to that of the keys `offset` away.
/// Rows without a key keep theirs.
void measure_bounds(const WindowRows& rows, const RowRanges& partitions, std::int64_t offset, bool is_end,
                    std::vector<RowId>& bounds) {
  const Column& key = rows.key;
  const std::int64_t signed_offset = rows.descending ? -offset : offset;
  const bool counts_seconds = key.type().kind() >= TypeKind::kTimestamp;
  const Int128 unit = counts_seconds ? kNanosPerSecond : kPowersOfTen[key.type().scale()];
  visit_primitive(key.storage(), [&]<typename T>() {
    if constexpr (!std::is_same_v<T, StringRef>) {
      using Wide = std::conditional_t<kIsInteger<T>, Int128, double>;
      const T* values = key.values<T>();
      RowId bound = 0;
      for (RowId row = 0; row < rows.size(); ++row) {
        if (key.is_null(row) || rows.starts[row] == RowStart::kPartition) bound = row + key.is_null(row);
        if (key.is_null(row)) continue;
        Wide target = static_cast<Wide>(values[row]) + static_cast<Wide>(signed_offset);
        if constexpr (kIsInteger<T>) target = shifted(values[row], signed_offset, unit);
        for (; bound < partitions.end[row] && !key.is_null(bound); ++bound) {
          const std::weak_ordering order = compare_keys<Wide>(values[bound], target);
          if (order == 0 ? !is_end : (order > 0) != rows.descending) break;
        }
        bounds[row] = bound;
      }
    }
  });
}

void count_bounds(const RowRanges& partitions, std::int64_t offset, std::vector<RowId>& bounds) {
  bounds.resize(partitions.begin.size());
  for (std::size_t row = 0; row < bounds.size(); ++row) {
    bounds[row] =
        std::clamp<Int128>(static_cast<Int128>(row) + offset, partitions.begin[row], partitions.end[row]);
  }
}

}  // namespace

std::vector<RowStart> StartFinder::find(const Batch& keys) {
  std::vector<RowStart> starts(keys.rows, RowStart::kNothing);
  // Backwards, so that a partition's start is marked last.
  for (std::size_t index = keys.columns.size(); index-- > 0;) {
    const RowStart kind = index < partition_keys_ ? RowStart::kPartition : RowStart::kPeers;
    mark_changes(keys.columns[index], kind, starts);
    if (last_row_.rows > 0 && compare_rows(last_row_.columns[index], 0, keys.columns[index], 0) != 0)
      starts[0] = kind;
  }
  if (last_row_.rows == 0) starts[0] = RowStart::kPartition;
  last_row_ = slice(keys, keys.rows - 1, 1);
  return starts;
}

RowRanges ranges_between(std::span<const RowStart> starts, RowStart kind) {
  RowRanges ranges{std::vector<RowId>(starts.size()), std::vector<RowId>(starts.size())};
  RowId edge = 0;
  for (RowId row = 0; row < starts.size(); ++row) ranges.begin[row] = edge = starts[row] >= kind ? row : edge;
  edge = starts.size();
  for (RowId row = starts.size(); row-- > 0;) {
    ranges.end[row] = edge;
    edge = starts[row] >= kind ? row : edge;
  }
  return ranges;
}

RowRanges WindowRows::frames(const WindowFrame& frame) const {
  RowRanges partitions = ranges_between(starts, RowStart::kPartition);
  if (!frame.start && !frame.end) return partitions;
  RowRanges frames;
  if (frame.by_range) {
    frames = ranges_between(starts, RowStart::kPeers);
    if (frame.start.value_or(0) != 0) measure_bounds(*this, partitions, *frame.start, false, frames.begin);
    if (frame.end.value_or(0) != 0) measure_bounds(*this, partitions, *frame.end, true, frames.end);
  } else {
    if (frame.start) count_bounds(partitions, *frame.start, frames.begin);
    if (frame.end) count_bounds(partitions, std::min<std::int64_t>(*frame.end, UINT32_MAX) + 1, frames.end);
  }
  if (!frame.start) frames.begin = std::move(partitions.begin);
  if (!frame.end) frames.end = std::move(partitions.end);
  return frames;
}

void check_partition_size(std::uint64_t rows) {
  if (rows > INT32_MAX)
    throw Error(ErrorCode::kLimit, "a window's partition has more than 2,147,483,647 rows");
}

Column take_or_null(const Column& flat, RowIds rows) {
  ColumnBuilder extended(flat.type(), flat.size() + 1);
  extended.append(flat);
  extended.append_null();
  return take(extended.build(), rows);
}

}  // namespace jaldi
