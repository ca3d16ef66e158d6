#include "planner/dag_file/outline.h"

#include <map>
#include <numeric>
#include <set>

#include "operators/pipeline/pipeline.h"
#include "planner/dag_file/field_path.h"

namespace jaldi {
namespace {

using Groups = std::map<std::string, const proto::DagFile::Group*>;

void check_members(const proto::DagFile::Group& group, const std::set<std::string>& vertices) {
  if (group.member_size() < 2)
    throw FieldError({}, "group '" + group.name() + "' needs at least two members");
  std::set<std::string> seen;
  for (int index = 0; index < group.member_size(); ++index) {
    const std::string& member = group.member(index);
    if (!vertices.contains(member)) {
      throw FieldError({{"member", index}}, "unknown vertex '" + member + "' in group '" + group.name() + "'",
                       suggest_closest(member, std::vector(vertices.begin(), vertices.end())));
    }
    if (!seen.insert(member).second) {
      throw FieldError({{"member", index}}, "'" + member + "' is in group '" + group.name() + "' twice");
    }
  }
}

Groups checked_groups(const proto::DagFile& file) {
  Groups groups;
  if (file.group().empty()) return groups;
  std::set<std::string> vertices;
  for (const auto& vertex : file.vertex()) vertices.insert(vertex.name());
  for (int index = 0; index < file.group_size(); ++index) {
    const auto& group = file.group(index);
    within({{"group", index}}, [&] {
      if (group.name().empty()) throw FieldError({}, "a group needs a name");
      if (vertices.contains(group.name()) || !groups.emplace(group.name(), &group).second) {
        throw FieldError({{"name"}}, "a vertex or another group is already named '" + group.name() + "'");
      }
      check_members(group, vertices);
    });
  }
  return groups;
}

proto::Edge outline_of(const proto::DagFile::Edge& written) {
  proto::Edge edge;
  edge.set_from(written.from());
  edge.set_to(written.to());
  edge.set_kind(written.kind());
  if (written.has_hive_bucket()) edge.mutable_partitioner()->set_name(kHiveBucketPartitioner);
  if (written.has_partition_by()) edge.mutable_partitioner()->set_name(kExpressionPartitioner);
  if (written.has_range()) edge.mutable_partitioner()->set_name(kRangePartitioner);
  if (written.has_partitioner()) edge.mutable_partitioner()->set_name(written.partitioner().name());
  return edge;
}

proto::Dag outline_of(const proto::DagFile& file, std::vector<int>& written_edges) {
  proto::Dag dag;
  dag.set_name(file.name());
  for (const auto& written : file.vertex()) {
    proto::Vertex& vertex = *dag.add_vertices();
    vertex.set_name(written.name());
    vertex.set_tasks(written.tasks());
  }
  for (const auto& written : file.edge()) *dag.add_edges() = outline_of(written);
  written_edges.resize(file.edge_size());
  std::iota(written_edges.begin(), written_edges.end(), 0);

  const Groups groups = checked_groups(file);
  for (int index = 0; index < file.edge_size(); ++index) {
    if (groups.contains(file.edge(index).to())) {
      throw FieldError({{"edge", index}, {"to"}}, "an edge can come from a group, but not lead to one");
    }
    const auto group = groups.find(file.edge(index).from());
    if (group == groups.end()) continue;
    dag.mutable_edges(index)->set_group(group->first);
    dag.mutable_edges(index)->set_from(group->second->member(0));
    for (int member = 1; member < group->second->member_size(); ++member) {
      proto::Edge edge = dag.edges(index);
      edge.set_from(group->second->member(member));
      *dag.add_edges() = std::move(edge);
      written_edges.push_back(index);
    }
  }
  return dag;
}

DagGraph graph_of(const proto::Dag& dag, const std::vector<int>& written_edges) {
  try {
    return DagGraph(dag);
  } catch (const DagError& error) {
    const auto& [part, index, field] = error.place();
    FieldPath path;
    if (part == DagError::Part::kVertex) path.push_back({"vertex", static_cast<int>(index)});
    if (part == DagError::Part::kEdge) path.push_back({"edge", written_edges[index]});
    if (!field.empty()) path.push_back({field});
    throw FieldError(error, path);
  }
}

}  // namespace

Outline::Outline(const proto::DagFile& file)
    : dag(outline_of(file, written_edges)), graph(graph_of(dag, written_edges)) {}

}  // namespace jaldi
