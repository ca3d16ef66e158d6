#include "engine/gathered_inputs.h"

#include <algorithm>
#include <utility>

#include "engine/dag.pb.h"
#include "engine/dag_graph.h"
#include "engine/input_reads.h"

namespace jaldi {
namespace {

using Inputs = std::vector<GatheredInput>;

/// Puts the phases that read an input's edges in place of the phase that asks for the input.
class PhaseSequence {
 public:
  PhaseSequence(const Inputs& inputs, const VertexContext& vertex) : inputs_(inputs), vertex_(vertex) {}

  template <typename Next>
  std::optional<Phase> next(Next next_asked) {
    if (auto phase = read_ ? read_->next_phase() : std::nullopt) return phase;
    read_.reset();
    std::optional<Phase> phase = next_asked();
    if (!phase || !phase->input) return phase;
    if (*phase->input >= inputs_.size()) {
      throw Error(ErrorCode::kInvalid, "there is no input " + std::to_string(*phase->input));
    }
    const GatheredInput& input = inputs_[*phase->input];
    if (input.sort.empty() && input.edges.size() == 1) {
      phase->input = input.edges.front();
      return phase;
    }
    read_ = input.sort.empty() ? read_concatenated(input, std::move(*phase))
                               : read_sorted(input, std::move(*phase), vertex_);
    return read_->next_phase();
  }

  void clear() { read_.reset(); }

 private:
  const Inputs& inputs_;
  const VertexContext& vertex_;
  std::unique_ptr<Task> read_;
};

class GatheringTask final : public Task {
 public:
  GatheringTask(std::unique_ptr<Task> task, const Inputs& inputs, const VertexContext& vertex)
      : task_(std::move(task)), phases_(inputs, vertex) {}

  std::optional<Phase> next_phase() override {
    return phases_.next([this] { return task_->next_phase(); });
  }

 private:
  std::unique_ptr<Task> task_;
  PhaseSequence phases_;
};

VertexContext with_inputs(VertexContext vertex, const Inputs& inputs) {
  const std::vector<InputInfo> edges = std::exchange(vertex.inputs, {});
  for (const GatheredInput& input : inputs) {
    vertex.inputs.push_back(edges[input.edges.front()]);
    vertex.inputs.back().producer = input.name;
    vertex.inputs.back().can_be_pulled = false;
  }
  return vertex;
}

class GatheringProcessor final : public Processor {
 public:
  GatheringProcessor(const Registry::ProcessorFactory& factory, const std::string& payload, Inputs inputs,
                     const VertexContext& vertex)
      : inputs_(std::move(inputs)),
        vertex_(with_inputs(vertex, inputs_)),
        processor_(factory(payload, vertex_)),
        shared_phases_(inputs_, vertex_) {}

  std::optional<Phase> next_shared_phase() override {
    return shared_phases_.next([this] { return processor_->next_shared_phase(); });
  }
  std::unique_ptr<Task> make_task(const TaskInfo& task) override {
    return std::make_unique<GatheringTask>(processor_->make_task(task), inputs_, vertex_);
  }
  bool discard(const TaskInfo& attempt) override { return processor_->discard(attempt); }
  void release() override {
    shared_phases_.clear();
    processor_->release();
  }
  void prepare_commit() override { processor_->prepare_commit(); }
  void commit() override { processor_->commit(); }
  void abort() noexcept override {
    shared_phases_.clear();
    processor_->abort();
  }

 private:
  const Inputs inputs_;
  const VertexContext vertex_;
  std::unique_ptr<Processor> processor_;
  PhaseSequence shared_phases_;
};

std::string routing_of(proto::Edge edge) {
  edge.clear_from();
  edge.clear_description();
  return edge.SerializeAsString();
}

Inputs gather(const proto::Dag& dag, std::span<const std::size_t> edges) {
  Inputs inputs;
  std::map<std::string, std::size_t> by_name;
  for (std::size_t position = 0; position < edges.size(); ++position) {
    const proto::Edge& edge = dag.edges(edges[position]);
    const auto [entry, is_new] =
        by_name.emplace(edge.group().empty() ? edge.from() : edge.group(), inputs.size());
    if (is_new) {
      GatheredInput& input = inputs.emplace_back(entry->first);
      for (const auto& key : edge.sort())
        input.sort.push_back({key.column(), {}, key.descending(), key.nulls_first()});
    } else if (routing_of(edge) != routing_of(dag.edges(edges[inputs[entry->second].edges.front()]))) {
      throw DagError({DagError::Part::kEdge, edges[position], "group"},
                     "the edges of input '" + entry->first + "' of '" + edge.to() + "' are not all alike");
    }
    inputs[entry->second].edges.push_back(position);
  }
  return inputs;
}

}  // namespace

Registry::ProcessorFactory with_gathered_inputs(const Registry::ProcessorFactory& factory,
                                                const proto::Dag& dag, std::span<const std::size_t> edges) {
  const auto is_plain = [&](std::size_t edge) {
    return dag.edges(edge).group().empty() && dag.edges(edge).sort().empty();
  };
  if (std::ranges::all_of(edges, is_plain)) return factory;
  return [factory, inputs = gather(dag, edges)](const std::string& payload, const VertexContext& vertex) {
    return std::make_unique<GatheringProcessor>(factory, payload, inputs, vertex);
  };
}

}  // namespace jaldi
