#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/dag_graph.h"
#include "planner/dag_file/dag_file.h"
#include "planner/dag_file/field_path.h"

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

/// Works out the schemas of a DAG file by making each step's stage. Its errors are FieldErrors.
class DagWalk {
 public:
  using Visit = std::function<void(const StepSite&)>;

  /// Checks the vertices and edges as the engine does. The arguments must outlive it.
  DagWalk(const proto::DagFile& file, const FunctionRegistry& functions, const Resources& resources);

  /// Visits each vertex's steps in order, producers first. A step must be bound once its visit returns.
  void run(const Visit& visit);

  [[nodiscard]] const proto::DagFile& file() const { return file_; }
  [[nodiscard]] const DagGraph& graph() const { return graph_; }
  /// The engine's DAG, without processors and keys.
  [[nodiscard]] const proto::Dag& outline() const { return outline_; }
  /// The edge from `producer` to `vertex`. Throws kInvalid if there is none.
  [[nodiscard]] int find_edge(const std::string& producer, int vertex) const;

  // For vertices that have been walked.
  [[nodiscard]] const Schema& output(std::size_t vertex) const { return outputs_[vertex].schema; }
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
  void note_result(const Schema& schema);

  const proto::DagFile& file_;
  const PipelineHost host_;
  const Resources& resources_;
  const proto::Dag outline_;
  const DagGraph graph_;
  std::vector<Rows> outputs_;
  std::optional<Schema> result_;
};

}  // namespace jaldi
