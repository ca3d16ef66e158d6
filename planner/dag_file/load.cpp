#include "operators/functions/function_registry.h"
#include "planner/dag_file/bind.h"
#include "planner/dag_file/bind_edges.h"
#include "planner/dag_file/bind_files.h"
#include "planner/dag_file/dag_file.h"
#include "planner/dag_file/dag_source.h"
#include "planner/dag_file/distribution_checks.h"
#include "planner/dag_file/order_checks.h"
#include "planner/dag_file/sql_lists.h"
#include "planner/dag_file/wiring_checks.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

FunctionRegistry with_settings_of(const proto::DagFile& file, FunctionRegistry functions) {
  within({{"setting"}}, [&] {
    for (const auto& [name, value] : file.setting()) functions.context.settings.set(name, value);
  });
  return functions;
}

void bind_and_check(proto::DagFile& file, const FunctionRegistry& functions, const Resources& resources,
                    bool paths_must_exist) {
  choose_range_tasks(file, thread_count(resources.settings));
  DagWalk walk(file, functions, resources);
  check_wiring(walk);
  keep_orders(file, walk);
  walk.run([&](const StepSite& site) {
    proto::Step& step = *file.mutable_vertex(site.vertex)->mutable_step(site.position);
    if (step.has_scan())
      within({{"scan"}},
             [&] { bind_files(*step.mutable_scan(), *resources.files, functions, paths_must_exist); });
    if (step.has_write()) within({{"write"}}, [&] { bind_files(*step.mutable_write(), functions); });
    bind_step(step, site);
  });
  for (int edge = 0; edge < file.edge_size(); ++edge) bind_edge(*file.mutable_edge(edge), edge, walk);
  check_distribution(walk);
  check_orders(walk);
}

}  // namespace

proto::DagFile bind_dag_file(proto::DagFile file, const FunctionRegistry& functions,
                             const Resources& resources, const DagFileOptions& options) {
  SqlLists lists;
  lists.take_apart(file);
  try {
    bind_and_check(file, with_settings_of(file, functions), resources, options.paths_must_exist);
  } catch (const FieldError& error) {
    throw lists.as_written(error);
  }
  return file;
}

proto::DagFile load_dag_file(std::string_view content, const FunctionRegistry& functions,
                             const Resources& resources, const DagFileOptions& options) {
  const bool substitutes = resources.settings.get(settings::kSubstituteVariables);
  const DagSource source(content, substitutes ? options.substitute : nullptr);
  try {
    return bind_dag_file(source.file(), functions, resources, options);
  } catch (const FieldError& error) {
    throw source.locate(error);
  }
}

}  // namespace jaldi
