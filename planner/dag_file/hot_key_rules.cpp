#include "planner/dag_file/hot_key_rules.h"

#include <algorithm>

#include "runtime/setting_names.h"

namespace jaldi {
namespace {

struct HotKeyRules {
  proto::Edge::HotRows probe;
  proto::Edge::HotRows build;
};

/// Splitting one side copies the other, which is wrong for rows that are yielded for want of a partner. If
/// `keys_decide` alone what matches, every copy has one. A side that is only tested then needs one row a key.
HotKeyRules hot_key_rules_of(proto::HashJoin::Type type, bool keys_decide) {
  using Edge = proto::Edge;
  using HashJoin = proto::HashJoin;
  const Edge::HotRows paired = keys_decide ? Edge::SPLIT : Edge::KEEP_TOGETHER;
  const Edge::HotRows tested = keys_decide ? Edge::THIN : Edge::KEEP_TOGETHER;
  switch (type) {
    case HashJoin::INNER: return {Edge::SPLIT, Edge::SPLIT};
    case HashJoin::PROBE_OUTER: return {Edge::SPLIT, paired};
    case HashJoin::BUILD_OUTER: return {paired, Edge::SPLIT};
    case HashJoin::FULL_OUTER: return {paired, paired};
    case HashJoin::PROBE_SEMI:
    case HashJoin::PROBE_ANTI:
    case HashJoin::MARK: return {Edge::SPLIT, tested};
    case HashJoin::BUILD_SEMI:
    case HashJoin::BUILD_ANTI: return {tested, Edge::SPLIT};
    default: return {Edge::SPLIT, Edge::KEEP_TOGETHER};
  }
}

class HotKeyRuler {
 public:
  HotKeyRuler(const DagWalk& walk, int vertex, proto::Dag& lowered)
      : walk_(walk), vertex_(vertex), steps_(walk.file().vertex(vertex).step()), lowered_(lowered) {}

  void add_rules(bool splits_joins) {
    if (steps_.size() < 2 || steps_[0].read().from_size() != 1) return;
    proto::Edge& input = edge_from(steps_[0].read().from(0));
    const auto ignores_tasks = [this](const proto::Step& step) { return this->ignores_tasks(step); };
    if (!is_free(input, steps_[0].read().ordered()) ||
        !std::all_of(steps_.begin() + 2, steps_.end(), ignores_tasks))
      return;
    if (is_partial(steps_[1])) input.set_hot_rows(proto::Edge::SPLIT);
    const proto::HashJoin* join = join_of(steps_[1]);
    if (join && splits_joins && is_free(edge_from(join->build()), steps_[1].has_merge_join())) {
      add_join_rules(*join, input, edge_from(join->build()));
    }
  }

 private:
  /// Whether the engine's hash routes it, and nothing counts on the order in which its rows were sent.
  static bool is_free(const proto::Edge& edge, bool is_read_in_order) {
    return !edge.keys().empty() && !edge.has_partitioner() && edge.group().empty() &&
           (!is_read_in_order || !edge.sort().empty());
  }
  static bool is_partial(const proto::Step& step) {
    return step.aggregate().mode() == proto::Aggregate::PARTIAL;
  }

  [[nodiscard]] proto::Edge& edge_from(const std::string& producer) const {
    return *lowered_.mutable_edges(walk_.find_edge(producer, vertex_));
  }

  /// Whether a step is right whichever task each row is in, and in whatever order.
  [[nodiscard]] bool ignores_tasks(const proto::Step& step) const {
    if (step.has_hash_join()) return edge_from(step.hash_join().build()).kind() == proto::BROADCAST;
    if (step.has_write()) return step.write().buckets() == 0 || !step.write().bucket_column().empty();
    return step.has_filter() || step.has_project() || step.has_expand() || step.has_explode() ||
           step.has_limit() || step.sort().has_limit() || step.has_result() || is_partial(step);
  }

  static void add_join_rules(const proto::HashJoin& join, proto::Edge& probe, proto::Edge& build) {
    const int routed = probe.keys_size();
    if (&build == &probe || build.keys_size() != routed) return;
    std::vector<bool> is_routed(join.key_size());
    std::vector<std::uint32_t> null_rejecting;
    const auto strict_end = join.key().end() - (join.null_aware() ? 1 : 0);
    for (int position = 0; position < routed; ++position) {
      const auto key = std::find_if(join.key().begin(), strict_end, [&](const proto::HashJoin::Key& key) {
        return key.probe().has_column() && key.probe().column() == probe.keys(position) &&
               key.build().has_column() && key.build().column() == build.keys(position);
      });
      if (key == strict_end) return;
      is_routed[key - join.key().begin()] = true;
      if (!key->null_safe()) null_rejecting.push_back(position);
    }
    const HotKeyRules rules =
        hot_key_rules_of(join.type(), !join.has_condition() && std::ranges::count(is_routed, false) == 0);
    probe.set_hot_rows(rules.probe);
    build.set_hot_rows(rules.build);
    for (proto::Edge* edge : {&probe, &build}) {
      edge->mutable_null_rejecting_keys()->Assign(null_rejecting.begin(), null_rejecting.end());
    }
  }

  const DagWalk& walk_;
  const int vertex_;
  const Repeated<proto::Step>& steps_;
  proto::Dag& lowered_;
};

}  // namespace

void add_hot_key_rules(const DagWalk& walk, int vertex, const Settings& settings, proto::Dag& lowered) {
  HotKeyRuler(walk, vertex, lowered).add_rules(settings.get(settings::kSkewJoin));
}

}  // namespace jaldi
