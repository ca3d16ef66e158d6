#include <algorithm>

#include "operators/expression/expr_proto.h"
#include "operators/expression/logic.h"
#include "planner/compiler/join_strategy.h"
#include "planner/compiler/stream_buckets.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

using plan::JoinType;
using proto::HashJoin;
using Movement = JoinStrategy::Movement;

HashJoin::Type physical_type(JoinType type, bool builds_left) {
  switch (type) {
    case JoinType::kInner: return HashJoin::INNER;
    case JoinType::kLeft: return builds_left ? HashJoin::BUILD_OUTER : HashJoin::PROBE_OUTER;
    case JoinType::kFull: return HashJoin::FULL_OUTER;
    case JoinType::kSemi: return builds_left ? HashJoin::BUILD_SEMI : HashJoin::PROBE_SEMI;
    case JoinType::kAnti: return builds_left ? HashJoin::BUILD_ANTI : HashJoin::PROBE_ANTI;
    case JoinType::kMark: return HashJoin::MARK;
    case JoinType::kSingle: return HashJoin::SINGLE;
  }
  internal_error("an unknown join type");
}

class JoinCompiler {
 public:
  JoinCompiler(const Plan& plan, const ColumnSet& needed, Compilation& compilation)
      : plan_(plan),
        join_(*plan.as<plan::Join>()),
        needed_(needed),
        compilation_(compilation),
        builder_(compilation.builder),
        terms_(split_join_condition(plan)),
        routing_keys_(terms_.keys.size()) {
    if (join_.in_comparison) terms_.keys.push_back(in_key());
  }

  RowStream compile() {
    choose_build_side();
    probe_ = compile_side(builds_left_ ? 1 : 0);
    build_ = compile_side(builds_left_ ? 0 : 1);
    const RowStream logical_probe = probe_.stream;
    strategy_ = choose_strategy({.probe = probe_,
                                 .build = build_,
                                 .routing_keys = routing_keys_,
                                 .build_size = size_of(builds_left_ ? 0 : 1),
                                 .can_merge = !join_.in_comparison || join_.type == JoinType::kAnti,
                                 .hinted = hinted_},
                                compilation_);
    connect();
    if (setting(settings::kJoinFilters)) {
      for (std::size_t key = 0; key < routing_keys_; ++key) share_key(key, logical_probe);
    }
    const RowStream result = add_step();
    const bool may_miss_checks = strategy_.movement == Movement::kBuckets && compilation_.may_stop_early;
    return may_miss_checks ? after_all_checks(result, compilation_) : result;
  }

 private:
  [[nodiscard]] EquiKey in_key() const {
    const auto& sides = join_.in_comparison.arguments();
    if (!join_.in_comparison.is_call(calls::kEqual) || sides[0].type() != sides[1].type() ||
        !names_only(sides[0], output_set(plan_.input(0))) ||
        !names_only(sides[1], output_set(plan_.input(1)))) {
      throw Error(ErrorCode::kUnsupported,
                  "this comparison of IN with its subquery's column is not supported");
    }
    return {sides[0], sides[1]};
  }

  template <typename T>
  [[nodiscard]] T setting(Setting<T> name) const {
    return compilation_.resources.settings.get(name);
  }

  [[nodiscard]] ColumnSet payload_of(std::size_t input) const {
    const ColumnSet tested = columns_of(make_and(terms_.residual));
    ColumnSet payload;
    for (const ColumnId id : plan_.input(input).outputs()) {
      if (needed_.contains(id) || tested.contains(id)) payload.insert(id);
    }
    return payload;
  }

  [[nodiscard]] RelationSize size_of(std::size_t input) const {
    RelationSize size{compilation_.estimator.rows(plan_.input(input))};
    for (const ColumnId id : payload_of(input))
      size.row_bytes += estimated_width(compilation_.columns.type(id));
    return size;
  }

  void choose_build_side() {
    const bool can_build_left =
        join_.type != JoinType::kMark && join_.type != JoinType::kSingle && !join_.in_comparison;
    const bool prefers_left =
        can_build_left && hash_join_cost(size_of(1), size_of(0)) < hash_join_cost(size_of(0), size_of(1));
    const JoinWishes wishes =
        wishes_for(plan_, {routing_keys_ > 0, can_build_left, prefers_left}, compilation_.hints);
    hinted_ = wishes.strategy;
    if (hinted_ == JoinHint::Kind::kNestedLoop) routing_keys_ = 0;
    builds_left_ = wishes.builds_left.value_or(prefers_left);
    type_ = physical_type(join_.type, builds_left_);
  }

  JoinInput compile_side(std::size_t input) {
    JoinInput side{.payload = payload_of(input)};
    ColumnSet read = side.payload;
    for (const EquiKey& key : terms_.keys)
      add_columns(side.keys.emplace_back(input == 0 ? key.left : key.right), read);
    side.stream = compile_plan(plan_.input(input), read, compilation_);
    return side;
  }

