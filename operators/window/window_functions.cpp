#include "operators/window/window_functions.h"

#include <numeric>

#include "operators/window/row_numbering.h"
#include "runtime/columns/column_builder.h"
#include "runtime/columns/tabulate.h"

namespace jaldi {
namespace {

using enum RowStart;

Column relative_ranks(std::span<const RowStart> starts, bool is_cumulative) {
  const RowRanges partitions = ranges_between(starts, kPartition), peers = ranges_between(starts, kPeers);
  return tabulate_column<double>(TypeKind::kDouble, starts.size(), {}, [&](std::size_t row) {
    const double first = partitions.begin[row], size = partitions.end[row] - first;
    return is_cumulative ? (peers.end[row] - first) / size
                         : (peers.begin[row] - first) / std::max(size - 1, 1.0);
  });
}

/// The first tiles get the rows that are left over.
Column tiles(std::span<const RowStart> starts, std::int64_t count) {
  const RowRanges partitions = ranges_between(starts, kPartition);
  const auto tiles = static_cast<RowId>(std::min<std::int64_t>(count, UINT32_MAX));
  return tabulate_column<std::int32_t>(TypeKind::kInt, starts.size(), {}, [&](std::size_t row) {
    const RowId position = row - partitions.begin[row], size = partitions.end[row] - partitions.begin[row];
    const RowId small = size / tiles, large_tiles = size % tiles;
    return 1 +
           (position < large_tiles * (small + 1) ? position / (small + 1) : (position - large_tiles) / small);
  });
}

/// Numbers the rows that a function does not pass over.
class CountedRows {
 public:
  CountedRows(const Column& values, bool ignores_nulls) : skips_(ignores_nulls && values.may_have_nulls()) {
    if (!skips_) return;
    before_ = count_values_before({&values, 1}, values.size());
    for (RowId row = 0; row < values.size(); ++row) {
      if (!values.is_null(row)) rows_.push_back(row);
    }
  }

  [[nodiscard]] std::int64_t before(RowId row) const { return skips_ ? before_[row] : row; }
  /// The row with that number if it lies in the range, else `otherwise`.
  [[nodiscard]] RowId find(std::int64_t number, RowId begin, RowId end, RowId otherwise) const {
    if (number < before(begin) || number >= before(end)) return otherwise;
    return skips_ ? rows_[number] : static_cast<RowId>(number);
  }

 private:
  bool skips_;
  std::vector<RowId> before_;
  std::vector<RowId> rows_;
};

Column offset_values(const WindowCall& window, const WindowRows& rows, std::span<const Column> arguments) {
  const auto offset =
      static_cast<std::int64_t>(std::min<Int128>(window.call.arguments[1].value().as_integer(), UINT32_MAX));
  if (offset == 0) return arguments[0];
  const bool is_lead = window.call.function == "lead", has_default = arguments.size() == 3;
  const RowRanges partitions = ranges_between(rows.starts, kPartition);
  const CountedRows counted(arguments[0], window.ignore_nulls);
  std::vector<RowId> sources(rows.size());
  for (RowId row = 0; row < rows.size(); ++row) {
    const std::int64_t number = is_lead ? counted.before(row + 1) + offset - 1 : counted.before(row) - offset;
    sources[row] = counted.find(number, partitions.begin[row], partitions.end[row],
                                rows.size() + (has_default ? row : 0));
  }
  if (!has_default) return take_or_null(arguments[0], sources);
  ColumnBuilder both(window.call.type, 2 * rows.size());
  both.append(arguments[0]);
  both.append(arguments[2]);
  return take(both.build(), sources);
}

Column edge_values(const WindowCall& window, const WindowRows& rows, const Column& values) {
  const bool is_first = window.call.function == "first_value";
  const auto [begin, end] = rows.frames(window.frame);
  const CountedRows counted(values, window.ignore_nulls);
  std::vector<RowId> sources(rows.size());
  for (RowId row = 0; row < rows.size(); ++row) {
    const std::int64_t number = is_first ? counted.before(begin[row]) : counted.before(end[row]) - 1;
    sources[row] = counted.find(number, begin[row], end[row], rows.size());
  }
  return take_or_null(values, sources);
}

}  // namespace

std::vector<RowId> count_values_before(std::span<const Column> columns, std::size_t rows) {
  std::vector<RowId> counts(rows + 1, 1);
  counts[0] = 0;
  for (const Column& column : columns) {
    const std::uint64_t* validity = column.validity();
    for (std::size_t row = 0; validity != nullptr && row < rows; ++row)
      counts[row + 1] &= test_bit(validity, row);
  }
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  return counts;
}

Column compute_window_call(const WindowCall& window, const WindowRows& rows,
                           std::span<const Column> arguments) {
  const std::string& name = window.call.function;
  if (auto numbering = RowNumbering::of(name)) return numbering->next(rows.starts);
  if (name == "percent_rank" || name == "cume_dist") return relative_ranks(rows.starts, name == "cume_dist");
  if (name == "ntile") return tiles(rows.starts, window.call.arguments[0].value().as<std::int64_t>());
  if (name == "lag" || name == "lead") return offset_values(window, rows, arguments);
  if (name == "first_value" || name == "last_value") return edge_values(window, rows, arguments[0]);
  return aggregate_frames(window, rows, arguments);
}

}  // namespace jaldi
