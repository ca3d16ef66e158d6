#include "operators/aggregate/groups/group_table.h"
#include "operators/aggregate/kernels.h"
#include "operators/window/frame_merging.h"
#include "operators/window/window_functions.h"
#include "runtime/columns/column_builder.h"
#include "runtime/columns/tabulate.h"

// The common aggregates follow a moving frame at a constant cost for each row.

namespace jaldi {
namespace {

/// Sums of 2^32 such numbers neither wrap nor outgrow their type.
constexpr int kMostExactDigits = 28;
constexpr std::size_t kMostCopiedRows = 1 << 16;

Column counts_of(const RowRanges& frames, std::span<const Column> arguments) {
  const std::vector<RowId> before = count_values_before(arguments, frames.begin.size());
  return tabulate_column<std::int64_t>(TypeKind::kBigInt, frames.begin.size(), {}, [&](std::size_t row) {
    return before[frames.end[row]] - before[frames.begin[row]];
  });
}

Column null_where_zero(const Column& flat, const Column& counts) {
  const auto has_values = [&](std::size_t row) { return counts.values<std::int64_t>()[row] != 0; };
  return Column::flat(flat.type(), flat.size(),
                      {.values = flat.parts().values, .validity = validity_from(flat.size(), has_values)});
}

/// Takes away the rows that leave the frame, so floating-point numbers need frames that none leave but at a
/// partition's start.
Column sums_of(const RowRanges& frames, const Column& values, const Type& type) {
  return visit_primitive(values.storage(), [&]<typename T>() -> Column {
    if constexpr (std::is_same_v<T, StringRef>) {
      internal_error("a sum of strings");
    } else {
      const ColumnView<T> view(values);
      std::conditional_t<kIsInteger<T>, Int128, double> sum = 0;
      RowId begin = 0, end = 0;
      const auto next = [&](std::size_t row) {
        if (frames.begin[row] >= end) sum = 0, begin = end = frames.begin[row];
        for (; begin < frames.begin[row]; ++begin) sum -= view.is_valid(begin) ? view[begin] : T{};
        for (; end < frames.end[row]; ++end) sum += view.is_valid(end) ? view[end] : T{};
        return sum;
      };
      if (type.storage() == Storage::kDouble) return tabulate_column<double>(type, values.size(), {}, next);
      if (type.storage() == Storage::kInt128) return tabulate_column<Int128>(type, values.size(), {}, next);
      return tabulate_column<std::int64_t>(type, values.size(), {}, next);
    }
  });
}

Column means_of(const Column& sums, const Column& counts) {
  return tabulate_column<double>(TypeKind::kDouble, sums.size(), {}, [&](std::size_t row) {
    return sums.values<double>()[row] / static_cast<double>(counts.values<std::int64_t>()[row]);
  });
}

/// Keeps the rows of the frame that no later one beats, best first.
Column extremes_of(const RowRanges& frames, const Column& values, bool wants_most) {
  std::vector<RowId> winners(values.size()), candidates(values.size());
  visit_primitive(values.storage(), [&]<typename T>() {
    const ColumnView<T> view(values);
    const std::weak_ordering beats = wants_most ? std::weak_ordering::greater : std::weak_ordering::less;
    RowId first = 0, last = 0, next = 0;
    for (std::size_t row = 0; row < winners.size(); ++row) {
      for (; next < frames.end[row]; ++next) {
        if (!view.is_valid(next)) continue;
        while (last > first && compare_keys(view[next], view[candidates[last - 1]]) == beats) --last;
        candidates[last++] = next;
      }
      while (first < last && candidates[first] < frames.begin[row]) ++first;
      winners[row] = first < last ? candidates[first] : values.size();
    }
  });
  return take_or_null(values, winners);
}

/// `are_anchored` says that each frame starts at its partition's first row.
Column aggregate_all_values(const AggregateCall& call, const RowRanges& frames,
                            std::span<const Column> arguments, bool are_anchored) {
  const std::string& name = call.function;
  if (name == "count") return counts_of(frames, arguments);
  const Column& values = arguments[0];
  const Type& type = values.type();
  if ((name == "min" || name == "max") && !type.is_nested())
    return extremes_of(frames, values, name == "max");
  const bool is_decimal = type.kind() == TypeKind::kDecimal;
  const bool sums_exactly =
      is_decimal ? type.precision() <= kMostExactDigits : type.is_integer() || are_anchored;
  if (!sums_exactly || (name != "sum" && (name != "avg" || is_decimal)))
    return merge_frames(call, frames, arguments, values.size());
  const Column sums = sums_of(frames, values, call.type), counts = counts_of(frames, arguments);
  return null_where_zero(name == "sum" ? sums : means_of(sums, counts), counts);
}

/// Makes the first argument NULL, which aggregates pass over, wherever the arguments repeat within a group.
std::vector<Column> without_repeats(std::span<const Column> arguments, RowIds group_of_row) {
  const std::size_t rows = group_of_row.size();
  std::vector<Column> keys(arguments.begin(), arguments.end());
  keys.push_back(tabulate_column<std::int32_t>(TypeKind::kInt, rows, {},
                                               [&](std::size_t row) { return group_of_row[row]; }));
  GroupTable table(types_of(keys));
  const GroupId* groups = table.find_or_add(keys, rows);
  std::vector<bool> is_seen(table.size());
  std::vector<RowId> sources(rows);
  for (RowId row = 0; row < rows; ++row) {
    sources[row] = is_seen[groups[row]] ? rows : row;
    is_seen[groups[row]] = true;
  }
  keys.pop_back();
  keys[0] = take_or_null(keys[0], sources).flatten_keeping_width();
  return keys;
}

/// What counts as a repeat differs from frame to frame, so each gets a copy of its rows.
Column aggregate_distinct_copies(const AggregateCall& call, const RowRanges& frames,
                                 std::span<const Column> arguments) {
  ColumnBuilder results(call.type);
  while (results.size() < frames.begin.size()) {
    std::vector<RowId> sources, frame_of_copy;
    RowRanges copies;
    for (RowId row = results.size(); row < frames.begin.size() && sources.size() < kMostCopiedRows; ++row) {
      copies.begin.push_back(sources.size());
      for (RowId source = frames.begin[row]; source < frames.end[row]; ++source) sources.push_back(source);
      copies.end.push_back(sources.size());
      frame_of_copy.resize(sources.size(), row);
    }
    std::vector<Column> copied;
    for (const Column& argument : arguments)
      copied.push_back(take(argument, sources).flatten_keeping_width());
    results.append(merge_frames(
        call, copies, sources.empty() ? copied : without_repeats(copied, frame_of_copy), sources.size()));
  }
  return results.build();
}

}  // namespace

Column aggregate_frames(const WindowCall& window, const WindowRows& rows, std::span<const Column> arguments) {
  const RowRanges frames = rows.frames(window.frame);
  const bool are_anchored = !window.frame.start;
  if (!window.distinct || arguments.empty())
    return aggregate_all_values(window.call, frames, arguments, are_anchored);
  if (!are_anchored) return aggregate_distinct_copies(window.call, frames, arguments);
  return aggregate_all_values(window.call, frames, without_repeats(arguments, frames.begin), true);
}

}  // namespace jaldi