  // Build rows come out by themselves once all probe rows have passed, so one task must see them all.
  [[nodiscard]] bool tracks_build_rows() const {
    return type_ == HashJoin::BUILD_OUTER || type_ == HashJoin::FULL_OUTER || type_ == HashJoin::BUILD_SEMI ||
           type_ == HashJoin::BUILD_ANTI;
  }

  void connect() {
    if (strategy_.movement == Movement::kShuffle || strategy_.buckets.routed == BucketJoin::Routed::kProbe)
      compute_keys(probe_, compilation_);
    UniqueNames names;
    for (const StreamColumn& column : probe_.stream.columns) names.claim(column.name);
    if (join_.type == JoinType::kMark) mark_name_ = names.claim(compilation_.columns.name(join_.mark));
    compute_keys(build_, compilation_, std::move(names));

    if (strategy_.movement == Movement::kBuckets) {
      connect_buckets(strategy_.buckets, strategy_.merges, probe_, build_, compilation_);
    } else if (strategy_.movement == Movement::kShuffle) {
      probe_.stream = builder_.scatter(probe_.stream, "join", key_columns(probe_, routing_keys_),
                                       compilation_.shuffle_tasks());
      builder_.connect(build_.stream, probe_.stream, proto::SCATTER_GATHER,
                       key_columns(build_, routing_keys_));
      if (strategy_.merges) sort_shuffles();
      // If no later step counts on whole keys, the engine may split the hot ones.
      if (setting(settings::kSkewJoin)) probe_.stream.hashed_by.clear();
    } else {
      if (tracks_build_rows()) probe_.stream = builder_.gather(probe_.stream, "join");
      builder_.connect(build_.stream, probe_.stream, proto::BROADCAST);
    }
  }

  // Their edges are the last two.
  void sort_shuffles() {
    auto edge = builder_.dag().mutable_edge()->rbegin();
    for (const JoinInput* side : {&build_, &probe_}) {
      for (const Expr& key : std::span(side->keys).first(routing_keys_)) {
        proto::Sort::Key& sort = *edge->add_sort();
        *sort.mutable_value() = to_proto(side->stream.positioned(key));
        sort.set_nulls_first(true);
      }
      ++edge;
    }
    builder_.vertex(probe_.stream).mutable_step(0)->mutable_read()->set_ordered(true);
  }

  [[nodiscard]] bool drops_unmatched_probe_rows() const {
    return type_ == HashJoin::INNER || type_ == HashJoin::PROBE_SEMI ||
           (tracks_build_rows() && type_ != HashJoin::FULL_OUTER);
  }

  KeySource key_source(std::size_t key) {
    const Expr& logical_build_key = builds_left_ ? terms_.keys[key].left : terms_.keys[key].right;
    const Plan& input = plan_.input(builds_left_ ? 0 : 1);
    const ColumnEstimate values = compilation_.estimator.values(input, logical_build_key);
    return {build_.stream.vertex,
            build_.stream.positioned(build_.keys[key]),
            values.distinct,
            values.distinct / std::max(values.distinct, values.source_distinct),
            compilation_.estimator.rows(input),
            strategy_.movement == Movement::kBroadcast,
            input.as<plan::Scan>() != nullptr};
  }

  // Offers each side's values of a key to the scans of the other, and notes what holds above the join.
  void share_key(std::size_t key, const RowStream& logical_probe) {
    if (terms_.keys[key].null_safe) return;
    const Expr& logical_probe_key = builds_left_ ? terms_.keys[key].right : terms_.keys[key].left;
    if (drops_unmatched_probe_rows() && !logical_probe_key.is_column()) {
      const ColumnSet read = columns_of(logical_probe_key);
      if (read.size() == 1) {
        compilation_.key_filters.offer(key_source(key), logical_probe_key,
                                       logical_probe.column(*read.begin()));
      }
    }
    if (!probe_.keys[key].is_column()) return;
    StreamColumn& probe = probe_.stream.column(probe_.keys[key].column_id());
    StreamColumn& build = build_.stream.column(build_.keys[key].column_id());
    if (!tracks_build_rows() || type_ == HashJoin::BUILD_SEMI) {
      for (const KeySource& superset : probe.supersets) compilation_.key_filters.offer(superset, build);
    }
    if (drops_unmatched_probe_rows()) {
      const KeySource source = key_source(key);
      compilation_.key_filters.offer(source, probe);
      for (const KeySource& superset : build.supersets)
        compilation_.key_filters.note_implied(superset, probe);
      probe.supersets.push_back(source);
      build.supersets.push_back(source);
    }
    const std::vector<ScanOrigin> probe_origins = probe.origins;
    std::ranges::copy(build.origins, std::back_inserter(probe.origins));
    std::ranges::copy(probe_origins, std::back_inserter(build.origins));
  }

  /// Those that the operator looks up, in its order. It tests the others pair by pair.
  [[nodiscard]] std::vector<MergeKey> lookup_keys() const {
    if (strategy_.movement == Movement::kBuckets && strategy_.merges) return strategy_.buckets.order;
    const bool hashes = !strategy_.merges && hinted_ != JoinHint::Kind::kNestedLoop;
    std::vector<MergeKey> keys;
    while (keys.size() < (hashes ? terms_.keys.size() : routing_keys_)) keys.push_back({keys.size()});
    return keys;
  }

