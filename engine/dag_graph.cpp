#include "engine/dag_graph.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <set>
#include <unordered_map>

#include "engine/dag.pb.h"

namespace jaldi {
namespace {

using Part = DagError::Part;
using VertexIndex = std::unordered_map<std::string_view, std::size_t>;
// Each arc leads from a consumer to a producer, and carries the position of its edge.
using Dependencies = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property,
                                           boost::property<boost::edge_index_t, std::size_t>>;

std::string quote(const std::string& name) { return "'" + name + "'"; }

std::string name_of(const proto::Edge& edge) {
  return "the edge from " + quote(edge.from()) + " to " + quote(edge.to());
}

VertexIndex index_vertices(const proto::Dag& dag) {
  if (dag.vertices().empty()) throw DagError({}, "the DAG has no vertices");
  VertexIndex index;
  for (const auto& vertex : dag.vertices()) {
    const std::size_t position = index.size();
    if (vertex.name().empty()) throw DagError({Part::kVertex, position}, "a vertex needs a name");
    if (!index.emplace(vertex.name(), position).second) {
      throw DagError({Part::kVertex, position, "name"}, "two vertices are named " + quote(vertex.name()));
    }
    if (vertex.tasks() > DagGraph::kMaxTasks) {
      throw DagError({Part::kVertex, position, "tasks"},
                     "vertex " + quote(vertex.name()) + " has more than " +
                         std::to_string(DagGraph::kMaxTasks) + " tasks",
                     {}, ErrorCode::kLimit);
    }
  }
  return index;
}

std::size_t find_vertex(const proto::Dag& dag, const VertexIndex& index, const std::string& name,
                        DagError::Place place) {
  if (const auto found = index.find(name); found != index.end()) return found->second;
  std::vector<std::string> names;
  for (const auto& vertex : dag.vertices()) names.push_back(vertex.name());
  const std::string message = "unknown vertex " + quote(name) + " in " + name_of(dag.edges(place.index));
  throw DagError(std::move(place), message, suggest_closest(name, names), ErrorCode::kUnknownName);
}

bool has_rule_for_hot_keys(const proto::Edge& edge) {
  return edge.hot_rows() != proto::Edge::KEEP_TOGETHER || !edge.null_rejecting_keys().empty();
}

void check_hot_rows(const proto::Edge& edge, std::size_t position) {
  if (!has_rule_for_hot_keys(edge)) return;
  const auto is_key = [&](std::uint32_t key) { return std::cmp_less(key, edge.keys_size()); };
  if (edge.keys().empty() || edge.has_partitioner() || !proto::Edge::HotRows_IsValid(edge.hot_rows()) ||
      !std::ranges::all_of(edge.null_rejecting_keys(), is_key)) {
    throw DagError({Part::kEdge, position, "hot_rows"},
                   name_of(edge) + " has a rule for hot keys that does not fit the keys that it hashes");
  }
}

bool can_treat_hot_keys(const proto::Dag& dag, const DagGraph::Vertex& vertex) {
  const auto has_rule = [&](std::size_t edge) { return has_rule_for_hot_keys(dag.edges(edge)); };
  const auto ruled = std::ranges::find_if(vertex.inputs, has_rule);
  if (ruled == vertex.inputs.end()) return false;
  const auto is_routed_alike = [&](std::size_t position) {
    const proto::Edge& edge = dag.edges(position);
    return edge.kind() == proto::BROADCAST || (edge.keys_size() == dag.edges(*ruled).keys_size() &&
                                               !edge.has_partitioner() && edge.group().empty());
  };
  const auto is_one_to_one = [&](std::size_t edge) { return dag.edges(edge).kind() == proto::ONE_TO_ONE; };
  return std::ranges::all_of(vertex.inputs, is_routed_alike) &&
         std::ranges::none_of(vertex.outputs, is_one_to_one);
}

void check_routing(const proto::Edge& edge, std::size_t position) {
  if (edge.kind() == proto::EDGE_KIND_UNSPECIFIED || !proto::EdgeKind_IsValid(edge.kind())) {
    throw DagError({Part::kEdge, position, "kind"}, name_of(edge) + " needs a kind",
                   "use BROADCAST, SCATTER_GATHER or ONE_TO_ONE");
  }
  if (edge.kind() != proto::SCATTER_GATHER && (!edge.keys().empty() || edge.has_partitioner())) {
    throw DagError({Part::kEdge, position, "kind"}, name_of(edge) + " is " +
                                                        proto::EdgeKind_Name(edge.kind()) +
                                                        ", so it takes neither keys nor a partitioner");
  }
}

/// Lists each vertex after all that it depends on, and refuses cycles.
class OrderVisitor : public boost::default_dfs_visitor {
 public:
  OrderVisitor(const proto::Dag& dag, std::vector<std::size_t>& order) : dag_(&dag), order_(&order) {}

