#pragma once

#include <string>
#include <vector>

#include "planner/compiler/stream.h"
#include "planner/dag_file/dag_file.pb.h"

namespace jaldi {

/// Grows a DAG file by streams, keeping track of their columns.
class DagBuilder {
 public:
  explicit DagBuilder(const ColumnTable& columns) : columns_(columns) {}

  /// A new vertex, named after `role`, with no steps and no columns.
  RowStream add_vertex(const std::string& role);
  proto::DagFile::Vertex& vertex(const RowStream& stream) {
    return *dag_.mutable_vertex(static_cast<int>(stream.vertex));
  }
  proto::Step& add_step(const RowStream& stream) { return *vertex(stream).add_step(); }
  proto::DagFile::Edge& connect(const RowStream& from, const RowStream& to, proto::EdgeKind kind,
                                const ColumnIds& keys = {});

  /// Makes the stream yield exactly these columns, under names that `names` gives.
  void project(RowStream& stream, const std::vector<plan::Assignment>& columns, UniqueNames names = {});
  /// Drops the other columns.
  void keep(RowStream& stream, const ColumnSet& needed);
  /// The stream's columns that are among `needed`, each assigned to itself.
  [[nodiscard]] std::vector<plan::Assignment> kept_columns(const RowStream& stream,
                                                           const ColumnSet& needed) const;

  /// Continues in a new vertex of `tasks` tasks (0 for the engine's choice), each of which reads some keys'
  /// rows.
  RowStream scatter(const RowStream& from, const std::string& role, const ColumnIds& keys,
                    std::uint32_t tasks);
  /// Continues in one task.
  RowStream gather(const RowStream& from, const std::string& role);

  proto::DagFile& dag() { return dag_; }

 private:
  const ColumnTable& columns_;
  proto::DagFile dag_;
  UniqueNames vertex_names_;
};

}  // namespace jaldi
