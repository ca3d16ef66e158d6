#include "operators/join/join_spec.h"

#include <algorithm>
#include <unordered_map>

#include "operators/expression/expr_proto.h"
#include "operators/join/column_names.h"
#include "operators/pipeline/stage.h"

namespace jaldi {
namespace {

/// Fills a JoinSpec, giving each distinct expression of a side one position.
class SpecBuilder {
 public:
  SpecBuilder(JoinSpec& spec, const StageContext& context)
      : spec_(spec),
        probe_(context.input),
        build_(context.edge_schema(spec.build_vertex)),
        functions_(context.host.functions),
        pair_(probe_) {
    pair_.insert(pair_.end(), build_.begin(), build_.end());
  }

  void add_key(const proto::HashJoin::Key& key) {
    const Expr probe = from_proto(key.probe(), probe_, functions_);
    const Expr build = from_proto(key.build(), build_, functions_);
    if (probe.type() != build.type()) {
      throw Error(ErrorCode::kType, "a join key is " + probe.type().to_string() + " on the probe side but " +
                                        build.type().to_string() + " on the build side");
    }
    spec_.keys.push_back({probe_position(probe), build_position(build), key.null_safe()});
  }

  void set_condition(const proto::Expression& message) {
    const Expr condition = from_proto(message, pair_, functions_);
    if (condition.type() != TypeKind::kBoolean) {
      throw Error(ErrorCode::kType, "a join condition must be boolean, not " + condition.type().to_string());
    }
    std::unordered_map<std::uint32_t, std::uint32_t> inputs;
    spec_.condition = replace_columns(condition, [&](const Expr& column) {
      const auto [entry, is_new] = inputs.emplace(column.column_id(), inputs.size());
      if (is_new) spec_.condition_inputs.push_back(pair_column(column.column_id()));
      return Expr::column(entry->second, column.type());
    });
  }

  void set_output(const proto::HashJoin& step) {
    Schema offered = spec_.tests_probe_rows() ? probe_ : spec_.tests_build_rows() ? build_ : pair_;
    if (spec_.type == JoinType::kMark) offered.push_back({step.mark(), TypeKind::kBoolean});
    const auto yield = [&](std::size_t position) {
      if (position >= offered.size()) {
        throw Error(ErrorCode::kInvalid, "a join selects column " + std::to_string(position) +
                                             " but has only " + std::to_string(offered.size()));
      }
      spec_.schema.push_back(offered[position]);
      spec_.output.push_back(output_column(position));
    };
    if (!step.has_select() && !spec_.tests_build_rows())
      qualify_clashing_names(offered, probe_.size(), spec_.build_vertex);
    if (step.has_select()) {
      for (const std::uint32_t position : step.select().column()) yield(position);
    } else {
      for (std::size_t position = 0; position < offered.size(); ++position) yield(position);
    }
  }

 private:
  using Positions = std::unordered_map<Expr, std::size_t>;

  static std::size_t position_of(const Expr& expr, Positions& positions, std::vector<Expr>& columns) {
    const auto [entry, is_new] = positions.emplace(expr, columns.size());
    if (is_new) columns.push_back(expr);
    return entry->second;
  }
  std::size_t probe_position(const Expr& expr) {
    return position_of(expr, probe_positions_, spec_.probe_columns);
  }
  std::size_t build_position(const Expr& expr) {
    return position_of(expr, build_positions_, spec_.build_columns);
  }

  JoinColumn pair_column(std::size_t position) {
    const Type& type = pair_[position].type;
    if (position < probe_.size()) return {JoinSide::kProbe, probe_position(Expr::column(position, type))};
    return {JoinSide::kBuild, build_position(Expr::column(position - probe_.size(), type))};
  }

  JoinColumn output_column(std::size_t position) {
    if (spec_.type == JoinType::kMark && position == probe_.size()) return {JoinSide::kMark, 0};
    const JoinColumn column = pair_column(spec_.tests_build_rows() ? probe_.size() + position : position);
    if (spec_.type != JoinType::kInner || column.side != JoinSide::kBuild) return column;
    // An integer key is the same on both sides, so the table need not keep it.
    const auto key = std::ranges::find(spec_.keys, column.position, &JoinKey::build);
    if (key == spec_.keys.end() || !pair_[position].type.is_integer()) return column;
    return {JoinSide::kProbe, key->probe};
  }

  JoinSpec& spec_;
  const Schema& probe_;
  const Schema& build_;
  const FunctionRegistry& functions_;
  Schema pair_;
  Positions probe_positions_;
  Positions build_positions_;
};

JoinType checked_type(const proto::HashJoin& step) {
  if (!proto::HashJoin::Type_IsValid(step.type())) {
    throw Error(ErrorCode::kInvalid, "unknown join type " + std::to_string(step.type()));
  }
  return static_cast<JoinType>(step.type());
}

void check_null_aware(const JoinSpec& spec) {
  if (spec.type != JoinType::kProbeAnti && spec.type != JoinType::kMark) {
    throw Error(ErrorCode::kInvalid, "only a PROBE_ANTI or MARK join can be null_aware");
  }
  if (spec.keys.empty() || spec.keys.back().null_safe) {
    throw Error(ErrorCode::kInvalid, "a null_aware join needs a last key that is not null_safe");
  }
}

JoinType mirrored_type(JoinType type) {
  using enum JoinType;
  for (const auto& [one, other] :
       {std::pair{kProbeOuter, kBuildOuter}, {kProbeSemi, kBuildSemi}, {kProbeAnti, kBuildAnti}}) {
    if (type == one || type == other) return type == one ? other : one;
  }
  return type;
}

}  // namespace

JoinSpec::JoinSpec(const proto::HashJoin& step, const StageContext& context)
    : type(checked_type(step)), null_aware(step.null_aware()), build_vertex(step.build()) {
  SpecBuilder builder(*this, context);
  for (const auto& key : step.key()) builder.add_key(key);
  if (null_aware) check_null_aware(*this);
  if (step.has_condition()) builder.set_condition(step.condition());
  builder.set_output(step);
}

std::optional<JoinSpec> JoinSpec::mirrored() const {
  if (null_aware || type == JoinType::kSingle || type == JoinType::kMark) return std::nullopt;
  JoinSpec mirror = *this;
  mirror.type = mirrored_type(type);
  std::swap(mirror.probe_columns, mirror.build_columns);
  for (JoinKey& key : mirror.keys) std::swap(key.probe, key.build);
  for (auto* columns : {&mirror.output, &mirror.condition_inputs}) {
    for (JoinColumn& column : *columns)
      column.side = column.side == JoinSide::kProbe ? JoinSide::kBuild : JoinSide::kProbe;
  }
  return mirror;
}

}  // namespace jaldi