  void discover_vertex(std::size_t vertex, const Dependencies& /*graph*/) { path_.push_back(vertex); }

  void finish_vertex(std::size_t vertex, const Dependencies& /*graph*/) {
    path_.pop_back();
    order_->push_back(vertex);
  }

  void back_edge(Dependencies::edge_descriptor arc, const Dependencies& graph) const {
    constexpr std::size_t kMostNames = 8;
    const std::size_t first = boost::target(arc, graph);
    const auto last = std::find(path_.rbegin(), path_.rend(), first);
    std::string cycle = quote(dag_->vertices(first).name());
    for (auto vertex = path_.rbegin(); vertex != last; ++vertex) {
      if (vertex - path_.rbegin() == kMostNames) {
        cycle += " -> ...";
        break;
      }
      cycle += " -> " + quote(dag_->vertices(*vertex).name());
    }
    throw DagError({Part::kEdge, boost::get(boost::edge_index, graph, arc)},
                   "the edges form a cycle: " + cycle + " -> " + quote(dag_->vertices(first).name()));
  }

 private:
  const proto::Dag* dag_;
  std::vector<std::size_t>* order_;
  std::vector<std::size_t> path_;
};

std::string describe(const proto::Dag& dag, const TaskCount& count) {
  if (!count.chooser) return std::to_string(count.fixed) + (count.fixed == 1 ? " task" : " tasks");
  return "as many tasks as the input of " + quote(dag.vertices(*count.chooser).name()) + " calls for";
}

}  // namespace

DagGraph::DagGraph(const proto::Dag& dag) : vertices_(dag.vertices_size()) {
  connect(dag);
  sort(dag);
  for (Vertex& vertex : vertices_) vertex.treats_hot_keys = can_treat_hot_keys(dag, vertex);
  for (const std::size_t vertex : order_) vertices_[vertex].tasks = count_tasks(dag, vertex);
  for (std::size_t position = 0; position < edges_.size(); ++position) {
    const proto::Edge& edge = dag.edges(position);
    if (edge.has_partitioner() && vertices_[edges_[position].to].tasks.chooser) {
      throw DagError({Part::kEdge, position}, name_of(edge) + " has a partitioner, so " + quote(edge.to()) +
                                                  " needs a fixed number of tasks");
    }
  }
}

void DagGraph::connect(const proto::Dag& dag) {
  const VertexIndex index = index_vertices(dag);
  std::set<std::pair<std::size_t, std::size_t>> connected;
  for (const auto& edge : dag.edges()) {
    const std::size_t position = edges_.size();
    const std::size_t from = find_vertex(dag, index, edge.from(), {Part::kEdge, position, "from"});
    const std::size_t to = find_vertex(dag, index, edge.to(), {Part::kEdge, position, "to"});
    check_routing(edge, position);
    check_hot_rows(edge, position);
    if (!connected.emplace(from, to).second) {
      throw DagError({Part::kEdge, position}, name_of(edge) + " appears twice");
    }
    edges_.push_back({from, to});
    vertices_[from].outputs.push_back(position);
    vertices_[to].inputs.push_back(position);
  }
}

void DagGraph::sort(const proto::Dag& dag) {
  Dependencies graph(vertices_.size());
  for (std::size_t edge = 0; edge < edges_.size(); ++edge) {
    boost::add_edge(edges_[edge].to, edges_[edge].from, edge, graph);
  }
  std::vector<boost::default_color_type> colors(vertices_.size());
  boost::depth_first_search(graph, OrderVisitor(dag, order_), colors.data());
}

TaskCount DagGraph::count_tasks(const proto::Dag& dag, std::size_t vertex) const {
  std::optional<TaskCount> count;
  if (const std::size_t tasks = dag.vertices(vertex).tasks()) count = TaskCount{.fixed = tasks};
  bool is_shuffled = false;
  for (const std::size_t input : vertices_[vertex].inputs) {
    const proto::Edge& edge = dag.edges(input);
    is_shuffled |= edge.kind() == proto::SCATTER_GATHER;
    if (edge.kind() != proto::ONE_TO_ONE) continue;
    const TaskCount& inherited = vertices_[edges_[input].from].tasks;
    if (count && count != inherited) {
      throw DagError({Part::kEdge, input, "kind"},
                     name_of(edge) + " is ONE_TO_ONE, but " + quote(edge.from()) + " has " +
                         describe(dag, inherited) + " and " + quote(edge.to()) + " has " +
                         describe(dag, *count),
                     "give both the same number of tasks");
    }
    count = inherited;
  }
  return count.value_or(is_shuffled ? TaskCount{.chooser = vertex} : TaskCount{.fixed = 1});
}

}  // namespace jaldi
