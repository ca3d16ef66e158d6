#include <utility>

#include "operators/expression/evaluator.h"
#include "operators/expression/expr_proto.h"
#include "operators/pipeline/stages.h"
#include "operators/sort/run_merger.h"
#include "operators/sort/run_writer.h"

namespace jaldi {
namespace {

/// The rows that are sorted have the input's columns, then the keys that are not among them.
struct SortSpec {
  Schema schema;
  std::vector<Expr> computed_keys;
  RowOrder order;
  std::size_t limit;
};

SortSpec make_spec(const proto::Sort& step, const StageContext& context) {
  std::vector<Expr> computed;
  std::vector<SortKey> keys;
  for (const proto::Sort::Key& key : step.key()) {
    const Expr value = from_proto(key.value(), context.input, context.host.functions);
    const std::size_t column = value.is_column() ? value.column_id() : context.input.size() + computed.size();
    if (!value.is_column()) computed.push_back(value);
    keys.push_back({column, value.type(), key.descending(), key.nulls_first()});
  }
  return {context.input, std::move(computed), RowOrder(std::move(keys)),
          step.has_limit() ? step.limit() : SIZE_MAX};
}

class RunMaker final : public Operator {
 public:
  RunMaker(const SortSpec& spec, SortedRuns& runs, const Resources& resources)
      : wants_rows_(spec.limit > 0),
        keys_(spec.computed_keys),
        writer_(spec.order, spec.limit, runs, resources) {}

  Demand push(const Batch& input, Emitter& /*out*/) override {
    if (!wants_rows_) return Demand::kEnough;
    Batch rows = input;
    for (Column& key : keys_.evaluate(input)) rows.columns.push_back(std::move(key));
    writer_.add(rows);
    return Demand::kMore;
  }

  Demand finish(Emitter& /*out*/) override {
    writer_.flush();
    return Demand::kEnough;
  }

 private:
  bool wants_rows_;
  Evaluator keys_;
  RunWriter writer_;
};

/// Groups of spilled runs, each of which is to become one run.
struct MergePass {
  std::vector<std::vector<SortedRun>> groups;
  std::atomic<std::size_t> next_group = 0;
};

class GroupMerger final : public Operator {
 public:
  GroupMerger(const SortSpec& spec, SortedRuns& runs, std::shared_ptr<MergePass> pass,
              const Resources& resources)
      : spec_(spec), runs_(runs), pass_(std::move(pass)), resources_(resources) {}

  Demand finish(Emitter& /*out*/) override {
    if (!merger_) {
      group_ = pass_->next_group++;
      if (group_ >= pass_->groups.size()) return Demand::kEnough;
      merger_.emplace(spec_.order, std::move(pass_->groups[group_]), runs_, spec_.limit, resources_);
    }
    if (const Batch rows = merger_->next(); rows.rows > 0) {
      runs_.spill(rows, runs_.on_disk()[group_]);
    } else {
      merger_.reset();
    }
    return Demand::kAgain;
  }

 private:
  const SortSpec& spec_;
  SortedRuns& runs_;
  std::shared_ptr<MergePass> pass_;
  const Resources& resources_;
  std::size_t group_ = 0;
  std::optional<RunMerger> merger_;
};

class FinalMerger final : public Operator {
 public:
  FinalMerger(const SortSpec& spec, SortedRuns& runs, const Resources& resources)
      : merger_(spec.order, take_all(runs), runs, spec.limit, resources),
        columns_(spec.schema.size()),
        batch_rows_(resources.batch_rows()) {}

  Demand finish(Emitter& out) override {
    if (next_row_ == block_.rows) {
      block_ = merger_.next();
      if (block_.rows == 0) return Demand::kEnough;
      block_.columns.resize(columns_);
      next_row_ = 0;
    }
    const std::size_t rows = std::min(batch_rows_, block_.rows - next_row_);
    out.emit(slice(block_, next_row_, rows));
    next_row_ += rows;
    return Demand::kAgain;
  }

 private:
  static std::vector<SortedRun> take_all(SortedRuns& runs) {
    std::vector<SortedRun> all = std::exchange(runs.in_memory(), {});
    for (SortedRun& run : std::exchange(runs.on_disk(), {})) all.push_back(std::move(run));
    return all;
  }

  RunMerger merger_;
  std::size_t columns_;
  std::size_t batch_rows_;
  Batch block_;
  std::size_t next_row_ = 0;
};

class SortTask final : public StageTask {
 public:
  SortTask(const SortSpec& spec, const VertexContext& vertex)
      : spec_(spec), resources_(vertex.resources), runs_(std::in_place, vertex) {}

  std::unique_ptr<Operator> make_operator(bool /*sole_driver*/) override {
    return std::make_unique<RunMaker>(spec_, *runs_, resources_);
  }

  std::optional<Round> next_output() override {
    if (has_merged_) {
      runs_.reset();
      return std::nullopt;
    }
    if (runs_->on_disk().size() > runs_->fan_in()) return merge_pass();
    has_merged_ = true;
    return Round{.max_drivers = 1, .make_operator = [this] {
                   return std::make_unique<FinalMerger>(spec_, *runs_, resources_);
                 }};
  }

 private:
  /// Emits nothing, but leaves fewer runs on disk. Its groups are as small as will do, so that more of them
  /// can be merged at once.
  Round merge_pass() {
    std::vector<SortedRun> runs = std::exchange(runs_->on_disk(), {});
    const std::size_t fan_in = runs_->fan_in();
    const std::size_t group_size = std::min(fan_in, 2 * (runs.size() / fan_in + 1));
    auto pass = std::make_shared<MergePass>();
    for (std::size_t run = 0; run < runs.size(); ++run) {
      if (run % group_size == 0) pass->groups.emplace_back();
      pass->groups.back().push_back(std::move(runs[run]));
    }
    runs_->on_disk().resize(pass->groups.size());
    return {.max_drivers = fan_in / group_size, .make_operator = [this, pass] {
              return std::make_unique<GroupMerger>(spec_, *runs_, pass, resources_);
            }};
  }

  const SortSpec& spec_;
  const Resources& resources_;
  std::optional<SortedRuns> runs_;
  bool has_merged_ = false;
};

class SortStage final : public Stage {
 public:
  SortStage(const proto::Sort& step, const StageContext& context)
      : spec_(make_spec(step, context)), vertex_(context.vertex) {}

  [[nodiscard]] const Schema& schema() const override { return spec_.schema; }
  std::unique_ptr<StageTask> make_task(const TaskInfo& /*task*/) override {
    return std::make_unique<SortTask>(spec_, vertex_);
  }

 private:
  SortSpec spec_;
  const VertexContext& vertex_;
};

}  // namespace

std::unique_ptr<Stage> make_stage(const proto::Sort& step, const StageContext& context) {
  return std::make_unique<SortStage>(step, context);
}

}  // namespace jaldi
