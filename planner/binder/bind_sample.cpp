#include <algorithm>

#include "operators/expression/logic.h"
#include "operators/functions/function_registry.h"
#include "planner/binder/expression_binder.h"

namespace jaldi::binding {
namespace {

std::vector<Expr> bucket_columns_of(const plan::Scan& scan, const ColumnTable& columns) {
  std::vector<Expr> keys;
  if (!scan.table->bucketing) return keys;
  const Schema& stored = scan.table->columns;
  for (const std::string& name : scan.table->bucketing->columns)
    keys.push_back(
        columns.reference(scan.columns[std::ranges::find(stored, name, &Field::name) - stored.begin()].id));
  return keys;
}

/// A table has a version of the hash even if it has no buckets.
bool samples_by_murmur_hash(const Table& table) {
  if (table.bucketing) return table.bucketing->version == 2;
  const auto version = table.properties.find("bucketing_version");
  return version == table.properties.end() || version->second == "2";
}

Plan sample_buckets(const ast::TableSample::Bucket& bucket, plan::Scan scan, const Scope& scope,
                    const Environment& environment) {
  StatementState& statement = environment.statement;
  const std::vector<Expr> own_keys = bucket_columns_of(scan, statement.columns);
  ExpressionBinder binder(environment, scope, {.name = "TABLESAMPLE"});
  std::vector<Expr> keys;
  for (const ast::Expression& key : bucket.on) keys.push_back(binder.bind(key));
  binder.refuse_prerequisites();
  if (keys.empty()) keys = own_keys;
  if (keys.empty()) {
    throw Error(ErrorCode::kInvalid, "table '" + scan.table->full_name() + "' has no buckets to sample", {},
                "add ON and a column, or ON rand()");
  }
  const plan::Scan::BucketSample sample{static_cast<std::uint32_t>(bucket.number - 1),
                                        static_cast<std::uint32_t>(bucket.count)};
  if (keys == own_keys) scan.bucket_sample = sample;

  const auto number = [](std::uint32_t value) {
    return Expr::literal(Value::integer(value), TypeKind::kInt);
  };
  const FunctionRegistry& functions = environment.functions;
  const Expr hash = functions.call(samples_by_murmur_hash(*scan.table) ? "murmur_hash" : "hash", keys);
  const Expr remainder =
      make_call(calls::kModulo, {functions.call("&", {hash, number(INT32_MAX)}), number(sample.divisor)});
  return statement.make(plan::Filter{make_call(calls::kEqual, {remainder, number(sample.remainder)})},
                        {statement.make(std::move(scan))});
}

}  // namespace

Plan bind_sample(const ast::TableSample& sample, const BoundFrom& table, const Environment& environment) {
  if (!table.plan.as<plan::Scan>()) {
    throw Error(ErrorCode::kUnsupported,
                "TABLESAMPLE is supported only on tables and files, not on views or queries");
  }
  plan::Scan scan = *table.plan.as<plan::Scan>();
  if (const auto* bucket = std::get_if<ast::TableSample::Bucket>(&sample.amount))
    return sample_buckets(*bucket, std::move(scan), table.scope, environment);
  if (const auto* first = std::get_if<ast::TableSample::Rows>(&sample.amount))
    return environment.statement.make(plan::Limit{first->rows}, {table.plan});
  if (const auto* share = std::get_if<ast::TableSample::Percent>(&sample.amount)) {
    scan.split_sample = {.share = share->percent / 100};
  } else {
    scan.split_sample = {.bytes = std::get<ast::TableSample::Bytes>(sample.amount).bytes};
  }
  return environment.statement.make(std::move(scan));
}

}  // namespace jaldi::binding
