#include <mutex>

#include "operators/partition/key_ranges.h"
#include "operators/pipeline/simple_stage.h"
#include "operators/pipeline/stages.h"
#include "operators/sort/sort_keys.h"
#include "runtime/columns/column_builder.h"
#include "runtime/columns/hash.h"
#include "runtime/sort/sorted_runs.h"

namespace jaldi {
namespace {

// A range's size is then off by some 3%.
constexpr std::size_t kSamplesPerRange = 1000;
constexpr std::size_t kLargestSample = 1 << 20;

/// An even sample of a stream of unknown length: between `size` rows and twice as many. Thread-safe.
class Sample {
 public:
  explicit Sample(std::size_t size) : size_(size) {}

  void add(const Batch& batch) {
    const std::scoped_lock lock(mutex_);
    rows_.append(batch, pick(batch.rows, stride_));
    for (; rows_.rows() > 2 * size_; stride_ *= 2) {
      const Batch all = rows_.build();
      rows_.append(all, pick(all.rows, 2));
    }
  }

  Batch build() { return rows_.build(); }

 private:
  /// One row in `stride`, at uneven steps so that a period in the rows does no harm.
  std::vector<RowId> pick(std::size_t rows, std::size_t stride) {
    std::vector<RowId> picked;
    for (RowId row = 0; row < rows; ++row) {
      if ((hash_word(++draws_) & (stride - 1)) == 0) picked.push_back(row);
    }
    return picked;
  }

  const std::size_t size_;
  std::mutex mutex_;
  BatchBuilder rows_;
  std::size_t stride_ = 1;
  std::uint64_t draws_ = 0;
};

class NumberRangesTask final : public StageTask {
 public:
  NumberRangesTask(const std::vector<SortKey>& keys, std::size_t count, const VertexContext& vertex)
      : order_(keys),
        count_(count),
        sample_(std::min(kLargestSample, kSamplesPerRange * count)),
        store_(vertex.resources, vertex.counters) {}

  std::unique_ptr<Operator> make_operator(bool /*sole_driver*/) override {
    return std::make_unique<Keeper>(*this);
  }

  std::optional<Round> next_output() override {
    pages_ = store_.take_pages();
    if (pages_.empty()) return std::nullopt;
    choose_ranges();
    return Round{.make_operator = [this] { return std::make_unique<Numberer>(*this); }};
  }

 private:
  struct Keeper final : Operator {
    explicit Keeper(NumberRangesTask& task) : task(task) {}

    Demand push(const Batch& input, Emitter& /*out*/) override {
      task.sample_.add(task.order_.keys_of(input));
      task.store_.add(compact(input));
      return Demand::kMore;
    }

    NumberRangesTask& task;
  };

  struct Numberer final : Operator {
    explicit Numberer(NumberRangesTask& task) : task(task) {}

    Demand finish(Emitter& out) override {
      const std::size_t page = task.next_page_++;
      if (page >= task.pages_.size()) return Demand::kEnough;
      Batch batch = task.store_.read(std::move(task.pages_[page]));
      FlatParts numbers{.values = Buffer::of<std::uint32_t>(batch.rows)};
      task.ranges_->find(task.order_.keys_of(batch), numbers.values.data<std::uint32_t>());
      batch.columns.push_back(Column::flat(TypeKind::kInt, batch.rows, std::move(numbers)));
      out.emit(std::move(batch));
      return Demand::kAgain;
    }

    NumberRangesTask& task;
  };

  void choose_ranges() {
    const RowOrder order = order_.over_keys();
    const Batch sample = sample_.build();
    const std::vector<RowId> sorted = order.sort(sample, sample.rows);
    std::vector<RowId> boundaries;
    for (std::size_t range = 1; range < count_; ++range)
      boundaries.push_back(sorted[range * sample.rows / count_]);
    ranges_.emplace(order, take(sample, boundaries));
  }

  const RowOrder order_;
  const std::size_t count_;
  Sample sample_;
  SortedRuns store_;
  std::vector<SortedRun::Page> pages_;
  std::atomic<std::size_t> next_page_ = 0;
  std::optional<KeyRanges> ranges_;
};

}  // namespace

std::unique_ptr<Stage> make_stage(const proto::NumberRanges& step, const StageContext& context) {
  if (step.key().empty() || step.ranges() == 0 || step.ranges() > kLargestSample) {
    throw Error(ErrorCode::kInvalid, "number_ranges needs a key, and from 1 to 1,048,576 ranges");
  }
  Schema schema = context.input;
  schema.push_back(range_column(schema));
  return make_simple_stage(
      std::move(schema),
      [keys = column_sort_keys(step.key(), context.input), count = step.ranges(), &vertex = context.vertex](
          const TaskInfo& /*task*/) { return std::make_unique<NumberRangesTask>(keys, count, vertex); });
}

}  // namespace jaldi
