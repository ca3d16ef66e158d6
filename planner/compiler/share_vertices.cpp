#include "planner/compiler/share_vertices.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace jaldi {
namespace {

using Vertex = proto::DagFile::Vertex;
using Edge = proto::DagFile::Edge;

void for_each_producer_name(Vertex& vertex, const std::function<void(std::string&)>& visit) {
  for (proto::Step& step : *vertex.mutable_step()) {
    if (step.has_read()) std::ranges::for_each(*step.mutable_read()->mutable_from(), visit);
    if (step.has_hash_join()) visit(*step.mutable_hash_join()->mutable_build());
    if (step.has_merge_join()) visit(*step.mutable_merge_join()->mutable_build());
    if (!step.has_scan()) continue;
    for (auto& filter : *step.mutable_scan()->mutable_key_filter()) visit(*filter.mutable_from());
  }
}

std::string stable_bytes(const google::protobuf::MessageLite& message) {
  std::string bytes;
  google::protobuf::io::StringOutputStream stream(&bytes);
  google::protobuf::io::CodedOutputStream coded(&stream);
  coded.SetSerializationDeterministic(true);
  std::ignore = message.SerializeToCodedStream(&coded);
  coded.Trim();
  return bytes;
}

class VertexSharer {
 public:
  explicit VertexSharer(proto::DagFile& dag) : dag_(dag) {
    for (Vertex& vertex : *dag.mutable_vertex()) nodes_[vertex.name()].vertex = &vertex;
    for (Edge& edge : *dag.mutable_edge()) {
      nodes_[edge.to()].inputs.push_back(&edge);
      nodes_[edge.from()].outputs.push_back(&edge);
    }
  }

  void share() {
    std::map<std::size_t, Node*> first_of_kind;
    std::vector<std::string> sinks;
    for (const Vertex& vertex : dag_.vertex()) {
      Node& node = nodes_[vertex.name()];
      if (node.outputs.empty()) sinks.push_back(vertex.name());
      if (!is_worth_sharing(node)) continue;
      const auto [first, is_new] = first_of_kind.try_emplace(kind_of(node), &node);
      if (!is_new && can_replace(*first->second, node)) replace(*first->second, node);
    }
    drop_unread(sinks);
  }

 private:
  struct Node {
    Vertex* vertex = nullptr;
    std::vector<Edge*> inputs;
    std::vector<Edge*> outputs;
    std::size_t kind = 0;
  };

  static bool is_worth_sharing(const Node& node) {
    const auto is_one_to_one = [](const Edge* edge) { return edge->kind() == proto::ONE_TO_ONE; };
    return !node.outputs.empty() && std::ranges::none_of(node.outputs, is_one_to_one) &&
           std::ranges::any_of(node.vertex->step(), &proto::Step::has_aggregate);
  }

  // The same for vertices that do the same to inputs of the same kinds.
  std::size_t kind_of(Node& node) {
    if (node.kind != 0) return node.kind;
    const auto anonymise = [&](std::string& name) { name = std::to_string(kind_of(nodes_[name])); };
    proto::DagFile shape;
    Vertex& vertex = *shape.add_vertex() = *node.vertex;
    vertex.clear_name();
    for_each_producer_name(vertex, anonymise);
    for (const Edge* input : node.inputs) {
      Edge& edge = *shape.add_edge() = *input;
      edge.clear_to();
      anonymise(*edge.mutable_from());
    }
    return node.kind = kinds_.try_emplace(stable_bytes(shape), kinds_.size() + 1).first->second;
  }

  // Two vertices have at most one edge between them.
  static bool can_replace(const Node& kept, const Node& other) {
    return std::ranges::none_of(other.outputs, [&](const Edge* edge) {
      return std::ranges::any_of(kept.outputs, [&](const Edge* own) { return own->to() == edge->to(); });
    });
  }

  void replace(Node& kept, Node& other) {
    for (Edge* edge : other.outputs) {
      for_each_producer_name(*nodes_[edge->to()].vertex, [&](std::string& name) {
        if (name == other.vertex->name()) name = kept.vertex->name();
      });
      edge->set_from(kept.vertex->name());
      kept.outputs.push_back(edge);
    }
    other.outputs.clear();
  }

  void drop_unread(std::vector<std::string> open) {
    std::set<std::string> read(open.begin(), open.end());
    while (!open.empty()) {
      const Node& node = nodes_[open.back()];
      open.pop_back();
      for (const Edge* edge : node.inputs) {
        if (read.insert(edge->from()).second) open.push_back(edge->from());
      }
    }
    google::protobuf::erase_if(*dag_.mutable_vertex(),
                               [&](const Vertex& vertex) { return !read.contains(vertex.name()); });
    google::protobuf::erase_if(*dag_.mutable_edge(),
                               [&](const Edge& edge) { return !read.contains(edge.to()); });
  }

  proto::DagFile& dag_;
  std::map<std::string, Node> nodes_;
  std::map<std::string, std::size_t> kinds_;
};

}  // namespace

void share_vertices(proto::DagFile& dag) { VertexSharer(dag).share(); }

}  // namespace jaldi
