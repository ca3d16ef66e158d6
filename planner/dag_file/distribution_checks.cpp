#include "planner/dag_file/distribution_checks.h"

#include <algorithm>
#include <set>

#include "operators/expression/expr_proto.h"
#include "operators/expression/logic.h"
#include "operators/pipeline/pipeline.h"
#include "planner/dag_file/bind_edges.h"
#include "planner/dag_file/sql_lists.h"
#include "planner/dag_file/step_expressions.h"
#include "planner/dag_file/value_numbers.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using Join = proto::HashJoin;
using Values = std::vector<ValueNumber>;

// Each join adds rules. Past this many they are no longer followed, which keeps the cost linear.
constexpr std::size_t kMostRules = 64;

/// A rule that gives each row's task.
struct Rule {
  enum class Kind { kHash, kHiveBucket, kPartitioner, kFirstTask };

  Kind kind;
  Values keys;
  std::vector<Type> key_types;
  /// For buckets: the task is Hive's hash modulo this, and then modulo the task count.
  std::size_t modulus = 0;
  std::uint32_t version = 0;
  /// An outer join has left rows with NULL keys in any task.
  bool scatters_nulls = false;
  /// For a partitioner: the same for two edges only if they route the same keys alike.
  std::string identity;

  [[nodiscard]] bool is_bucketed() const { return modulus > 0; }
};

struct Rows {
  Values columns;
  std::vector<Rule> rules;
  /// Every task has all of them.
  bool is_replicated = false;
  /// They may follow a rule that cannot be told here.
  bool is_trusted = false;
};

bool keeps_build_rows(Join::Type type) {
  return type == Join::BUILD_OUTER || type == Join::FULL_OUTER || type == Join::BUILD_SEMI ||
         type == Join::BUILD_ANTI;
}

/// Whether the outcome for a probe row depends on all the build rows together.
bool keeps_probe_rows(Join::Type type) {
  return type == Join::FULL_OUTER || (type != Join::INNER && !keeps_build_rows(type));
}

/// Whether equal keys get the same task under both.
bool routes_alike(const Rule& left, const Rule& right) {
  if (left.modulus != right.modulus || left.identity != right.identity) return false;
  const auto alike = [&](const Type& one, const Type& other) {
    // Hive's hash, unlike the engine's, depends on how wide a number is.
    const bool is_as_wide = (one.kind() <= TypeKind::kInt && other.kind() <= TypeKind::kInt) ||
                            one.is_text() || one.kind() == other.kind();
    return hashes_alike(one, other) && (!left.is_bucketed() || is_as_wide);
  };
  return left.kind == right.kind && left.version == right.version &&
         std::ranges::equal(left.key_types, right.key_types, alike);
}

class DistributionChecker {
 public:
  explicit DistributionChecker(const DagWalk& walk) : walk_(walk), outputs_(walk.file().vertex_size()) {}

  void visit(const StepSite& site) {
    const proto::Step& step = site.step;
    site_ = &site;
    Rows& rows = outputs_[site.vertex];
    if (step.has_read()) rows = arrivals(std::set(step.read().from().begin(), step.read().from().end()));
    if (step.has_values()) rows = {fresh(step.values().column_size()), {{Rule::Kind::kFirstTask}}};
    if (step.has_scan()) rows = scan(step);
    if (step.has_filter()) note_equalities(step.filter().condition(), site.context.input, rows.columns);
    if (step.has_project()) rows.columns = numbers_of(step.project().column(), rows.columns);
    if (step.has_expand()) expand(step.expand(), rows);
    if (join_of(step)) within({{operator_name(step)}}, [&] { rows = join(*join_of(step), rows); });
    if (step.has_custom() || step.has_script()) rows = {.is_trusted = true};
    if (step.has_window()) within({{"window"}}, [&] { check_partitions_meet(step.window(), rows); });
    if (step.has_custom() || step.has_script() || step.has_window() || step.has_explode() ||
        step.has_number_ranges() || step.sort().ranges() > 0) {
      const std::size_t columns = make_stage(step, site.context)->schema().size();
      while (rows.columns.size() < columns) rows.columns.push_back(numbers_.fresh());
    }
    if (step.has_aggregate()) within({{"aggregate"}}, [&] { aggregate(step.aggregate(), rows); });
  }

