#include <algorithm>

#include "operators/expression/expr_proto.h"
#include "operators/expression/logic.h"
#include "planner/compiler/bucket_join.h"
#include "planner/statistics/join_cost.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

using plan::JoinType;
using proto::HashJoin;

// What a hash table adds to each row's own bytes.
constexpr double kTableBytesPerRow = 16;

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
    const std::vector<Expr> logical_build_keys = build_.keys;
    connect();
    if (setting(settings::kJoinFilters)) {
      for (std::size_t key = 0; key < routing_keys_; ++key) share_key(key, logical_build_keys[key]);
    }
    return add_step();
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
    builds_left_ =
        can_build_left && hash_join_cost(size_of(1), size_of(0)) < hash_join_cost(size_of(0), size_of(1));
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

  [[nodiscard]] bool build_fits() const {
    const RelationSize size = size_of(builds_left_ ? 0 : 1);
    const std::int64_t stated = setting(settings::kMapJoinSize);
    const auto limit =
        stated >= 0 ? static_cast<std::size_t>(stated) : compilation_.resources.memory->limit() / 2;
    return size.bytes() + size.rows * kTableBytesPerRow <= static_cast<double>(limit);
  }

  // Build rows come out by themselves once all probe rows have passed, so one task must see them all.
  [[nodiscard]] bool tracks_build_rows() const {
    return type_ == HashJoin::BUILD_OUTER || type_ == HashJoin::FULL_OUTER || type_ == HashJoin::BUILD_SEMI ||
           type_ == HashJoin::BUILD_ANTI;
  }

  [[nodiscard]] std::optional<BucketJoin> choose_bucket_join() const {
    const bool is_forced = setting(settings::kBucketMapJoin);
    if (!is_forced && !(setting(settings::kAutoConvertJoin) && setting(settings::kConvertBucketMapJoin)))
      return std::nullopt;
    auto join = find_bucket_join(probe_, build_, routing_keys_, compilation_);
    return join && (is_forced || join->is_one_to_one || !build_fits()) ? join : std::nullopt;
  }

  void connect() {
    const auto buckets = choose_bucket_join();
    const bool shuffles =
        !buckets && routing_keys_ > 0 && !(setting(settings::kAutoConvertJoin) && build_fits());
    if (shuffles) compute_keys(probe_, compilation_);
    UniqueNames names;
    for (const StreamColumn& column : probe_.stream.columns) names.claim(column.name);
    if (join_.type == JoinType::kMark) mark_name_ = names.claim(compilation_.columns.name(join_.mark));
    compute_keys(build_, compilation_, std::move(names));

    if (buckets) {
      connect_buckets(*buckets, probe_, build_, compilation_);
    } else if (shuffles) {
      probe_.stream = builder_.scatter(probe_.stream, "join", key_columns(probe_, routing_keys_),
                                       compilation_.shuffle_tasks());
      builder_.connect(build_.stream, probe_.stream, proto::SCATTER_GATHER,
                       key_columns(build_, routing_keys_));
    } else {
      if (tracks_build_rows()) probe_.stream = builder_.gather(probe_.stream, "join");
      builder_.connect(build_.stream, probe_.stream, proto::BROADCAST);
    }
  }

  [[nodiscard]] bool drops_unmatched_probe_rows() const {
    return type_ == HashJoin::INNER || type_ == HashJoin::PROBE_SEMI ||
           (tracks_build_rows() && type_ != HashJoin::FULL_OUTER);
  }

  KeySource key_source(std::size_t key, const Expr& logical_build_key) {
    const Plan& input = plan_.input(builds_left_ ? 0 : 1);
    const ColumnEstimate values = compilation_.estimator.values(input, logical_build_key);
    return {build_.stream.vertex, build_.stream.positioned(build_.keys[key]), values.distinct,
            values.distinct / std::max(values.distinct, values.source_distinct),
            compilation_.estimator.rows(input)};
  }

  // For CAST(narrow AS wide) = key. Narrowing the keys may wrap some, which only lets more rows pass.
  void share_widened_key(std::size_t key, const Expr& logical_build_key) {
    const Expr& widened = probe_.keys[key];
    if (!widened.is_call(calls::kCast) || !widened.type().is_integer() || !drops_unmatched_probe_rows())
      return;
    const Expr& column = widened.arguments()[0];
    if (!column.is_column() || !column.type().is_integer() || column.type().kind() > widened.type().kind())
      return;
    KeySource source = key_source(key, logical_build_key);
    source.key = make_cast(source.key, column.type());
    compilation_.key_filters.offer(source, probe_.stream.column(column.column_id()), compilation_.estimator);
  }

  // Offers each side's values of a key to the scans of the other, and notes what holds above the join.
  void share_key(std::size_t key, const Expr& logical_build_key) {
    if (terms_.keys[key].null_safe) return;
    if (!probe_.keys[key].is_column()) return share_widened_key(key, logical_build_key);
    StreamColumn& probe = probe_.stream.column(probe_.keys[key].column_id());
    StreamColumn& build = build_.stream.column(build_.keys[key].column_id());
    Estimator& estimator = compilation_.estimator;
    if (!tracks_build_rows() || type_ == HashJoin::BUILD_SEMI) {
      for (const KeySource& superset : probe.supersets)
        compilation_.key_filters.offer(superset, build, estimator);
    }
    if (drops_unmatched_probe_rows()) {
      const KeySource source = key_source(key, logical_build_key);
      compilation_.key_filters.offer(source, probe, estimator);
      probe.supersets.push_back(source);
      build.supersets.push_back(source);
    }
    const std::vector<ScanOrigin> probe_origins = probe.origins;
    std::ranges::copy(build.origins, std::back_inserter(probe.origins));
    std::ranges::copy(probe_origins, std::back_inserter(build.origins));
  }

  RowStream add_step() {
    RowStream result = probe_.stream;
    std::ranges::copy(build_.stream.columns, std::back_inserter(result.columns));
    HashJoin& step = *builder_.add_step(result).mutable_hash_join();
    step.set_type(type_);
    step.set_build(builder_.vertex(build_.stream).name());
    step.set_null_aware(static_cast<bool>(join_.in_comparison));
    for (std::size_t i = 0; i < terms_.keys.size(); ++i) {
      HashJoin::Key& key = *step.add_key();
      *key.mutable_probe() = to_proto(probe_.stream.positioned(probe_.keys[i]));
      *key.mutable_build() = to_proto(build_.stream.positioned(build_.keys[i]));
      key.set_null_safe(terms_.keys[i].null_safe);
    }
    if (!terms_.residual.empty())
      *step.mutable_condition() = to_proto(result.positioned(make_and(terms_.residual)));

    if (!plan::yields_right_columns(join_.type))
      result.columns = (builds_left_ ? build_ : probe_).stream.columns;
    if (join_.type == JoinType::kMark) {
      step.set_mark(mark_name_);
      result.columns.push_back({join_.mark, mark_name_});
    }
    select_needed(result, *step.mutable_select());
    result.is_sorted = false;
    if (tracks_build_rows()) {
      result.hashed_by.clear();
      result.buckets.reset();
    }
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
  JoinInput probe_;
  JoinInput build_;
  std::string mark_name_;
};

}  // namespace

RowStream compile_join(const Plan& plan, const ColumnSet& needed, Compilation& compilation) {
  return JoinCompiler(plan, needed, compilation).compile();
}

}  // namespace jaldi
