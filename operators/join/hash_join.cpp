#include <utility>

#include "operators/join/build_side.h"
#include "operators/join/prober.h"
#include "operators/join/spilled_join.h"
#include "operators/operators.pb.h"
#include "operators/pipeline/stages.h"

namespace jaldi {
namespace {

class ProbeOperator final : public Operator {
 public:
  ProbeOperator(const JoinSpec& spec, JoinTable& table, std::size_t batch_rows, bool may_stop_early)
      : columns_(spec.probe_columns),
        prober_(spec, table, batch_rows),
        yields_nothing_(may_stop_early && table.rows() == 0 && !spec.yields_unmatched_probe_rows()) {}

  Demand push(const Batch& input, Emitter& out) override {
    if (yields_nothing_) return Demand::kEnough;
    if (prober_.is_done()) prober_.start({columns_.evaluate(input), input.rows});
    prober_.step(out);
    return prober_.is_done() ? Demand::kMore : Demand::kAgain;
  }

 private:
  Evaluator columns_;
  Prober prober_;
  bool yields_nothing_;
};

class ProbeSpiller final : public Operator {
 public:
  ProbeSpiller(const JoinSpec& spec, SpilledSide& side) : columns_(spec.probe_columns), writer_(side) {}

  Demand push(const Batch& input, Emitter& /*out*/) override {
    writer_.add({columns_.evaluate(input), input.rows});
    return Demand::kMore;
  }

  Demand finish(Emitter& /*out*/) override {
    writer_.flush();
    return Demand::kEnough;
  }

 private:
  Evaluator columns_;
  SpilledSide::Writer writer_;
};

class BuildRowSource final : public Operator {
 public:
  BuildRowSource(JoinTable& table, std::size_t batch_rows) : table_(table), batch_rows_(batch_rows) {}

  Demand finish(Emitter& out) override {
    return table_.emit_build_rows(batch_rows_, out) ? Demand::kAgain : Demand::kEnough;
  }

 private:
  JoinTable& table_;
  std::size_t batch_rows_;
};

class JoinTask final : public StageTask {
 public:
  /// Builds its own side unless it is given a finished one.
  JoinTask(const std::shared_ptr<const JoinSpec>& spec, const VertexContext& vertex,
           std::shared_ptr<BuildSide> build)
      : spec_(*spec),
        vertex_(vertex),
        batch_rows_(vertex.resources.batch_rows()),
        builds_(!build),
        build_(build ? std::move(build) : std::make_shared<BuildSide>(spec, vertex)),
        spilled_probe_(std::in_place, spec_, JoinSide::kProbe, vertex) {}

  std::optional<Round> next_preparation() override { return builds_ ? build_->next_round() : std::nullopt; }

  std::unique_ptr<Operator> make_operator(bool /*sole_driver*/) override {
    // A bucket's scan must go on even if its table is empty, to find the rows that belong in another bucket.
    if (JoinTable* table = build_->table())
      return std::make_unique<ProbeOperator>(spec_, *table, batch_rows_, /*may_stop_early=*/!builds_);
    return std::make_unique<ProbeSpiller>(spec_, *spilled_probe_);
  }

  std::optional<Round> next_output() override {
    if (!std::exchange(has_probed_, true)) {
      JoinTable* table = build_->table();
      if (!table) return join_spilled_sides(spec_, build_->spilled(), *spilled_probe_, vertex_);
      if (spec_.tracks_build_rows()) {
        return Round{
            .make_operator = [this, table] { return std::make_unique<BuildRowSource>(*table, batch_rows_); }};
      }
    }
    // Later stages can use the memory for their own output rounds.
    build_.reset();
    spilled_probe_.reset();
    return std::nullopt;
  }

 private:
  const JoinSpec& spec_;
  const VertexContext& vertex_;
  std::size_t batch_rows_;
  bool builds_;
  bool has_probed_ = false;
  std::shared_ptr<BuildSide> build_;
  std::optional<SpilledSide> spilled_probe_;
};

class JoinStage final : public Stage {
 public:
  JoinStage(const proto::HashJoin& step, const StageContext& context)
      : spec_(std::make_shared<JoinSpec>(step, context)),
        vertex_(context.vertex),
        is_broadcast_(context.is_broadcast(spec_->build_vertex)),
        warm_(spec_->build_vertex, step, context.input, context) {}

  [[nodiscard]] const Schema& schema() const override { return spec_->schema; }

  std::optional<Round> next_shared_preparation() override {
    if (!is_broadcast_) return std::nullopt;
    if (!shared_build_) shared_build_ = std::make_shared<BuildSide>(spec_, vertex_, &warm_);
    return shared_build_->next_round();
  }

  std::unique_ptr<StageTask> make_task(const TaskInfo& task) override {
    if (is_broadcast_ && task.count > 1 && spec_->tracks_build_rows()) {
      throw Error(ErrorCode::kInvalid, "vertex '" + vertex_.name + "' must have one task, because its join " +
                                           "preserves the rows that '" + spec_->build_vertex +
                                           "' broadcasts");
    }
    vertex_.counters.add(spec_->keys.empty() ? "NESTED_LOOP_TASKS"
                         : is_broadcast_     ? "MAP_JOIN_TASKS"
                                             : "HASH_JOIN_TASKS",
                         1);
    // A sole task takes the table over, to free it as soon as it has been probed.
    return std::make_unique<JoinTask>(spec_, vertex_,
                                      task.count == 1 ? std::move(shared_build_) : shared_build_);
  }

  /// A sole task has taken the shared table with it.
  bool discard(const TaskInfo& attempt) override { return !is_broadcast_ || attempt.count > 1; }
  void release() override { shared_build_.reset(); }

 private:
  std::shared_ptr<const JoinSpec> spec_;
  const VertexContext& vertex_;
  bool is_broadcast_;
  WarmInput warm_;
  std::shared_ptr<BuildSide> shared_build_;
};

}  // namespace

std::unique_ptr<Stage> make_stage(const proto::HashJoin& step, const StageContext& context) {
  return std::make_unique<JoinStage>(step, context);
}

}  // namespace jaldi
