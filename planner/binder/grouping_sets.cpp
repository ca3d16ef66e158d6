#include <utility>

#include "operators/expression/logic.h"
#include "operators/functions/function_registry.h"
#include "planner/binder/grouping.h"
#include "planner/plan/rewrite.h"

namespace jaldi::binding {
namespace {

Expr bits_literal(std::uint64_t bits) {
  return Expr::literal(Value::integer(static_cast<std::int64_t>(bits)), TypeKind::kBigInt);
}

}  // namespace

void Grouping::group_by(const std::vector<ast::GroupingSet>& sets) {
  has_group_by_ = true;
  if (sets.empty()) return;
  kGroupingKeyLimit.check(node_.keys.size());
  set_id_ = statement_.columns.add("grouping__id", TypeKind::kBigInt);
  for (const ast::GroupingSet& set : sets) sets_.insert(id_of(set));
}

std::uint64_t Grouping::id_of(const ast::GroupingSet& set) const {
  std::uint64_t absent = 0;
  for (std::size_t key = 0; key < node_.keys.size(); ++key) absent |= bit_of(key);
  for (const std::size_t key : set) absent &= ~bit_of(key);
  return absent;
}

Expr Grouping::absence_of(const std::vector<Expr>& keys, const FunctionRegistry& functions) const {
  if (keys.empty()) throw Error(ErrorCode::kType, "grouping takes one or more keys of GROUP BY");
  kGroupingKeyLimit.check(keys.size());
  Expr bits = bits_literal(0);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Expr column = keys_.contains(keys[i]) ? keys_.at(keys[i]) : keys[i];
    const auto key = column.is_column() ? key_positions_.find(column.column_id()) : key_positions_.end();
    if (key == key_positions_.end()) throw Error(ErrorCode::kInvalid, "grouping takes only keys of GROUP BY");
    if (!set_id_) continue;
    const Expr bit =
        functions.call("&", {statement_.columns.reference(*set_id_), bits_literal(bit_of(key->second))});
    const Expr moved =
        make_call(calls::kCase, {make_call(calls::kEqual, {bit, bits_literal(0)}), bits_literal(0),
                                 bits_literal(std::uint64_t{1} << (keys.size() - 1 - i))});
    bits = i == 0 ? moved : make_call(calls::kAdd, {bits, moved});
  }
  return bits;
}

Plan Grouping::repeat_for_sets(Plan input, ColumnId id) {
  ColumnTable& columns = statement_.columns;
  std::vector<plan::Assignment> computed;
  std::vector<Expr> values;
  plan::Expand expand;
  for (plan::Assignment& key : node_.keys) {
    values.push_back(columns.reference(statement_.column_for(key.value, columns.name(key.id), computed)));
    key.value = columns.reference(expand.columns.emplace_back(key.id));
  }
  for (const std::uint64_t absent : sets_) {
    std::vector<Expr>& projection = expand.projections.emplace_back();
    for (std::size_t key = 0; key < values.size(); ++key)
      projection.push_back((absent & bit_of(key)) != 0 ? Expr::literal({}, values[key].type()) : values[key]);
    projection.push_back(bits_literal(absent));
  }
  node_.keys.push_back({id, columns.reference(expand.columns.emplace_back(id))});
  return statement_.make(std::move(expand), {statement_.project(std::move(input), std::move(computed))});
}

Plan Grouping::aggregate_with_total(Plan input, std::uint64_t total_id) {
  ColumnTable& columns = statement_.columns;
  const Expr found = columns.reference(columns.add("set", TypeKind::kBigInt));
  const Expr total = columns.reference(columns.add("total", TypeKind::kBigInt));
  input = repeat_for_sets(std::move(input), found.column_id());
  std::vector<plan::Assignment> results = allow_for_missing_groups(node_, columns);
  results.push_back({*set_id_, make_call(calls::kCoalesce, {found, total})});
  const Plan joined =
      statement_.make(plan::Join{plan::JoinType::kFull, make_call(calls::kEqual, {found, total})},
                      {statement_.make(std::move(node_), {input}),
                       statement_.make(plan::Values{{total.column_id()}, {{bits_literal(total_id)}}})});
  return statement_.project(joined, std::move(results));
}

}  // namespace jaldi::binding
