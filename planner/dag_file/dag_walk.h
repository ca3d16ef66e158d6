#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "planner/dag_file/dag_file.h"
#include "planner/dag_file/field_path.h"
#include "planner/dag_file/outline.h"

namespace jaldi {

/// A PARTIAL aggregate, and the columns that its expressions are over.
struct PartialAggregate {
  const proto::Aggregate& step;
  Schema input;
};

/// A step, with what is known of the rows that reach it.
struct StepSite {
  const proto::Step& step;
  int vertex;
  int position;
  const StageContext& context;
  /// The aggregate whose states those rows are, or null.
  const PartialAggregate* partial;
};

/// The hash join or merge join that `step` is, or null.
const proto::HashJoin* join_of(const proto::Step& step);
/// The name of the field of `step` that is set.
std::string operator_name(const proto::Step& step);

/// Works out the schemas of a DAG file by making each step's stage. Its errors are FieldErrors.
class DagWalk {
 public:
  using Visit = std::function<void(const StepSite&)>;

  /// Checks the vertices and edges as the engine does. The arguments must outlive it.
  DagWalk(const proto::DagFile& file, const FunctionRegistry& functions, const Resources& resources);

  /// Visits each vertex's steps in order, producers first. A step must be bound once its visit returns.
  void run(const Visit& visit);

  [[nodiscard]] const proto::DagFile& file() const { return file_; }
  [[nodiscard]] const DagGraph& graph() const { return outline_.graph; }
  [[nodiscard]] const FunctionRegistry& functions() const { return host_.functions; }
  [[nodiscard]] const proto::Dag& outline() const { return outline_.dag; }
  /// The position in the file of one of the graph's edges.
  [[nodiscard]] int written_edge(std::size_t edge) const { return outline_.written_edges[edge]; }
  /// The edge from `producer` to `vertex`. Throws kInvalid if there is none.
  [[nodiscard]] int find_edge(const std::string& producer, int vertex) const;

  // For vertices that have been walked.
  [[nodiscard]] const Schema& output(std::size_t vertex) const { return outputs_[vertex].schema; }
  [[nodiscard]] const Schema& edge_schema(int edge) const { return output(graph().edge(edge).from); }
  [[nodiscard]] std::vector<std::uint32_t> key_positions(int edge) const;
  /// The columns of the Result steps.
  [[nodiscard]] Schema result() const { return result_.value_or(Schema()); }

 private:
  struct Rows {
    Schema schema;
    std::shared_ptr<const PartialAggregate> partial;
  };

  void walk_vertex(int vertex, const Visit& visit);
  [[nodiscard]] std::shared_ptr<const PartialAggregate> partial_after(const StepSite& site,
                                                                      const Rows& input) const;
  void check_member(std::size_t edge) const;
  void note_result(const Schema& schema);

  const proto::DagFile& file_;
  const PipelineHost host_;
  const Resources& resources_;
  const Outline outline_;
  std::vector<Rows> outputs_;
  std::optional<Schema> result_;
};

}  // namespace jaldi
