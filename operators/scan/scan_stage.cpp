#include <algorithm>
#include <utility>

#include "operators/pipeline/stages.h"
#include "operators/scan/bucket_check.h"
#include "operators/scan/row_skipper.h"
#include "operators/scan/sorted_files.h"
#include "operators/scan/split_queue.h"
#include "operators/scan/window_filter.h"

namespace jaldi {
namespace {

/// Windows grow until their survivors fill a batch, but no further than stays in the cache.
constexpr std::size_t kMostBatchesInWindow = 8;

class ScanOperator final : public Operator {
 public:
  /// It reads `claimed` first.
  ScanOperator(const ScanPlan& plan, SplitQueue& splits, const VertexContext& vertex,
               std::deque<Split> claimed)
      : plan_(plan),
        splits_(splits),
        claimed_(std::move(claimed)),
        counters_(vertex.counters),
        filter_(plan, splits.key_tests()),
        skipper_(plan, splits.key_tests(), counters_),
        batch_rows_(vertex.resources.batch_rows()),
        window_rows_(batch_rows_) {}
  ~ScanOperator() override { report_rows(); }

  Demand finish(Emitter& out) override {
    if (!reader_ && !start_split()) return splits_.is_finished(group_) ? Demand::kEnough : Demand::kAgain;
    const std::size_t rows = skipper_.next_window(*reader_, window_rows_);
    if (rows == 0) {
      reader_.reset();
      split_.reset();
      report_rows();
      return Demand::kAgain;
    }
    Batch batch = filter_.read(*reader_, *split_, rows);
    rows_read_ += rows;
    rows_yielded_ += batch.rows;
    const std::size_t batches = std::clamp<std::size_t>(rows / (batch.rows + 1), 1, kMostBatchesInWindow);
    window_rows_ = std::min(batches * batch_rows_, 2 * window_rows_);
    if (batch.rows > 0 && !plan_.bucket_columns.empty()) check_bucket(plan_, split_->path, batch);
    if (batch.rows > 0) out.emit(std::move(batch));
    return Demand::kAgain;
  }

 private:
  bool start_split() {
    split_ = claimed_.empty() ? splits_.try_claim(group_) : claimed_.front();
    if (!claimed_.empty()) claimed_.pop_front();
    if (!split_) return false;
    reader_ = split_->file->read_split(split_->index, plan_.read_columns);
    skipper_.start(*split_, *reader_);
    return true;
  }

  void report_rows() {
    counters_.add(kRowsRead, std::exchange(rows_read_, 0));
    if (!plan_.bucket_columns.empty()) counters_.add(kBucketRows, rows_yielded_);
    counters_.add(kRowsYielded, std::exchange(rows_yielded_, 0));
  }

  const ScanPlan& plan_;
  SplitQueue& splits_;
  std::deque<Split> claimed_;
  Counters& counters_;
  WindowFilter filter_;
  RowSkipper skipper_;
  const std::size_t batch_rows_;
  std::size_t window_rows_;
  SplitQueue::Group group_;
  std::optional<Split> split_;
  std::unique_ptr<SplitReader> reader_;
  std::uint64_t rows_read_ = 0;
  std::uint64_t rows_yielded_ = 0;
};

class ScanTask final : public StageTask {
 public:
  ScanTask(const ScanPlan& plan, const KeyGathering& shared_keys,
           std::span<SplitQueue::BucketListing> listings, const TaskInfo& task, const VertexContext& vertex)
      : plan_(plan),
        shared_keys_(shared_keys),
        listings_(listings),
        own_keys_(plan, *vertex.resources.memory),
        task_(task),
        vertex_{.name = vertex.name,
                .resources = vertex.resources,
                .counters = task.counters ? *task.counters : vertex.counters} {}

  std::optional<Round> next_preparation() override { return own_keys_.next_round(); }

  std::optional<Round> next_output() override {
    if (splits_) return std::nullopt;
    std::vector<KeyTest> key_tests;
    shared_keys_.append_tests(key_tests);
    own_keys_.append_tests(key_tests);
    splits_.emplace(plan_, std::move(key_tests), listings_, task_, vertex_);
    return Round{.max_drivers = plan_.is_ordered ? 1 : SIZE_MAX, .make_operator = [this] {
                   const MakeSplitSource make_source = [this](std::deque<Split> claimed) {
                     return std::make_unique<ScanOperator>(plan_, *splits_, vertex_, std::move(claimed));
                   };
                   return plan_.sorted_by.empty() ? make_source({})
                                                  : merge_sorted_files(plan_, *splits_, make_source);
                 }};
  }

 private:
  const ScanPlan& plan_;
  const KeyGathering& shared_keys_;
  const std::span<SplitQueue::BucketListing> listings_;
  KeyGathering own_keys_;
  TaskInfo task_;
  /// With the attempt's counters, so that a failed one's rows do not count.
  const VertexContext vertex_;
  std::optional<SplitQueue> splits_;
};

class ScanStage final : public Stage {
 public:
  ScanStage(const proto::Scan& step, const StageContext& context)
      : plan_(step, context),
        vertex_(context.vertex),
        shared_keys_(std::in_place, plan_, step, context),
        listings_(plan_.buckets > 0 ? plan_.locations.size() : 0) {}

  [[nodiscard]] const Schema& schema() const override { return plan_.output_schema; }
  std::optional<Round> next_shared_preparation() override { return shared_keys_->next_round(); }
  std::unique_ptr<StageTask> make_task(const TaskInfo& task) override {
    return std::make_unique<ScanTask>(plan_, *shared_keys_, listings_, task, vertex_);
  }
  void release() override { shared_keys_.reset(); }

 private:
  ScanPlan plan_;
  const VertexContext& vertex_;
  std::optional<KeyGathering> shared_keys_;
  std::vector<SplitQueue::BucketListing> listings_;
};

}  // namespace

std::unique_ptr<Stage> make_stage(const proto::Scan& step, const StageContext& context) {
  return std::make_unique<ScanStage>(step, context);
}

}  // namespace jaldi
