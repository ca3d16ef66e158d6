#include "tools/api/functions.h"

#include "operators/expression/expr_text.h"
#include "tools/api/rows/batch_data.h"

namespace jaldi {

UserFunction internal_function(const api::Function& function, const UserCode& code) {
  using enum api::Function::Kind;
  const std::string culprit = "function '" + function.name + "'";
  if (!function.compute) throw Error(ErrorCode::kInvalid, culprit + " has no code");
  UserFunction result{.name = function.name,
                      .help = function.help,
                      .kind = function.kind == kScalar  ? FunctionKind::kScalar
                              : function.kind == kTable ? FunctionKind::kTable
                                                        : FunctionKind::kAggregate,
                      .result = parse_type(function.result),
                      .deterministic = function.deterministic,
                      .takes_nulls = function.takes_nulls};
  if (function.parameters) result.set_parameters(*function.parameters);
  result.make_compute = [&code, culprit, compute = function.compute](const Schema& arguments) {
    return [&code, culprit, compute, schema = std::make_shared<const Schema>(arguments)](const Batch& rows) {
      const api::Batch results =
          code.scope().call(culprit, [&] { return compute(public_batch(schema, rows)); });
      const std::vector<Column>& columns = results.data().rows.columns;
      if (columns.size() != 1) throw Error(ErrorCode::kType, culprit + " must give one column");
      return columns[0];
    };
  };
  return result;
}

ParameterRow literals_of(const api::Parameters& values) {
  ParameterRow literals;
  for (const api::BoundValue& value : values) {
    const Batch& rows = value.value().data().rows;
    if (rows.rows != 1 || rows.columns.size() != 1)
      throw Error(ErrorCode::kInvalid, "a parameter is one value");
    literals.push_back(to_sql(Expr::literal(rows.columns[0].value_at(0), rows.columns[0].type()), {}));
  }
  return literals;
}

}  // namespace jaldi
