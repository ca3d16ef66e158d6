#include "operators/aggregate/full_aggregate_task.h"

#include <utility>

#include "operators/aggregate/partition_merger.h"
#include "operators/aggregate/reducer.h"
#include "runtime/setting_names.h"

// Each driver reduces its rows into a table of its own. If only one did, or all tables are small, the results
// come from one table. Otherwise all states go to partitions, which drivers then merge side by side.

namespace jaldi {
namespace {

// Up to here a table is near enough to the cache that partitioning first would not be faster.
constexpr std::size_t kTrustedGroups = 1 << 18;
// What one thread can merge in about a millisecond.
constexpr std::size_t kSmallTableBytes = 2 << 20;
// When spilling is forced, so that groups get spilled more than once.
constexpr std::size_t kForcedSpillBatches = 16;

class FullAggregateTask final : public StageTask {
 public:
  FullAggregateTask(const Aggregation& aggregation, Content input, const VertexContext& vertex,
                    std::atomic<std::size_t>& groups_in_last_task)
      : aggregation_(aggregation),
        input_(input),
        vertex_(vertex),
        groups_in_last_task_(groups_in_last_task),
        batch_rows_(vertex.resources.batch_rows()),
        forces_spill_(vertex.resources.settings.get(settings::kForceSpill)) {}

  std::unique_ptr<Operator> make_operator(bool /*sole_driver*/) override {
    return std::make_unique<Collector>(*this);
  }

  std::optional<Round> next_output() override {
    if (std::exchange(has_yielded_, true)) return std::nullopt;
    groups_in_last_task_ = 0;
    if (!partitions_ && !forces_spill_) merge_small_tables();
    if (!partitions_ && tables_.empty()) {
      return aggregation_.key_types().empty() ? round<NoRowsReader>(1) : std::nullopt;
    }
    if (!partitions_ && !forces_spill_ && tables_.size() == 1) {
      groups_in_last_task_ = std::min(tables_[0]->size(), kTrustedGroups);
      return round<TableReader>(1 + tables_[0]->size() / (kBatchesPerReader * batch_rows_));
    }
    if (!tables_.empty()) {
      has_yielded_ = false;
      return round<TableSplitter>(tables_.size());
    }
    return Round{.max_drivers = StatePartitions::kCount, .make_operator = [this] {
                   return std::make_unique<PartitionMerger>(aggregation_, vertex_, *partitions_);
                 }};
  }

 private:
  static constexpr std::size_t kBatchesPerReader = 16;

  /// Sends one driver's states to the partitions, which are made only if there are any.
  class Overflow final : public Emitter {
   public:
    explicit Overflow(FullAggregateTask& task) : task_(task) {}

    void emit(Batch states) override {
      if (!writer_) writer_.emplace(task_.partitions(), task_.aggregation_);
      writer_->emit(std::move(states));
    }

    void flush() {
      if (writer_) writer_->flush();
    }

   private:
    FullAggregateTask& task_;
    std::optional<StatePartitions::Writer> writer_;
  };

  class Collector final : public Operator {
   public:
    explicit Collector(FullAggregateTask& task)
        : task_(task),
          reducer_(task.aggregation_, task.vertex_.resources,
                   {.input = task.input_,
                    .expected_groups = task.groups_in_last_task_,
                    .trusted_groups = kTrustedGroups,
                    .max_rows = task.forces_spill_ ? kForcedSpillBatches * task.batch_rows_ : SIZE_MAX}),
          overflow_(task) {}

    Demand push(const Batch& input, Emitter& /*out*/) override { return reducer_.push(input, overflow_); }

    Demand finish(Emitter& /*out*/) override {
      overflow_.flush();
      if (auto table = reducer_.take_table()) {
        const std::scoped_lock lock(task_.mutex_);
        task_.tables_.push_back(std::move(table));
      }
      return Demand::kEnough;
    }

   private:
    FullAggregateTask& task_;
    Reducer reducer_;
    Overflow overflow_;
  };

  class TableSplitter final : public Operator {
   public:
    explicit TableSplitter(FullAggregateTask& task) : task_(task), overflow_(task) {}

    Demand finish(Emitter& /*out*/) override {
      if (!table_ || !table_->has_unread()) table_ = task_.claim_table();
      if (!table_) {
        overflow_.flush();
        return Demand::kEnough;
      }
      overflow_.emit(table_->read(task_.batch_rows_, Content::kStates));
      return Demand::kAgain;
    }

   private:
    FullAggregateTask& task_;
    Overflow overflow_;
    std::unique_ptr<AggregateTable> table_;
  };

  class TableReader final : public Operator {
   public:
    explicit TableReader(FullAggregateTask& task) : task_(task) {}

    Demand finish(Emitter& out) override {
      std::optional<Batch> results = task_.read_results();
      if (!results) return Demand::kEnough;
      out.emit(std::move(*results));
      return Demand::kAgain;
    }

   private:
    FullAggregateTask& task_;
  };

  class NoRowsReader final : public Operator {
   public:
    explicit NoRowsReader(FullAggregateTask& task) : aggregation_(task.aggregation_) {}

    Demand finish(Emitter& out) override {
      out.emit(aggregation_.results_of_no_rows());
      return Demand::kEnough;
    }

   private:
    const Aggregation& aggregation_;
  };

  template <typename Worker>
  std::optional<Round> round(std::size_t max_drivers) {
    return Round{.max_drivers = max_drivers,
                 .make_operator = [this] { return std::make_unique<Worker>(*this); }};
  }

  void merge_small_tables() {
    std::size_t bytes = 0;
    for (const auto& table : tables_) bytes += table->reserved_bytes();
    if (tables_.size() < 2 || bytes > kSmallTableBytes) return;
    for (const auto& table : std::span(tables_).subspan(1)) {
      while (table->has_unread())
        tables_[0]->add(table->read(batch_rows_, Content::kStates), Content::kStates);
    }
    tables_.resize(1);
    std::ignore = tables_[0]->try_reserve();  // It is about to be emptied anyway.
  }

  StatePartitions& partitions() {
    const std::scoped_lock lock(mutex_);
    if (!partitions_) partitions_ = std::make_unique<StatePartitions>(vertex_, 0);
    return *partitions_;
  }

  std::unique_ptr<AggregateTable> claim_table() {
    const std::scoped_lock lock(mutex_);
    if (tables_.empty()) return nullptr;
    std::unique_ptr<AggregateTable> table = std::move(tables_.front());
    tables_.erase(tables_.begin());
    return table;
  }

  std::optional<Batch> read_results() {
    const std::scoped_lock lock(mutex_);
    if (tables_.empty()) return std::nullopt;
    Batch results = tables_[0]->read(batch_rows_, Content::kResults);
    if (!tables_[0]->has_unread()) tables_.clear();
    return results;
  }

  const Aggregation& aggregation_;
  const Content input_;
  const VertexContext& vertex_;
  std::atomic<std::size_t>& groups_in_last_task_;
  const std::size_t batch_rows_;
  const bool forces_spill_;
  bool has_yielded_ = false;

  std::mutex mutex_;
  std::vector<std::unique_ptr<AggregateTable>> tables_;
  std::unique_ptr<StatePartitions> partitions_;
};

}  // namespace

std::unique_ptr<StageTask> make_full_aggregate_task(const Aggregation& aggregation, Content input,
                                                    const VertexContext& vertex,
                                                    std::atomic<std::size_t>& groups_in_last_task) {
  return std::make_unique<FullAggregateTask>(aggregation, input, vertex, groups_in_last_task);
}

}  // namespace jaldi
