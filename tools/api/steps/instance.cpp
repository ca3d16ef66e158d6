#include "tools/api/steps/instance.h"

#include <algorithm>

#include "tools/api/rows/row_writer.h"

namespace jaldi {

class Instance::EdgeOutlet final : public api::detail::Outlet {
 public:
  EdgeOutlet(Instance& owner, Address address) : owner_(owner), step_(owner.step_), address_(address) {
    capacity = step_.vertex.resources.batch_rows();
    if (step_.recipe.output) slots = &writer_.emplace(*step_.recipe.output, *step_.output).start(capacity);
  }

  void flush() override {
    if (size == 0) return;
    owner_.queue_.emplace_back(address_, writer_->finish(std::exchange(size, 0)));
    writer_->start(capacity);
  }

  void emit(const api::Batch& batch) override {
    const auto& [schema, rows] = batch.data();
    if (!std::ranges::equal(*schema, *step_.output, {}, &Field::type, &Field::type)) {
      throw Error(ErrorCode::kType, "it emits a batch of " + Type::structure(*schema).to_string() +
                                        ", but its output is " + Type::structure(*step_.output).to_string());
    }
    flush();
    for (std::size_t first = 0; first < rows.rows; first += capacity) {
      const std::size_t count = std::min(capacity, rows.rows - first);
      owner_.queue_.emplace_back(address_, count == rows.rows ? rows : slice(rows, first, count));
    }
  }

  Outlet& to(std::string_view consumer) override {
    const std::vector<std::string>& consumers = step_.vertex.outputs;
    const auto found = std::ranges::find(consumers, consumer);
    if (found != consumers.end()) return owner_.outlet(found - consumers.begin());
    throw Error(ErrorCode::kUnknownName, "no edge leads to '" + std::string(consumer) + "'", {},
                suggest_closest(consumer, consumers));
  }

  [[nodiscard]] const api::Task& task() const override { return owner_.task_; }
  [[nodiscard]] std::vector<api::Column> columns() const override { return public_columns(*step_.output); }

 private:
  Instance& owner_;
  const UserStep& step_;
  const Address address_;
  std::optional<RowWriter> writer_;
};

Instance::Instance(const UserStep& step, const TaskInfo& task)
    : step_(step),
      counters_(task.counters ? task.counters : &step.vertex.counters),
      task_{step.vertex.name, task.index, task.count, task.attempt,
            [this](std::string_view name, std::uint64_t amount) { counters_->add(name, amount); }},
      worker_(step.call([&] { return step.recipe.make_worker(outlet({})); })) {}

Instance::~Instance() = default;

Instance::EdgeOutlet& Instance::outlet(Address address) {
  std::unique_ptr<EdgeOutlet>& outlet = outlets_[address];
  if (!outlet) outlet = std::make_unique<EdgeOutlet>(*this, address);
  return *outlet;
}

void Instance::flush() {
  step_.call([&] {
    for (const auto& [address, outlet] : outlets_) outlet->flush();
  });
}

void Instance::send(Emitter& out) {
  if (queue_.empty()) return;
  auto [address, rows] = std::move(queue_.front());
  queue_.pop_front();
  if (!address) return out.emit(std::move(rows));
  auto* edges = dynamic_cast<Outputs*>(&out);
  if (!edges)
    throw Error(ErrorCode::kInvalid, step_.culprit + " is not the last step, so it cannot use to()");
  edges->emit_to(*address, std::move(rows));
}

}  // namespace jaldi
