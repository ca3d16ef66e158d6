#include "planner/dag_file/bind.h"

#include <algorithm>

#include "operators/aggregate/aggregate_proto.h"
#include "operators/expression/logic.h"
#include "operators/formats/format.h"
#include "planner/binder/sql_expression.h"

namespace jaldi {
namespace {

using Role = ExpressionSlot::Role;

/// Binds SQL text with `bind`. A name beside the text overrules the one in it.
template <typename Bound>
Named<Bound> bind_text(Named<Bound> (*bind)(std::string_view, const Schema&, const FunctionRegistry&),
                       const proto::Expression& written, const Schema& input,
                       const FunctionRegistry& functions) {
  Named<Bound> named = within({{"sql"}}, [&] { return bind(written.sql(), input, functions); });
  if (!written.name().empty()) named.name = written.name();
  return named;
}

void check_declared_type(const proto::Expression& written, const Type& type) {
  if (written.type().empty()) return;
  within({{"type"}}, [&] {
    if (parse_type(written.type()) == type) return;
    throw Error(ErrorCode::kType, "the expression is " + type.to_string() + ", not " + written.type());
  });
}

proto::Expression bind_measure(const proto::Expression& written, const Schema& input,
                               const FunctionRegistry& functions) {
  if (!written.has_sql()) return to_proto(aggregate_from_proto(written, input, functions), written.name());
  const auto [call, name] = bind_text(bind_sql_aggregate, written, input, functions);
  check_declared_type(written, call.type);
  return to_proto(call, name);
}

void infer_columns(proto::Scan& scan, FileSystem& files) {
  const Format* format = within({{"format"}}, [&] { return &find_format(scan.format().name()); });
  for (int index = 0; index < scan.location_size() && scan.column().empty(); ++index) {
    within({{"location", index}, {"path"}}, [&] {
      const std::vector<FileStatus> found = list_data_files(files, scan.location(index).path());
      const auto file = std::ranges::find_if(found, [](const FileStatus& status) { return status.size > 0; });
      if (file != found.end()) to_proto(format->infer_schema(files.open(file->path)), *scan.mutable_column());
    });
  }
  if (scan.column().empty())
    throw Error(ErrorCode::kInvalid, "the scan has no file to take its columns from");
}

void infer_final(proto::Aggregate& aggregate, const PartialAggregate* partial) {
  if (!aggregate.key().empty() || !aggregate.measure().empty()) return;
  if (!partial) {
    throw Error(ErrorCode::kInvalid, "a FINAL aggregate needs the rows of a PARTIAL one", {},
                "leave out the mode to aggregate rows as they are");
  }
  *aggregate.mutable_key() = partial->step.key();
  *aggregate.mutable_measure() = partial->step.measure();
}

/// States do not say what they are states of, and those of min would pass for those of max.
void check_same_functions(const proto::Aggregate& final, const proto::Aggregate& partial) {
  const auto function = [](const proto::Expression& measure) { return measure.call().function(); };
  if (std::ranges::equal(final.measure(), partial.measure(), {}, function, function)) return;
  throw Error(ErrorCode::kInvalid, "a FINAL aggregate must call the same functions as its PARTIAL one");
}

void unify_types(proto::HashJoin::Key& key, const Schema& build_columns, const StageContext& context) {
  if (key.probe().type() == key.build().type()) return;
  const Expr equality =
      make_call(calls::kEqual, {from_proto(key.probe(), context.input, context.host.functions),
                                from_proto(key.build(), build_columns, context.host.functions)});
  const std::vector<Expr>& sides = equality.arguments();
  const Type type = common_type(sides.at(0).type(), sides.at(1).type());
  *key.mutable_probe() = to_proto(make_cast(sides[0], type));
  *key.mutable_build() = to_proto(make_cast(sides[1], type));
}

}  // namespace

proto::Expression bind_expression(const proto::Expression& written, const ExpressionSlot& slot,
                                  const FunctionRegistry& functions) {
  if (slot.role == Role::kMeasure) return bind_measure(written, slot.input, functions);
  auto [expr, name] = written.has_sql()
                          ? bind_text(bind_sql_expression, written, slot.input, functions)
                          : Named<Expr>{from_proto(written, slot.input, functions), written.name()};
  check_declared_type(written, expr.type());
  if (slot.type && expr.type() != *slot.type) expr = fold_constants(make_cast(expr, *slot.type));
  return to_proto(expr, slot.role == Role::kColumn ? name : written.name());
}

void bind_step(proto::Step& step, const StepSite& site) {
  const StageContext& context = site.context;
  if (step.has_scan() && step.scan().column().empty()) {
    within({{"scan"}}, [&] { infer_columns(*step.mutable_scan(), *context.vertex.resources.files); });
  }
  const bool is_final = step.aggregate().mode() == proto::Aggregate::FINAL;
  for_each_expression(step, site, [&](proto::Expression& expression, const ExpressionSlot& slot) {
    // The trees of a FINAL aggregate give only names and types, whatever columns they mention.
    if (!is_final || expression.has_sql())
      expression = bind_expression(expression, slot, context.host.functions);
  });
  if (is_final) infer_final(*step.mutable_aggregate(), site.partial);
  if (is_final && site.partial) check_same_functions(step.aggregate(), site.partial->step);
  for (int index = 0; index < step.hash_join().key_size(); ++index) {
    proto::HashJoin& join = *step.mutable_hash_join();
    within({{"hash_join"}, {"key", index}},
           [&] { unify_types(*join.mutable_key(index), context.edge_schema(join.build()), context); });
  }
}

}  // namespace jaldi
