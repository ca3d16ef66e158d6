#include "planner/dag_file/explain.h"

#include "engine/dag_text.h"
#include "engine/dot.h"

namespace jaldi {

std::string render_plan(const proto::DagFile& bound, PlanFormat format, const FunctionRegistry& functions,
                        const Resources& resources) {
  if (format == PlanFormat::kDag) return print_dag_file(bound, DagSyntax::kText, functions, resources);
  if (format == PlanFormat::kJson) return print_dag_file(bound, DagSyntax::kJson, functions, resources);
  const proto::Dag dag = lower_dag_file(bound, functions, resources).dag;
  return format == PlanFormat::kDot ? to_dot(dag) : describe_dag(dag);
}

}  // namespace jaldi
