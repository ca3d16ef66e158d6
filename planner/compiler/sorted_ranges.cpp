#include "planner/compiler/sorted_ranges.h"

#include "operators/expression/expr_proto.h"

namespace jaldi {

RowStream spread_sorted_ranges(RowStream stream, Compilation& compilation) {
  DagBuilder& builder = compilation.builder;
  const auto ranges = static_cast<std::uint32_t>(compilation.resources.pool->size());
  if (ranges == 1 || !stream.is_sorted || stream.has_many_tasks || compilation.shuffle_tasks() > 0)
    return stream;
  auto& steps = *builder.vertex(stream).mutable_step();
  int sort = steps.size() - 1;
  while (sort > 0 && steps[sort].has_project()) --sort;
  if (!steps[sort].has_sort() || steps[sort].sort().has_limit()) return stream;
  steps[sort].mutable_sort()->set_ranges(ranges);

  RowStream spread = builder.scatter(stream, "ranges", {}, ranges);
  spread.is_sorted = true;
  builder.vertex(spread).mutable_step(0)->mutable_read()->set_ordered(true);
  *builder.dag().mutable_edge()->rbegin()->mutable_partition_by() =
      to_proto(Expr::column(stream.sorted_columns, TypeKind::kInt));
  // The projections move behind the edge, where the first of them drops the range's number.
  for (int step = sort + 1; step < steps.size(); ++step) builder.add_step(spread) = steps[step];
  if (sort + 1 == steps.size()) {
    proto::Project& project = *builder.add_step(spread).mutable_project();
    for (const StreamColumn& column : spread.columns) {
      *project.add_column() =
          to_proto(spread.positioned(compilation.columns.reference(column.id)), column.name);
    }
  }
  steps.DeleteSubrange(sort + 1, steps.size() - sort - 1);
  return spread;
}

}  // namespace jaldi
