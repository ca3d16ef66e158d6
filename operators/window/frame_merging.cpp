#include "operators/window/frame_merging.h"

#include <numeric>
#include <ranges>

#include "operators/aggregate/aggregate_function.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {
namespace {

/// The frames that are neither empty nor the same as the one before.
struct DistinctFrames {
  explicit DistinctFrames(const RowRanges& frames) {
    constexpr RowId kEmpty = UINT32_MAX;
    auto& [begin, end] = ranges;
    for (std::size_t row = 0; row < frames.begin.size(); ++row) {
      const bool is_empty = frames.begin[row] >= frames.end[row];
      if (!is_empty &&
          (begin.empty() || begin.back() != frames.begin[row] || end.back() != frames.end[row])) {
        begin.push_back(frames.begin[row]);
        end.push_back(frames.end[row]);
      }
      of_row.push_back(is_empty ? kEmpty : begin.size() - 1);
    }
    std::ranges::replace(of_row, kEmpty, size());
  }

  [[nodiscard]] RowId size() const { return ranges.begin.size(); }
  /// Whether each row is in exactly one.
  [[nodiscard]] bool tile(std::size_t rows) const {
    return ranges.begin.front() == 0 && ranges.end.back() == rows &&
           std::equal(ranges.begin.begin() + 1, ranges.begin.end(), ranges.end.begin());
  }

  RowRanges ranges;
  /// size() for an empty one.
  std::vector<RowId> of_row;
};

class StateMerger {
 public:
  StateMerger(const AccumulatorFactory& make, std::span<const Type> types) : make_(make), types_(types) {}

  [[nodiscard]] Column states_of_rows(std::span<const Column> arguments,
                                      std::span<const GroupId> groups) const {
    const auto accumulator = make_(types_);
    const std::size_t count = groups.back() + 1;
    accumulator->add({groups.size(), groups.data(), count}, arguments);
    return accumulator->states({0, count});
  }

  /// Walks up a tree in which each node holds two of the level below. At each level a frame takes the nodes
  /// at its ends that it holds without their siblings.
  [[nodiscard]] Column states_of_frames(Column level, RowRanges frames) const {
    const std::size_t count = frames.begin.size();
    const auto accumulator = make_(types_);
    // An accumulator must meet its groups in the order of their numbers.
    std::vector<GroupId> all_frames(count);
    std::iota(all_frames.begin(), all_frames.end(), 0);
    merge(*accumulator, all_frames, count, take(level, frames.begin));
    for (RowId& begin : frames.begin) ++begin;

    std::vector<std::pair<std::vector<GroupId>, Column>> right_ends;
    for (bool has_more = true; has_more;) {
      std::vector<GroupId> left_frames, right_frames;
      std::vector<RowId> left_nodes, right_nodes;
      has_more = false;
      for (GroupId frame = 0; frame < count; ++frame) {
        RowId &begin = frames.begin[frame], &end = frames.end[frame];
        if (begin < end && begin % 2 == 1) left_frames.push_back(frame), left_nodes.push_back(begin++);
        if (begin < end && end % 2 == 1) right_frames.push_back(frame), right_nodes.push_back(--end);
        has_more |= (begin /= 2) < (end /= 2);
      }
      merge(*accumulator, left_frames, count, take(level, left_nodes));
      right_ends.emplace_back(
          std::move(right_frames),
          Column::dictionary(level, Buffer::copy_of<RowId>(right_nodes), right_nodes.size()));
      if (has_more) level = pairs_of(level);
    }
    for (const auto& [groups, states] : right_ends | std::views::reverse)
      merge(*accumulator, groups, count, states);
    return accumulator->states({0, count});
  }

 private:
  static void merge(Accumulator& accumulator, std::span<const GroupId> groups, std::size_t count,
                    const Column& states) {
    if (!groups.empty()) accumulator.merge({groups.size(), groups.data(), count}, states);
  }

  [[nodiscard]] Column pairs_of(const Column& level) const {
    std::vector<GroupId> parents(level.size());
    for (std::size_t node = 0; node < parents.size(); ++node) parents[node] = node / 2;
    const auto accumulator = make_(types_);
    merge(*accumulator, parents, parents.back() + 1, level);
    return accumulator->states({0, parents.back() + std::size_t{1}});
  }

  const AccumulatorFactory& make_;
  std::span<const Type> types_;
};

Column finished(const AggregateCall& call, std::span<const Column> states) {
  const auto& finish = call.definition().finish;
  return finish ? finish(states, call.type) : states.front();
}

/// A few frames at a time, since the states of all might take the square of the rows' room.
Column results_of_large_states(const AggregateCall& call, const RowRanges& frames,
                               std::span<const Column> arguments) {
  constexpr std::size_t kRowsAtOnce = 1 << 16;
  const std::vector<Type> types = types_of(call.arguments);
  ColumnBuilder results(call.type);
  while (results.size() < frames.begin.size()) {
    std::vector<RowId> sources;
    std::vector<GroupId> groups;
    for (RowId frame = results.size(); frame < frames.begin.size() && sources.size() < kRowsAtOnce; ++frame) {
      for (RowId row = frames.begin[frame]; row < frames.end[frame]; ++row) sources.push_back(row);
      groups.resize(sources.size(), frame - results.size());
    }
    std::vector<Column> copies, states;
    for (const Column& argument : arguments) copies.push_back(take(argument, sources));
    for (const AccumulatorFactory& make : call.definition().accumulators)
      states.push_back(StateMerger(make, types).states_of_rows(copies, groups));
    results.append(finished(call, states));
  }
  return results.build();
}

Column results_of(const AggregateCall& call, const DistinctFrames& frames, std::span<const Column> arguments,
                  std::size_t rows) {
  const AggregateFunction& function = call.definition();
  const std::vector<Type> types = types_of(call.arguments);
  const bool frames_tile = frames.tile(rows);
  if (!frames_tile && function.has_large_states)
    return results_of_large_states(call, frames.ranges, arguments);
  std::vector<GroupId> groups(rows);
  if (!frames_tile) std::iota(groups.begin(), groups.end(), 0);
  for (GroupId frame = 0; frames_tile && frame < frames.size(); ++frame) {
    std::fill(groups.data() + frames.ranges.begin[frame], groups.data() + frames.ranges.end[frame], frame);
  }
  std::vector<Column> states;
  for (const AccumulatorFactory& make : function.accumulators) {
    const StateMerger merger(make, types);
    const Column own = merger.states_of_rows(arguments, groups);
    states.push_back(frames_tile ? own : merger.states_of_frames(own, frames.ranges));
  }
  return finished(call, states);
}

}  // namespace

Column merge_frames(const AggregateCall& call, const RowRanges& frames, std::span<const Column> arguments,
                    std::size_t rows) {
  const DistinctFrames distinct(frames);
  ColumnBuilder results(call.type, distinct.size() + 1);
  if (distinct.size() > 0) results.append(results_of(call, distinct, arguments, rows));
  results.append_value(result_of_no_rows(call));
  return take(results.build(), distinct.of_row);
}

}  // namespace jaldi
