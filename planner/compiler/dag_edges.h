#pragma once

#include <map>
#include <optional>
#include <string>

#include "planner/dag_file/dag_file.pb.h"

namespace jaldi {

/// Adds to a finished DAG, and knows which vertex leads to which. Vertices are given by name.
class DagEdges {
 public:
  explicit DagEdges(proto::DagFile& dag);

  [[nodiscard]] std::optional<proto::EdgeKind> kind(const std::string& from, const std::string& to);
  bool leads_to(const std::string& start, const std::string& goal);

  void ensure(const std::string& from, const std::string& to, proto::EdgeKind kind);
  /// It has one task, and a name like `wanted`.
  proto::DagFile::Vertex& add_vertex(const std::string& wanted);
  /// The name of a vertex that passes on the rows of `from`, since two vertices have only one edge. A
  /// bucket's own keys would not do: they would drop a row that is in the wrong file before it is checked.
  std::string relay_of(const std::string& from);

 private:
  proto::DagFile& dag_;
  std::map<std::string, std::string> relays_;
  std::map<std::string, std::map<std::string, proto::EdgeKind>> consumers_;
};

}  // namespace jaldi
