#include "planner/dag_file/order_checks.h"

#include <algorithm>

#include "operators/sort/sort_keys.h"

namespace jaldi {
namespace {

struct Order {
  /// Why the rows are in no order; empty if they may be in one.
  std::string disorder;
  /// What they were sorted by, if that is known.
  std::vector<SortKey> keys;
};

Order order_of_edge(int index, int consumer, const DagWalk& walk) {
  const auto& edge = walk.file().edge(index);
  if (!edge.sort().empty()) return {.keys = column_sort_keys(edge.sort(), walk.edge_schema(index))};
  const bool is_group = !walk.outline().edges(index).group().empty();
  const bool has_one_producer = walk.graph().vertex(walk.graph().edge(index).from).tasks.fixed == 1;
  // Where the engine chooses the task count, a task gets its partitions one after the other.
  const bool is_one_stream =
      edge.kind() == proto::ONE_TO_ONE ||
      (has_one_producer && (edge.key().empty() || walk.graph().vertex(consumer).tasks.fixed > 0));
  if (is_one_stream && !is_group) return {};
  return {"the edge from '" + edge.from() + "' mixes several streams of rows and has no sort"};
}

Order order_after(const StepSite& site, Order order, const DagWalk& walk) {
  const proto::Step& step = site.step;
  if (step.read().from_size() == 1)
    return order_of_edge(walk.find_edge(step.read().from(0), site.vertex), site.vertex, walk);
  if (step.has_top_rows()) return {"top_rows yields its rows in no order"};
  if (step.has_window()) return {};
  if (step.has_aggregate()) return {"an aggregate yields its groups in no order"};
  const auto is_column = [](const proto::Sort::Key& key) { return key.value().has_column(); };
  if (step.has_sort() && std::ranges::all_of(step.sort().key(), is_column)) {
    return {.keys = column_sort_keys(step.sort().key(), site.context.input)};
  }
  // Other steps move columns, or may fix a leading key and so make the order that of the next.
  return {step.has_sort() ? "" : std::move(order.disorder)};
}

void check_side(const Order& order, const proto::HashJoin& join, bool is_probe, const Schema& columns) {
  const std::string title =
      std::string("the ") + (is_probe ? "probe" : "build") + " side of this merge join ";
  const std::string hint = "sort it by the join's keys, or use hash_join";
  if (!order.disorder.empty()) throw FieldError({}, title + "is not sorted: " + order.disorder, hint);
  for (int index = 0; index < std::min<int>(join.key_size(), order.keys.size()); ++index) {
    const proto::HashJoin::Key& key = join.key(index);
    const proto::Expression& value = is_probe ? key.probe() : key.build();
    const SortKey& sorted = order.keys[index];
    if (!value.has_column()) return;
    if (value.column() == sorted.column && key.descending() == sorted.descending) continue;
    throw FieldError({{"key", index}},
                     title + "is sorted by " + columns[sorted.column].name +
                         (sorted.descending ? " DESC" : "") + ", not by " + columns[value.column()].name +
                         (key.descending() ? " DESC" : ""),
                     hint);
  }
}

}  // namespace

void check_orders(DagWalk& walk) {
  const auto merges = [](const auto& vertex) {
    return std::ranges::any_of(vertex.step(), &proto::Step::has_merge_join);
  };
  if (std::ranges::none_of(walk.file().vertex(), merges)) return;
  Order order;
  walk.run([&](const StepSite& site) {
    if (site.position == 0) order = {};
    within({{"merge_join"}}, [&] {
      if (!site.step.has_merge_join()) return;
      const proto::HashJoin& join = site.step.merge_join();
      const int build = walk.find_edge(join.build(), site.vertex);
      check_side(order, join, true, site.context.input);
      check_side(order_of_edge(build, site.vertex, walk), join, false, walk.edge_schema(build));
    });
    order = order_after(site, std::move(order), walk);
  });
}

}  // namespace jaldi