 private:
  [[nodiscard]] std::size_t fixed_tasks() const { return walk_.graph().vertex(site_->vertex).tasks.fixed; }
  [[nodiscard]] std::size_t modulus_of(std::size_t buckets) const {
    return fixed_tasks() > 0 && buckets % fixed_tasks() == 0 ? fixed_tasks() : buckets;
  }

  Values fresh(std::size_t count) {
    Values values(count);
    std::ranges::generate(values, [this] { return numbers_.fresh(); });
    return values;
  }

  ValueNumber number_of(const proto::Expression& message, const Schema& input, const Values& columns) {
    return numbers_.of(from_proto(message, input, site_->context.host.functions), columns);
  }

  Values numbers_of(const Repeated<proto::Expression>& messages, const Values& columns) {
    Values values;
    for (const auto& message : messages) values.push_back(number_of(message, site_->context.input, columns));
    return values;
  }

  void note_equalities(const proto::Expression& condition, const Schema& input, const Values& columns) {
    for (const Expr& term : split_and(from_proto(condition, input, site_->context.host.functions))) {
      if (!term.is_call(calls::kEqual) && !term.is_call(calls::kNullSafeEqual)) continue;
      numbers_.equate(numbers_.of(term.arguments()[0], columns), numbers_.of(term.arguments()[1], columns));
    }
  }

  /// The rows of one of the graph's edges, under numbers of their own: one producer may reach a vertex by
  /// several paths.
  Rows arrivals(std::size_t input) {
    const int index = walk_.written_edge(input);
    const auto& edge = walk_.file().edge(index);
    const std::size_t from = walk_.graph().edge(input).from;
    Rows rows = edge.kind() == proto::ONE_TO_ONE ? outputs_[from] : Rows{outputs_[from].columns};
    ValueNumbers::Renumbering renumbering;
    for (ValueNumber& column : rows.columns) column = numbers_.copy(column, renumbering);
    for (Rule& rule : rows.rules) {
      for (ValueNumber& key : rule.keys) key = numbers_.copy(key, renumbering);
    }
    rows.is_replicated |= edge.kind() == proto::BROADCAST;
    if (auto rule = rule_of(index, rows.columns)) rows.rules.push_back(std::move(*rule));
    return rows;
  }

  std::optional<Rule> rule_of(int index, const Values& columns) {
    const auto& edge = walk_.file().edge(index);
    const Schema& schema = walk_.edge_schema(index);
    if (edge.has_partition_by()) {
      return Rule{Rule::Kind::kPartitioner, {number_of(edge.partition_by(), schema, columns)}};
    }
    std::vector<std::uint32_t> keys = walk_.key_positions(index);
    Rule rule{edge.has_hive_bucket() ? Rule::Kind::kHiveBucket : Rule::Kind::kHash};
    rule.modulus = edge.has_hive_bucket() ? modulus_of(edge.hive_bucket().buckets()) : 0;
    rule.version = edge.hive_bucket().version();
    if (edge.has_partitioner()) rule.identity = "named " + edge.partitioner().SerializeAsString();
    if (edge.has_range()) {
      rule.identity = is_sampled(edge) ? "sampled " + std::to_string(index)
                                       : "stated " + edge.range().SerializeAsString();
      for (const auto& key : edge.sort()) {
        keys.push_back(key.value().column());
        rule.identity += "," + direction_text(key);
      }
    }
    if (keys.empty()) return std::nullopt;
    for (const std::uint32_t key : keys) {
      rule.keys.push_back(columns[key]);
      rule.key_types.push_back(schema[key].type);
    }
    return rule;
  }

  /// The rows of these producers or groups together.
  Rows arrivals(const std::set<std::string>& producers) {
    std::optional<Rows> rows;
    for (const std::size_t input : walk_.graph().vertex(site_->vertex).inputs) {
      if (!producers.contains(walk_.file().edge(walk_.written_edge(input)).from())) continue;
      Rows more = arrivals(input);
      rows = rows ? united(std::move(*rows), more) : std::move(more);
    }
    return std::move(rows.value());
  }

