#include "operators/pipeline/simple_stage.h"

namespace jaldi {
namespace {

using MakeOperator = std::function<std::unique_ptr<Operator>()>;
using MakeTask = std::function<std::unique_ptr<StageTask>(const TaskInfo&)>;

class StreamingTask final : public StageTask {
 public:
  explicit StreamingTask(const MakeOperator& make) : make_(make) {}
  std::unique_ptr<Operator> make_operator(bool /*sole_driver*/) override { return make_(); }

 private:
  const MakeOperator& make_;
};

class SourceTask final : public StageTask {
 public:
  explicit SourceTask(std::vector<Round> rounds) : rounds_(std::move(rounds)) {}
  std::optional<Round> next_output() override {
    if (next_ == rounds_.size()) return std::nullopt;
    return std::move(rounds_[next_++]);
  }

 private:
  std::vector<Round> rounds_;
  std::size_t next_ = 0;
};

class SimpleStage final : public Stage {
 public:
  SimpleStage(Schema schema, MakeTask make) : schema_(std::move(schema)), make_(std::move(make)) {}
  [[nodiscard]] const Schema& schema() const override { return schema_; }
  std::unique_ptr<StageTask> make_task(const TaskInfo& task) override { return make_(task); }

 private:
  Schema schema_;
  MakeTask make_;
};

}  // namespace

std::unique_ptr<Stage> make_streaming_stage(Schema schema, MakeOperator make_operator) {
  return make_simple_stage(std::move(schema), [make = std::move(make_operator)](const TaskInfo& /*task*/) {
    return std::make_unique<StreamingTask>(make);
  });
}

std::unique_ptr<Stage> make_simple_stage(Schema schema, MakeTask make_task) {
  return std::make_unique<SimpleStage>(std::move(schema), std::move(make_task));
}

std::unique_ptr<StageTask> make_source_task(std::vector<Round> rounds) {
  return std::make_unique<SourceTask>(std::move(rounds));
}

}  // namespace jaldi