  [[nodiscard]] Expr comparison_of(std::size_t key) const {
    const Expr equal = make_call(terms_.keys[key].null_safe ? calls::kNullSafeEqual : calls::kEqual,
                                 {probe_.keys[key], build_.keys[key]});
    // NOT IN drops a row for an unknown outcome too.
    const bool is_of_in = join_.in_comparison && key + 1 == terms_.keys.size();
    return is_of_in ? make_call(calls::kCoalesce, {equal, Expr::boolean(true)}) : equal;
  }

  void set_match(const RowStream& pairs, HashJoin& step) const {
    const std::vector<MergeKey> keys = lookup_keys();
    for (const auto& [i, descending] : keys) {
      HashJoin::Key& key = *step.add_key();
      *key.mutable_probe() = to_proto(probe_.stream.positioned(probe_.keys[i]));
      *key.mutable_build() = to_proto(build_.stream.positioned(build_.keys[i]));
      key.set_null_safe(terms_.keys[i].null_safe);
      key.set_descending(descending);
    }
    step.set_null_aware(join_.in_comparison && !strategy_.merges && !keys.empty());
    std::vector<Expr> tests;
    for (std::size_t key = 0; key < terms_.keys.size(); ++key) {
      if (std::ranges::count(keys, key, &MergeKey::key) == 0) tests.push_back(comparison_of(key));
    }
    std::ranges::copy(terms_.residual, std::back_inserter(tests));
    if (!tests.empty()) *step.mutable_condition() = to_proto(pairs.positioned(make_and(tests)));
  }

  void note_equal_keys(RowStream& pairs) const {
    for (std::size_t key = 0; key < terms_.keys.size(); ++key) {
      if (!probe_.keys[key].is_column()) continue;
      StreamColumn& probe = pairs.column(probe_.keys[key].column_id());
      StreamColumn& build = pairs.column(build_.keys[key].column_id());
      ColumnSet same{probe.id, build.id};
      for (const StreamColumn* side : {&probe, &build})
        same.insert(side->same_as.begin(), side->same_as.end());
      probe.same_as = build.same_as = {same.begin(), same.end()};
    }
  }

  /// Build rows that come out by themselves are in the tasks of their own keys.
  void follow_build_keys(RowStream& result) const {
    if (type_ == HashJoin::FULL_OUTER || strategy_.movement == Movement::kBroadcast) {
      result.hashed_by.clear();
      result.buckets.reset();
    } else if (strategy_.movement == Movement::kBuckets) {
      result.hashed_by.clear();
      for (const std::size_t key : strategy_.buckets.keys)
        result.hashed_by.push_back(build_.keys[key].column_id());
      result.buckets = {result.buckets->scan, result.hashed_by};
    } else if (!result.hashed_by.empty()) {
      result.hashed_by = key_columns(build_, routing_keys_);
    }
  }

  RowStream add_step() {
    RowStream result = probe_.stream;
    std::ranges::copy(build_.stream.columns, std::back_inserter(result.columns));
    proto::Step& added = builder_.add_step(result);
    HashJoin& step = strategy_.merges ? *added.mutable_merge_join() : *added.mutable_hash_join();
    step.set_type(type_);
    step.set_build(builder_.vertex(build_.stream).name());
    set_match(result, step);
    if (type_ == HashJoin::INNER) note_equal_keys(result);

    if (!plan::yields_right_columns(join_.type))
      result.columns = (builds_left_ ? build_ : probe_).stream.columns;
    if (join_.type == JoinType::kMark) {
      step.set_mark(mark_name_);
      result.columns.push_back({join_.mark, mark_name_});
    }
    select_needed(result, *step.mutable_select());
    result.is_sorted = false;
    if (tracks_build_rows()) follow_build_keys(result);
    return result;
  }

  void select_needed(RowStream& stream, HashJoin::Selection& selection) const {
    for (std::uint32_t position = 0; position < stream.columns.size(); ++position) {
      if (needed_.contains(stream.columns[position].id)) selection.add_column(position);
    }
    std::erase_if(stream.columns, [&](const StreamColumn& column) { return !needed_.contains(column.id); });
  }

  const Plan& plan_;
  const plan::Join& join_;
  const ColumnSet& needed_;
  Compilation& compilation_;
  DagBuilder& builder_;
  JoinTerms terms_;
  /// The keys by which rows may be routed: all but IN's, whose NULLs concern every row.
  std::size_t routing_keys_;
  bool builds_left_ = false;
  HashJoin::Type type_ = HashJoin::INNER;
  std::optional<JoinHint::Kind> hinted_;
  JoinStrategy strategy_;
  JoinInput probe_;
  JoinInput build_;
  std::string mark_name_;
};

}  // namespace

RowStream compile_join(const Plan& plan, const ColumnSet& needed, Compilation& compilation) {
  return JoinCompiler(plan, needed, compilation).compile();
}

}  // namespace jaldi
