#include "planner/binder/grouping.h"

#include <algorithm>

namespace jaldi::binding {

Plan apply_prerequisites(Plan input, std::vector<Prerequisite> steps, StatementState& statement) {
  for (Prerequisite& step : steps) {
    std::vector<Plan> inputs{input};
    if (step.subquery) inputs.push_back(*step.subquery);
    input = at_span(step.span, [&] { return statement.make(std::move(step.node), std::move(inputs)); });
  }
  return input;
}

Expr use_computed_columns(const Expr& expr, const ComputedColumns& computed) {
  if (expr.is_literal() || computed.empty()) return expr;
  if (const auto found = computed.find(expr); found != computed.end()) return found->second;
  if (expr.arguments().empty()) return expr;
  std::vector<Expr> arguments;
  for (const Expr& argument : expr.arguments()) arguments.push_back(use_computed_columns(argument, computed));
  return expr.with_arguments(std::move(arguments));
}

std::size_t Grouping::add_key(const ast::Expression& written, const Expr& value, bool keeps_id,
                              std::vector<Prerequisite> steps) {
  if (const auto known = keys_.find(value); known != keys_.end())
    return key_positions_[known->second.column_id()];
  if (const auto known = find_written_key(written, false)) return key_positions_[known->column_id()];
  const std::string name =
      value.is_column() ? statement_.columns.name(value.column_id()) : "key" + std::to_string(keys_.size());
  const ColumnId id = keeps_id ? value.column_id() : statement_.columns.add(name, value.type());
  node_.keys.push_back({id, value});
  keys_.emplace(value, statement_.columns.reference(id));
  if (!written.as<ast::ColumnName>() && !value.is_literal()) {
    compound_keys_.emplace_back(&written, statement_.columns.reference(id));
  }
  if (!steps.empty()) unrepeatable_keys_.emplace_back(&written, statement_.columns.reference(id));
  std::ranges::move(steps, std::back_inserter(steps_));
  return key_positions_[id] = node_.keys.size() - 1;
}

Expr Grouping::add_measure(AggregateCall call, bool distinct, std::vector<Prerequisite> steps) {
  std::size_t hash = 0;
  for (const Expr& argument : call.arguments) hash = hash * 31 + argument.hash();
  if (std::ranges::all_of(call.arguments, &Expr::is_deterministic)) {
    for (auto [entry, end] = measure_index_.equal_range(hash); entry != end; ++entry) {
      const plan::Measure& measure = node_.measures[entry->second];
      if (measure.distinct == distinct && measure.call == call)
        return statement_.columns.reference(measure.id);
    }
  }
  std::ranges::move(steps, std::back_inserter(steps_));
  const ColumnId id = statement_.columns.add(call.function, call.type);
  measure_index_.emplace(hash, node_.measures.size());
  node_.measures.push_back({id, std::move(call), distinct});
  return statement_.columns.reference(id);
}

std::optional<Expr> Grouping::find_written_key(const ast::Expression& written, bool among_aliases) const {
  for (const auto& [key, column] : among_aliases ? compound_keys_ : unrepeatable_keys_) {
    if (*key == written) return column;
  }
  return std::nullopt;
}

void Grouping::note_plain_use(ColumnId id, const std::string& name, Span span) {
  if (plain_use_ || is_key(id)) return;
  const bool has_number = std::ranges::any_of(node_.keys, [](const plan::Assignment& key) {
    return key.value.is_literal() && key.value.type().is_integer();
  });
  plain_use_.emplace(ErrorCode::kInvalid,
                     "column '" + name + "' is neither in GROUP BY nor inside an aggregate", span,
                     has_number ? "to group by position, SET hive.groupby.position.alias=true" : "");
}

Plan Grouping::apply(Plan input) && {
  if (plain_use_) throw *plain_use_;
  input = apply_prerequisites(std::move(input), std::move(steps_), statement_);
  if (set_id_ && sets_.contains(id_of({}))) return aggregate_with_total(std::move(input), id_of({}));
  if (set_id_) input = repeat_for_sets(std::move(input), *set_id_);
  return statement_.make(std::move(node_), {input});
}

}  // namespace jaldi::binding
