#include "operators/merge_join/merger.h"
#include "operators/operators.pb.h"
#include "operators/pipeline/simple_stage.h"
#include "operators/pipeline/stages.h"

namespace jaldi {
namespace {

struct Builder final : Operator {
  explicit Builder(Merger& merger) : merger(merger) {}

  Demand push(const Batch& input, Emitter& /*out*/) override {
    merger.add_build(input);
    return Demand::kMore;
  }

  Demand finish(Emitter& /*out*/) override {
    merger.end_build();
    return Demand::kEnough;
  }

  Merger& merger;
};

struct Prober final : Operator {
  Prober(Merger& merger, bool is_alone) : merger(merger), is_alone(is_alone) {}

  Demand push(const Batch& input, Emitter& out) override {
    if (is_alone) return merger.probe(input, out);
    throw Error(ErrorCode::kInvalid, "the probe rows of a merge join come in no order", {},
                "put a sort step before it, or use hash_join");
  }

  Merger& merger;
  bool is_alone;
};

struct Finisher final : Operator {
  explicit Finisher(Merger& merger) : merger(merger) {}
  Demand finish(Emitter& out) override { return merger.finish(out); }

  Merger& merger;
};

class MergeJoinTask final : public StageTask {
 public:
  MergeJoinTask(const MergeJoinSpec& spec, const VertexContext& vertex)
      : join_(spec.join), merger_(spec, vertex, *side_) {}

  std::optional<Round> next_preparation() override {
    if (std::exchange(has_built_, true)) return std::nullopt;
    return Round{join_.build_vertex, 1, [this] { return std::make_unique<Builder>(merger_); }, side_};
  }

  std::unique_ptr<Operator> make_operator(bool sole_driver) override {
    return std::make_unique<Prober>(merger_, sole_driver);
  }

  std::optional<Round> next_output() override {
    if (std::exchange(has_finished_, true)) return std::nullopt;
    return Round{.max_drivers = 1, .make_operator = [this] { return std::make_unique<Finisher>(merger_); }};
  }

 private:
  const JoinSpec& join_;
  const std::shared_ptr<SideInput> side_ = std::make_shared<SideInput>();
  Merger merger_;
  bool has_built_ = false;
  bool has_finished_ = false;
};

void refuse_if(bool is_asked, const std::string& feature) {
  if (is_asked)
    throw Error(ErrorCode::kUnsupported, "a merge join cannot be " + feature, {}, "use hash_join");
}

MergeJoinSpec make_spec(const proto::HashJoin& step, const StageContext& context) {
  JoinSpec join(step, context);
  refuse_if(join.null_aware, "null_aware");
  refuse_if(join.keys.empty(), "without keys");
  std::vector<MergeOrder::Key> keys;
  std::vector<std::size_t> probe_keys;
  std::vector<std::size_t> build_keys;
  for (const JoinKey& key : join.keys) {
    const bool descending = step.key(static_cast<int>(keys.size())).descending();
    keys.push_back({join.probe_columns[key.probe].type(), descending, key.null_safe});
    probe_keys.push_back(key.probe);
    build_keys.push_back(key.build);
  }
  return {std::move(join), MergeOrder(std::move(keys)), std::move(probe_keys), std::move(build_keys)};
}

}  // namespace

std::unique_ptr<Stage> make_merge_join_stage(const proto::HashJoin& step, const StageContext& context) {
  const auto spec = std::make_shared<const MergeJoinSpec>(make_spec(step, context));
  return make_simple_stage(spec->join.schema, [spec, &vertex = context.vertex](const TaskInfo& /*task*/) {
    vertex.counters.add("MERGE_JOIN_TASKS", 1);
    return std::make_unique<MergeJoinTask>(*spec, vertex);
  });
}

}  // namespace jaldi
