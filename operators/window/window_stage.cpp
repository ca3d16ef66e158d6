#include "operators/pipeline/stages.h"
#include "operators/window/window_proto.h"
#include "operators/window/window_stream.h"

// A window is a sort, whose output passes through a WindowStream.

namespace jaldi {
namespace {

class WindowOperator final : public Operator, private Emitter {
 public:
  WindowOperator(std::unique_ptr<Operator> sorted_rows, const WindowSpec& spec, const VertexContext& vertex)
      : sorted_rows_(std::move(sorted_rows)), stream_(spec, vertex) {}

  Demand finish(Emitter& out) override {
    if (Batch ready = stream_.next(); ready.rows > 0) {
      out.emit(std::move(ready));
    } else if (sorted_rows_) {
      if (sorted_rows_->finish(*this) != Demand::kAgain) sorted_rows_.reset();
    } else if (!std::exchange(has_ended_, true)) {
      stream_.end();
    } else {
      return Demand::kEnough;
    }
    return Demand::kAgain;
  }

 private:
  void emit(Batch batch) override {
    if (batch.rows > 0) stream_.add(batch);
  }

  std::unique_ptr<Operator> sorted_rows_;
  WindowStream stream_;
  bool has_ended_ = false;
};

class WindowTask final : public StageTask {
 public:
  WindowTask(std::unique_ptr<StageTask> sort, const WindowSpec& spec, const VertexContext& vertex)
      : sort_(std::move(sort)), spec_(spec), vertex_(vertex) {}

  std::unique_ptr<Operator> make_operator(bool sole_driver) override {
    return sort_->make_operator(sole_driver);
  }

  /// Only the sort's last round has rows, and that has one driver.
  std::optional<Round> next_output() override {
    std::optional<Round> round = sort_->next_output();
    if (!round) return std::nullopt;
    round->make_operator = [this, make_sorter = std::move(round->make_operator)] {
      return std::make_unique<WindowOperator>(make_sorter(), spec_, vertex_);
    };
    return round;
  }

 private:
  std::unique_ptr<StageTask> sort_;
  const WindowSpec& spec_;
  const VertexContext& vertex_;
};

class WindowStage final : public Stage {
 public:
  WindowStage(const proto::Window& step, const StageContext& context)
      : vertex_(context.vertex), schema_(context.input) {
    const proto::Sort order = window_order(step.partition_by(), step.order_by());
    sort_ = make_stage(order, context);
    spec_.partition_keys = step.partition_by_size();
    spec_.first_key_descends = !step.order_by().empty() && step.order_by(0).descending();
    std::vector<Type> types;
    for (const proto::Sort::Key& key : order.key()) {
      types.push_back(
          spec_.keys.emplace_back(from_proto(key.value(), context.input, context.host.functions)).type());
      if (!spec_.keys.back().is_deterministic())
        throw Error(ErrorCode::kInvalid, "a window's random key must be computed by an earlier step");
    }
    for (const proto::Window::Call& call : step.call()) {
      spec_.calls.push_back(window_call_from_proto(call, std::span(types).subspan(spec_.partition_keys),
                                                   context.input, context.host.functions));
      schema_.push_back({call.name().empty() ? spec_.calls.back().call.function : call.name(),
                         spec_.calls.back().call.type});
    }
  }

  [[nodiscard]] const Schema& schema() const override { return schema_; }
  std::unique_ptr<StageTask> make_task(const TaskInfo& task) override {
    return std::make_unique<WindowTask>(sort_->make_task(task), spec_, vertex_);
  }

 private:
  const VertexContext& vertex_;
  Schema schema_;
  std::unique_ptr<Stage> sort_;
  WindowSpec spec_;
};

}  // namespace

std::unique_ptr<Stage> make_stage(const proto::Window& step, const StageContext& context) {
  return std::make_unique<WindowStage>(step, context);
}

}  // namespace jaldi
