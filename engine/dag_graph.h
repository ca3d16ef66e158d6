#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/error.h"

namespace jaldi {

namespace proto {
class Dag;
}

/// A fault in a DAG, with the part that is to blame.
class DagError : public Error {
 public:
  enum class Part { kDag, kVertex, kEdge };
  struct Place {
    Part part = Part::kDag;
    std::size_t index = 0;
    /// The name of one of the part's fields, or empty.
    std::string field;
  };

  DagError(Place place, std::string message, std::string hint = {}, ErrorCode code = ErrorCode::kInvalid)
      : Error(code, std::move(message), {}, std::move(hint)), place_(std::move(place)) {}

  [[nodiscard]] const Place& place() const { return place_; }

 private:
  Place place_;
};

struct TaskCount {
  /// 0 if the count is chosen while the DAG runs.
  std::size_t fixed = 0;
  /// Then, the vertex whose input chooses it: this one, or one that it follows by ONE_TO_ONE edges.
  std::optional<std::size_t> chooser;

  bool operator==(const TaskCount&) const = default;
};

/// The shape of a valid DAG. Vertices and edges are known by their positions in it.
class DagGraph {
 public:
  static constexpr std::size_t kMaxTasks = 1'000'000;

  struct Vertex {
    std::vector<std::size_t> inputs;
    std::vector<std::size_t> outputs;
    TaskCount tasks;
    /// Whether an edge allows it, and no edge ties a task's rows to their keys in another way.
    bool treats_hot_keys = false;
  };
  struct Edge {
    std::size_t from = 0;
    std::size_t to = 0;
  };

  /// Throws DagError. It does not look at processors.
  explicit DagGraph(const proto::Dag& dag);

  [[nodiscard]] const Vertex& vertex(std::size_t index) const { return vertices_[index]; }
  [[nodiscard]] const Edge& edge(std::size_t index) const { return edges_[index]; }
  /// Every vertex, after its producers.
  [[nodiscard]] const std::vector<std::size_t>& order() const { return order_; }

 private:
  void connect(const proto::Dag& dag);
  void sort(const proto::Dag& dag);
  [[nodiscard]] TaskCount count_tasks(const proto::Dag& dag, std::size_t vertex) const;

  std::vector<Vertex> vertices_;
  std::vector<Edge> edges_;
  std::vector<std::size_t> order_;
};

}  // namespace jaldi
