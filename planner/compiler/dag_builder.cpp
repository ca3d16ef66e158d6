#include "planner/compiler/dag_builder.h"

#include <algorithm>

#include "operators/expression/expr_proto.h"

namespace jaldi {

RowStream DagBuilder::add_vertex(const std::string& role) {
  dag_.add_vertex()->set_name(vertex_names_.claim(role));
  return {.vertex = static_cast<std::size_t>(dag_.vertex_size() - 1)};
}

proto::DagFile::Edge& DagBuilder::connect(const RowStream& from, const RowStream& to, proto::EdgeKind kind,
                                          const ColumnIds& keys) {
  proto::DagFile::Edge& edge = *dag_.add_edge();
  edge.set_from(vertex(from).name());
  edge.set_to(vertex(to).name());
  edge.set_kind(kind);
  for (const ColumnId key : keys) edge.add_key(from.column(key).name);
  return edge;
}

void DagBuilder::project(RowStream& stream, const std::vector<plan::Assignment>& columns, UniqueNames names) {
  proto::Project step;
  std::vector<StreamColumn> result;
  bool changes_nothing = columns.size() == stream.columns.size();
  for (const auto& [id, value] : columns) {
    StreamColumn& column =
        result.emplace_back(value.is_column() ? stream.column(value.column_id()) : StreamColumn());
    const std::string old_name = column.name;
    column.name = names.claim(column.id == id && !old_name.empty() ? old_name : columns_.name(id));
    column.id = id;
    const Expr positioned = stream.positioned(value);
    *step.add_column() = to_proto(positioned, column.name);
    changes_nothing =
        changes_nothing && column.name == old_name && positioned.column_id() == result.size() - 1;
  }
  stream.columns = std::move(result);
  if (!changes_nothing) *add_step(stream).mutable_project() = std::move(step);
}

std::vector<plan::Assignment> DagBuilder::kept_columns(const RowStream& stream,
                                                       const ColumnSet& needed) const {
  std::vector<plan::Assignment> kept;
  for (const StreamColumn& column : stream.columns) {
    if (needed.contains(column.id)) kept.push_back({column.id, columns_.reference(column.id)});
  }
  return kept;
}

void DagBuilder::keep(RowStream& stream, const ColumnSet& needed) {
  project(stream, kept_columns(stream, needed));
}

RowStream DagBuilder::scatter(const RowStream& from, const std::string& role, const ColumnIds& keys,
                              std::uint32_t tasks) {
  RowStream to = add_vertex(role);
  to.columns = from.columns;
  to.has_many_tasks = tasks != 1;
  to.hashed_by = keys;
  vertex(to).set_tasks(tasks);
  add_step(to).mutable_read()->add_from(vertex(from).name());
  connect(from, to, proto::SCATTER_GATHER, keys);
  return to;
}

RowStream DagBuilder::gather(const RowStream& from, const std::string& role) {
  RowStream single = from.has_many_tasks ? scatter(from, role, {}, 1) : from;
  single.buckets.reset();
  return single;
}

}  // namespace jaldi
