#include "planner/dag_file/bind.h"
#include "planner/dag_file/dag_file.h"
#include "planner/dag_file/dag_source.h"
#include "planner/dag_file/distribution_checks.h"
#include "planner/dag_file/wiring_checks.h"

namespace jaldi {
namespace {

void bind_and_check(proto::DagFile& file, const FunctionRegistry& functions, const Resources& resources) {
  within({{"setting"}}, [&] {
    for (const auto& [name, value] : file.setting()) Settings().set(name, value);
  });
  DagWalk walk(file, functions, resources);
  check_wiring(walk);
  walk.run([&](const StepSite& site) {
    bind_step(*file.mutable_vertex(site.vertex)->mutable_step(site.position), site);
  });
  for (int edge = 0; edge < file.edge_size(); ++edge) std::ignore = walk.key_positions(edge);
  check_distribution(walk);
}

}  // namespace

proto::DagFile load_dag_file(std::string_view content, const FunctionRegistry& functions,
                             const Resources& resources) {
  const DagSource source(content);
  proto::DagFile file = source.file();
  try {
    bind_and_check(file, functions, resources);
  } catch (const FieldError& error) {
    throw source.locate(error);
  }
  return file;
}

}  // namespace jaldi
