#include "planner/binder/hypothetical_rank.h"

#include <cmath>

#include "operators/expression/logic.h"
#include "operators/functions/function_registry.h"

namespace jaldi::binding {
namespace {

constexpr std::size_t kOperandsOfKey = 4;

/// Whether the row comes before the hypothetical one, or `on_tie` if they are peers.
Expr comes_before(std::span<const Expr> operands, bool nulls_are_largest, bool on_tie) {
  std::vector<Expr> cases;
  for (; !operands.empty(); operands = operands.subspan(kOperandsOfKey)) {
    const Expr &key = operands[0], &value = operands[1];
    const bool descends = operands[2] == Expr::boolean(true);
    const bool says_nulls_first =
        operands[3].value().is_null() ? descends == nulls_are_largest : operands[3] == Expr::boolean(true);
    // In Hive, DESC also turns the place of NULLs round.
    const Expr& first_if_null = says_nulls_first != descends ? key : value;
    cases.push_back(make_call(calls::kNot, {make_call(calls::kNullSafeEqual, {key, value})}));
    cases.push_back(
        make_call(calls::kCoalesce, {make_call(descends ? calls::kGreater : calls::kLess, {key, value}),
                                     make_call(calls::kIsNull, {first_if_null})}));
  }
  cases.push_back(Expr::boolean(on_tie));
  return make_call(calls::kCase, std::move(cases));
}

}  // namespace

Expr hypothetical_rank(std::string_view name, std::span<const Expr> operands, bool nulls_are_largest,
                       const AddMeasure& add_measure) {
  name.remove_suffix(ast::kWithinGroup.size());
  const bool is_dense = name == "dense_rank";
  std::vector<Expr> keys;
  for (std::size_t i = 0; i < operands.size(); i += kOperandsOfKey) keys.push_back(operands[i]);
  const Expr counted = is_dense ? FunctionRegistry::builtin().call("struct", keys) : Expr::boolean(true);
  const Expr if_before =
      make_call(calls::kCase, {comes_before(operands, nulls_are_largest, name == "cume_dist"), counted,
                               Expr::literal({}, counted.type())});
  const Expr before = add_measure(make_aggregate_call("count", {if_before}), is_dense);
  const auto one_more = [](const Expr& count) { return make_call(calls::kAdd, {count, Expr::integer(1)}); };
  if (is_dense || name == "rank") return one_more(before);

  const Expr rows = add_measure(make_aggregate_call("count", {}), false);
  const auto share = [](const Expr& part, const Expr& whole) {
    return make_call(calls::kDivide, {make_cast(part, TypeKind::kDouble), whole});
  };
  if (name == "cume_dist") return share(one_more(before), one_more(rows));
  return make_call(calls::kCoalesce,
                   {share(before, rows), Expr::literal(Value::floating(NAN), TypeKind::kDouble)});
}

}  // namespace jaldi::binding
