#include "tools/api/rows/cells.h"
#include "tools/api/steps/instance.h"
#include "tools/api/steps/operators.h"

namespace jaldi {
namespace {

using api::detail::Worker;
using RecipeKind = api::detail::Recipe::Kind;

/// Hands one input's rows to the user's code.
class Feeder final : public Operator {
 public:
  Feeder(const UserStep& step, std::shared_ptr<Instance> instance, std::size_t input)
      : step_(step), instance_(std::move(instance)), input_(input) {}

  Demand push(const Batch& input, Emitter& out) override {
    const std::scoped_lock lock(instance_->mutex);
    if (instance_->waiting() == 0 && next_row_ < input.rows) {
      step_.recipe.takes_rows ? feed_some_rows(input) : feed_batch(input);
      if (next_row_ == input.rows) instance_->flush();
    }
    instance_->send(out);
    if (instance_->waiting() > 0 || next_row_ < input.rows) return Demand::kAgain;
    next_row_ = 0;
    cells_.reset();
    return Demand::kMore;
  }

 private:
  void feed_batch(const Batch& input) {
    instance_->call(
        [&](Worker& worker) { worker.take_batch(input_, public_batch(step_.inputs[input_], input)); });
    next_row_ = input.rows;
  }

  void feed_some_rows(const Batch& input) {
    if (!cells_) cells_ = bind_cells(*step_.recipe.input, *step_.inputs[input_], input);
    pace_.run([&](std::size_t count) {
      const std::size_t first = std::exchange(next_row_, std::min(input.rows, next_row_ + count));
      instance_->call([&](Worker& worker) { worker.take_rows(*cells_, first, next_row_); });
      return instance_->waiting();
    });
  }

  const UserStep& step_;
  const std::shared_ptr<Instance> instance_;
  const std::size_t input_;
  SharedCells cells_;
  std::size_t next_row_ = 0;
  Pace pace_;
};

/// Lets the user's code emit what no input causes. It is the only driver.
class Finisher final : public Operator {
 public:
  explicit Finisher(Instance& instance) : instance_(instance) {}

  Demand finish(Emitter& out) override {
    if (has_more_ && instance_.waiting() == 0) produce();
    instance_.send(out);
    return has_more_ || instance_.waiting() > 0 ? Demand::kAgain : Demand::kEnough;
  }

 private:
  /// A slow source's rows do not wait for a batch to fill.
  void produce() {
    const auto deadline = std::chrono::steady_clock::now() + Pace::kCallTime;
    do {
      has_more_ = instance_.call([](Worker& worker) { return worker.finish(); });
      if (has_more_ && instance_.waiting() > 0) return;
    } while (has_more_ && std::chrono::steady_clock::now() < deadline);
    instance_.flush();
  }

  Instance& instance_;
  bool has_more_ = true;
};

/// The task of a step that each driver has its own copy of.
class StreamingUserTask final : public StageTask {
 public:
  StreamingUserTask(const UserStep& step, const TaskInfo& task) : step_(step), task_(task) {}

  std::unique_ptr<Operator> make_operator(bool /*sole_driver*/) override {
    if (step_.recipe.kind == RecipeKind::kCombiner) return make_combining_operator(step_);
    if (step_.recipe.kind == RecipeKind::kReducer) return make_reducing_operator(step_, task_);
    return std::make_unique<Feeder>(step_, std::make_shared<Instance>(step_, task_), 0);
  }

 private:
  const UserStep& step_;
  const TaskInfo task_;
};

/// The task of a step whose one instance sees all its rows.
class StatefulUserTask final : public StageTask {
 public:
  StatefulUserTask(const UserStep& step, std::shared_ptr<Instance> instance)
      : step_(step), instance_(std::move(instance)) {}
  ~StatefulUserTask() override { instance_->outlive_task(); }

  std::unique_ptr<Operator> make_operator(bool /*sole_driver*/) override { return feeder(0); }

  std::optional<Round> next_output() override {
    const std::size_t round = rounds_++;
    if (round < step_.from.size())
      return Round{step_.from[round], 1, [this, round] { return feeder(round); }};
    if (round > step_.from.size()) return std::nullopt;
    return Round{{}, 1, [this] { return std::make_unique<Finisher>(*instance_); }};
  }

 private:
  std::unique_ptr<Operator> feeder(std::size_t input) {
    return std::make_unique<Feeder>(step_, instance_, input);
  }

  const UserStep& step_;
  const std::shared_ptr<Instance> instance_;
  std::size_t rounds_ = 0;
};

class UserStage : public Stage {
 public:
  explicit UserStage(std::unique_ptr<const UserStep> step) : step_(std::move(step)) {}

  [[nodiscard]] const Schema& schema() const override { return *step_->output; }

  std::unique_ptr<StageTask> make_task(const TaskInfo& task) override {
    if (step_->recipe.kind != RecipeKind::kSource && step_->recipe.kind != RecipeKind::kProcessor) {
      return std::make_unique<StreamingUserTask>(*step_, task);
    }
    return std::make_unique<StatefulUserTask>(*step_, std::make_shared<Instance>(*step_, task));
  }

 protected:
  const std::unique_ptr<const UserStep> step_;
};

/// Keeps each task's sink until it is known whether its attempt counts. A retry may abort the stage and make
/// another, so it is for the RunScope to abort the committer.
class UserSinkStage final : public UserStage {
 public:
  explicit UserSinkStage(std::unique_ptr<const UserStep> step) : UserStage(std::move(step)) {
    step_->scope.expect_commit(step_->vertex.name, step_->recipe.committer);
  }

  std::unique_ptr<StageTask> make_task(const TaskInfo& task) override {
    const auto sink = std::make_shared<Instance>(*step_, task);
    const std::scoped_lock lock(mutex_);
    return std::make_unique<StatefulUserTask>(*step_, sinks_[task.index] = sink);
  }

  bool discard(const TaskInfo& attempt) override {
    const std::scoped_lock lock(mutex_);
    if (const auto sink = sinks_.extract(attempt.index)) sink.mapped()->abort();
    return true;
  }

  void prepare_commit() override {
    if (step_->recipe.committer.prepare) step_->call(step_->recipe.committer.prepare);
  }

  void commit() override {
    for (; !sinks_.empty(); sinks_.erase(sinks_.begin())) {
      sinks_.begin()->second->call([](Worker& sink) { sink.commit(); });
    }
    if (step_->recipe.committer.commit) step_->call(step_->recipe.committer.commit);
    step_->scope.note_commit(step_->vertex.name);
  }

  void abort() noexcept override {
    for (const auto& [task, sink] : std::exchange(sinks_, {})) sink->abort();
  }

 private:
  std::mutex mutex_;
  std::map<std::size_t, std::shared_ptr<Instance>> sinks_;
};

}  // namespace

std::unique_ptr<Stage> make_user_stage(std::unique_ptr<const UserStep> step) {
  if (step->recipe.kind == RecipeKind::kSink) return std::make_unique<UserSinkStage>(std::move(step));
  return std::make_unique<UserStage>(std::move(step));
}

}  // namespace jaldi
