#include "planner/compiler/compiler.h"

#include "operators/expression/expr_proto.h"
#include "planner/compiler/plan_compiler.h"
#include "planner/compiler/share_vertices.h"
#include "planner/compiler/stream_buckets.h"
#include "planner/optimizer/optimizer.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

// Each output becomes a column of its own, under its name, even if the query yields one column twice.
void project_outputs(RowStream& stream, const PlanOutput& query, Compilation& compilation) {
  std::vector<plan::Assignment> columns;
  for (const ColumnId id : query.outputs) {
    const std::string name = columns.size() < query.output_names.size() ? query.output_names[columns.size()]
                                                                        : compilation.columns.name(id);
    columns.push_back(
        {compilation.columns.add(name, compilation.columns.type(id)), compilation.columns.reference(id)});
  }
  compilation.builder.project(stream, columns);
}

void compile_to_sink(const Plan& plan, const PlanOutput& output, Compilation& compilation) {
  RowStream stream = compile_plan(plan, {output.outputs.begin(), output.outputs.end()}, compilation);
  project_outputs(stream, output, compilation);
  if (output.target) {
    write_stream(std::move(stream), *output.target, compilation);
  } else {
    compilation.builder.add_step(checked(stream, compilation)).mutable_result();
  }
}

}  // namespace

proto::DagFile compile_query(BoundQuery query, const FunctionRegistry& functions,
                             const Resources& resources) {
  Estimator estimator(*resources.files, functions);
  Compilation compilation{query.columns, estimator, resources};
  compilation.hints.expect(query.plan);
  optimize(query, estimator, resources.settings);
  if (!query.target) query.plan = with_one_sorted_task(query.plan);
  compilation.may_stop_early = may_stop_early(query.plan);
  if (query.branches.empty()) compile_to_sink(query.plan, query, compilation);
  for (std::size_t i = 0; i < query.branches.size(); ++i) {
    compile_to_sink(query.plan.input(i), query.branches[i], compilation);
  }
  compilation.hints.warn();
  proto::DagFile dag = std::move(compilation.builder.dag());
  dag.set_version(1);
  compilation.key_filters.add_to(dag);
  if (resources.settings.get(settings::kOptimizer) && is_deterministic(query.plan)) share_vertices(dag);
  return dag;
}

}  // namespace jaldi