  Rows united(Rows rows, const Rows& more) {
    ValueNumbers::Pairs same_columns;
    for (std::size_t column = 0; column < std::min(rows.columns.size(), more.columns.size()); ++column) {
      same_columns.emplace_back(rows.columns[column], more.columns[column]);
    }
    std::erase_if(rows.rules, [&](const Rule& rule) { return !shares_rule(rule, more, same_columns, true); });
    rows.is_replicated &= more.is_replicated;
    rows.is_trusted |= more.is_trusted;
    return rows;
  }

  /// The scan checks each row against its file's bucket, so the rule is no matter of trust.
  Rows scan(const proto::Step& step) {
    const Schema schema = make_stage(step, site_->context)->schema();
    Rows rows{fresh(schema.size())};
    if (step.scan().bucket_column().empty()) return rows;
    Rule rule{.kind = Rule::Kind::kHiveBucket,
              .modulus = modulus_of(step.scan().buckets()),
              .version = step.scan().bucket_version()};
    for (const std::string& name : step.scan().bucket_column()) {
      const auto column = std::ranges::find_if(
          schema, [&](const Field& field) { return equals_ignoring_case(field.name, name); });
      rule.keys.push_back(rows.columns[column - schema.begin()]);
      rule.key_types.push_back(column->type);
    }
    rows.rules.push_back(std::move(rule));
    return rows;
  }

  void expand(const proto::Expand& step, Rows& rows) {
    Values common = numbers_of(step.projection(0).column(), rows.columns);
    for (const auto& projection : step.projection()) {
      const Values values = numbers_of(projection.column(), rows.columns);
      for (std::size_t column = 0; column < common.size(); ++column) {
        if (!numbers_.is_same(values[column], common[column])) common[column] = numbers_.fresh();
      }
    }
    rows.columns = std::move(common);
  }

  [[nodiscard]] bool all_follow_from(const Values& values, const Values& known) const {
    return std::ranges::all_of(values,
                               [&](ValueNumber value) { return numbers_.follows_from(value, known); });
  }

  void aggregate(const proto::Aggregate& step, Rows& rows) {
    if (step.mode() != proto::Aggregate::FINAL) {
      rows.columns = numbers_of(step.key(), rows.columns);
    } else {
      rows.columns.resize(step.key_size());
      check_groups_meet(rows);
    }
    for (const ValueNumber measure : fresh(step.measure_size())) rows.columns.push_back(measure);
  }

  [[nodiscard]] bool keeps_groups_whole(const Rows& rows, const Values& keys) const {
    const auto keeps_groups = [&](const Rule& rule) {
      return !rule.scatters_nulls && all_follow_from(rule.keys, keys);
    };
    return fixed_tasks() == 1 || rows.is_replicated ||
           (!keys.empty() && (rows.is_trusted || std::ranges::any_of(rows.rules, keeps_groups)));
  }

  void check_groups_meet(const Rows& keys) const {
    if (keeps_groups_whole(keys, keys.columns)) return;
    if (keys.columns.empty())
      throw FieldError({}, "a FINAL aggregate without keys needs all rows in one task", "set tasks: 1");
    throw FieldError({}, "the rows of this FINAL aggregate are not partitioned by its keys",
                     "bring them by a SCATTER_GATHER edge whose keys are among the aggregate's");
  }

  void check_partitions_meet(const proto::Window& window, const Rows& rows) {
    if (keeps_groups_whole(rows, numbers_of(window.partition_by(), rows.columns))) return;
    throw FieldError(
        {}, "the rows of a partition of this window may be in several tasks",
        "set tasks: 1, or bring them by a SCATTER_GATHER edge whose keys are among partition_by");
  }

