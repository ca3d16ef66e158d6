#include "operators/pipeline/pipeline.h"

#include <mutex>

#include "operators/expression/expr_proto.h"
#include "operators/expression/value_text.h"
#include "operators/partition/partitioners.h"
#include "operators/pipeline/extensions.h"
#include "operators/pipeline/operator_chain.h"
#include "operators/pipeline/payload.h"
#include "operators/pipeline/preparation.h"
#include "operators/pipeline/stages.h"
#include "operators/write/bucket_partitioner.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using Stages = std::vector<std::unique_ptr<Stage>>;

class PipelineTask final : public Task {
 public:
  PipelineTask(const Stages& stages, const TaskInfo& info, const VertexContext& vertex)
      : vertex_(vertex),
        preparation_(
            stages.size(), [this](std::size_t stage) { return stages_[stage]->next_preparation(); }, vertex) {
    for (const auto& stage : stages) stages_.push_back(stage->make_task(info));
  }

  std::optional<Phase> next_phase() override {
    if (auto phase = preparation_.next_phase()) return phase;
    for (; emitting_ < stages_.size(); ++emitting_) {
      if (emitting_ >= first_needed_) {
        if (auto round = stages_[emitting_]->next_output()) return phase_of(std::move(*round));
      }
      stages_[emitting_].reset();
    }
    return std::nullopt;
  }

 private:
  Phase phase_of(Round round) {
    Phase phase{.max_drivers = round.max_drivers};
    for (const auto& side : preparation_.side_inputs()) phase.side_inputs.push_back(side.get());
    if (round.input) phase.input = input_index(vertex_, *round.input);
    phase.make_driver = [this, round = std::move(round)] {
      std::vector<std::unique_ptr<Operator>> operators;
      operators.push_back(round.make_operator());
      for (std::size_t stage = emitting_ + 1; stage < stages_.size(); ++stage) {
        operators.push_back(stages_[stage]->make_operator(round.max_drivers == 1));
      }
      return std::make_unique<OperatorChain>(std::move(operators), emitting_, first_needed_);
    };
    return phase;
  }

  const VertexContext& vertex_;
  std::vector<std::unique_ptr<StageTask>> stages_;
  Preparation preparation_;
  std::size_t emitting_ = 0;
  std::atomic<std::size_t> first_needed_ = 0;
};

class PipelineProcessor final : public Processor {
 public:
  PipelineProcessor(const proto::Pipeline& pipeline, const VertexContext& vertex, const PipelineHost& host)
      : vertex_(vertex),
        preparation_(
            pipeline.step_size(),
            [this](std::size_t stage) { return stages_[stage]->next_shared_preparation(); }, vertex) {
    for (const auto& input : pipeline.input()) edge_schemas_[input.from()] = from_proto(input.column());
    for (const auto& step : pipeline.step()) {
      Schema input = stages_.empty() ? Schema() : stages_.back()->schema();
      stages_.push_back(make_stage(step, {std::move(input), edge_schemas_, vertex, host, stages_.size()}));
    }
  }

  std::optional<Phase> next_shared_phase() override { return preparation_.next_phase(); }
  std::unique_ptr<Task> make_task(const TaskInfo& task) override {
    return std::make_unique<PipelineTask>(stages_, task, vertex_);
  }
  bool discard(const TaskInfo& attempt) override {
    return std::ranges::all_of(stages_, [&](const auto& stage) { return stage->discard(attempt); });
  }
  void release() override { std::ranges::for_each(stages_, &Stage::release); }
  void prepare_commit() override { std::ranges::for_each(stages_, &Stage::prepare_commit); }
  void commit() override { std::ranges::for_each(stages_, &Stage::commit); }
  void abort() noexcept override { std::ranges::for_each(stages_, &Stage::abort); }

 private:
  const VertexContext& vertex_;
  std::map<std::string, Schema> edge_schemas_;
  Stages stages_;
  Preparation preparation_;
};

// Several vertices may have a Result step, but the host hears one at a time.
std::shared_ptr<const PipelineHost> with_serial_results(const PipelineHost& host) {
  auto serial = std::make_shared<PipelineHost>(host);
  serial->on_result = [&host, mutex = std::make_shared<std::mutex>()](const Batch& rows) {
    const std::scoped_lock lock(*mutex);
    if (host.on_result) host.on_result(rows);
  };
  return serial;
}

std::string describe_key(const Batch& row) {
  std::vector<std::string> values(row.columns.size());
  for (std::size_t i = 0; i < values.size(); ++i) append_display_text(row.columns[i], 0, values[i]);
  return values.size() == 1 ? values[0] : "(" + join(values, ", ") + ")";
}

}  // namespace

void register_pipeline(Registry& registry, const PipelineHost& host) {
  extensions_of(host.functions).add_partitioners(registry);
  registry.describe_row = describe_key;
  registry.processors[std::string(kPipelineProcessor)] =
      [host = with_serial_results(host)](const std::string& payload, const VertexContext& vertex) {
        return std::make_unique<PipelineProcessor>(parse_payload<proto::Pipeline>(payload), vertex, *host);
      };
  registry.partitioners[std::string(kHiveBucketPartitioner)] = make_hive_bucket_partitioner;
  registry.partitioners[std::string(kExpressionPartitioner)] =
      std::bind_front(make_expression_partitioner, std::cref(host.functions));
  registry.partitioners[std::string(kRangePartitioner)] =
      std::bind_front(make_range_partitioner, std::cref(host.functions));
}

std::unique_ptr<Stage> make_stage(const proto::Step& step, const StageContext& context) {
  switch (step.operator_case()) {
    case proto::Step::kCustom:
      return extensions_of(context.host.functions).make_stage(step.custom(), context);
    case proto::Step::kRead: return make_stage(step.read(), context);
    case proto::Step::kValues: return make_stage(step.values(), context);
    case proto::Step::kScan: return make_stage(step.scan(), context);
    case proto::Step::kFilter: return make_stage(step.filter(), context);
    case proto::Step::kProject: return make_stage(step.project(), context);
    case proto::Step::kExpand: return make_stage(step.expand(), context);
    case proto::Step::kLimit: return make_stage(step.limit(), context);
    case proto::Step::kHashJoin: return make_stage(step.hash_join(), context);
    case proto::Step::kAggregate: return make_stage(step.aggregate(), context);
    case proto::Step::kSort: return make_stage(step.sort(), context);
    case proto::Step::kResult: return make_stage(step.result(), context);
    case proto::Step::kWrite: return make_stage(step.write(), context);
    case proto::Step::kExplode: return make_stage(step.explode(), context);
    case proto::Step::kMergeJoin: return make_merge_join_stage(step.merge_join(), context);
    case proto::Step::kNumberRanges: return make_stage(step.number_ranges(), context);
    case proto::Step::kWindow: return make_stage(step.window(), context);
    case proto::Step::kTopRows: return make_stage(step.top_rows(), context);
    case proto::Step::kScript: return make_stage(step.script(), context);
    case proto::Step::OPERATOR_NOT_SET: break;
  }
  throw Error(ErrorCode::kInvalid, "a step names no operator");
}

}  // namespace jaldi