  /// Whether `other` follows a rule that gives its rows the same task as `rule` gives their partners.
  [[nodiscard]] bool shares_rule(const Rule& rule, const Rows& other, const ValueNumbers::Pairs& equal,
                                 bool nulls_match) const {
    return std::ranges::any_of(other.rules, [&](const Rule& candidate) {
      if (!routes_alike(rule, candidate)) return false;
      if (nulls_match && rule.scatters_nulls != candidate.scatters_nulls) return false;
      return std::ranges::equal(rule.keys, candidate.keys, [&](ValueNumber one, ValueNumber another) {
        return numbers_.is_equal_given(one, another, equal);
      });
    });
  }

  void check_partners_meet(const Join& step, const Rows& probe, const Rows& build,
                           ValueNumbers::Pairs keys) const {
    if (fixed_tasks() == 1) return;
    const std::string title = "this " + Join::Type_Name(step.type()) + " join";
    if (build.is_replicated) {
      if (!keeps_build_rows(step.type())) return;
      throw FieldError({{"type"}},
                       title + " keeps rows of '" + step.build() + "', which are broadcast to several tasks",
                       "set tasks: 1, or partition both sides by the keys");
    }
    if (probe.is_trusted || build.is_trusted || (probe.is_replicated && !keeps_probe_rows(step.type())))
      return;
    // A NULL in the last key concerns rows with any value there.
    if (step.null_aware()) keys.pop_back();
    const bool nulls_match = !step.key().empty() && std::ranges::all_of(step.key(), &Join::Key::null_safe);
    const auto is_shared = [&](const Rule& rule) { return shares_rule(rule, build, keys, nulls_match); };
    if (std::ranges::any_of(probe.rules, is_shared)) return;
    throw FieldError({{"build"}}, "the two sides of " + title + " are not partitioned alike by its keys",
                     "broadcast '" + step.build() +
                         "', scatter both sides by the same keys in the same order, or give a scan of "
                         "buckets its bucket_column");
  }

  Rows join(const Join& step, const Rows& probe) {
    const Rows build = arrivals(std::set{step.build()});
    ValueNumbers::Pairs keys;
    for (const auto& key : step.key()) {
      keys.emplace_back(number_of(key.probe(), site_->context.input, probe.columns),
                        number_of(key.build(), site_->context.edge_schema(step.build()), build.columns));
    }
    check_partners_meet(step, probe, build, keys);

    Rows rows{offered_columns(step.type(), probe, build),
              {},
              probe.is_replicated && build.is_replicated,
              probe.is_trusted || build.is_trusted};
    add_rules(probe, keeps_build_rows(step.type()), rows);
    add_rules(build, keeps_probe_rows(step.type()), rows);
    if (step.type() == Join::INNER) {
      for (const auto& [left, right] : keys) numbers_.equate(left, right);
      if (step.has_condition())
        note_equalities(step.condition(), paired_columns(step, site_->context), rows.columns);
    }
    if (!step.has_select()) return rows;
    const Values offered = std::exchange(rows.columns, {});
    for (const std::uint32_t column : step.select().column()) rows.columns.push_back(offered[column]);
    return rows;
  }

  static void add_rules(const Rows& side, bool may_be_missing, Rows& joined) {
    for (Rule rule : side.rules) {
      rule.scatters_nulls |= may_be_missing;
      if (joined.rules.size() < kMostRules) joined.rules.push_back(std::move(rule));
    }
    joined.is_trusted |= joined.rules.size() == kMostRules;
  }

  Values offered_columns(Join::Type type, const Rows& probe, const Rows& build) {
    if (type == Join::BUILD_SEMI || type == Join::BUILD_ANTI) return build.columns;
    Values columns = probe.columns;
    if (type == Join::PROBE_SEMI || type == Join::PROBE_ANTI) return columns;
    for (const ValueNumber column : type == Join::MARK ? fresh(1) : build.columns) columns.push_back(column);
    return columns;
  }

  const DagWalk& walk_;
  const StepSite* site_ = nullptr;
  ValueNumbers numbers_;
  std::vector<Rows> outputs_;
};

}  // namespace

void check_distribution(DagWalk& walk) {
  DistributionChecker checker(walk);
  walk.run([&](const StepSite& site) { checker.visit(site); });
}

}  // namespace jaldi
