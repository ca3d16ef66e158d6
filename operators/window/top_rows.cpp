#include "operators/pipeline/simple_stage.h"
#include "operators/pipeline/stages.h"
#include "operators/sort/sort_keys.h"
#include "operators/window/leader_filter.h"
#include "operators/window/row_numbering.h"
#include "operators/window/window_proto.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {
namespace {

constexpr std::size_t kBatchesAtOnce = 16;
constexpr std::size_t kMostBytes = 4 << 20;
/// After sorting rows in vain, it lets this many times as many pass, and twice that the next time.
constexpr std::size_t kFirstPause = 16;

struct TopRowsSpec {
  RowOrder order;
  std::size_t partition_keys;
  std::uint64_t rows;
  RowNumbering numbering;
};

class TopRowsOperator final : public Operator {
 public:
  TopRowsOperator(TopRowsSpec spec, const Resources& resources)
      : spec_(std::move(spec)), most_rows_(kBatchesAtOnce * resources.batch_rows()) {
    if (spec_.rows == 1 && spec_.partition_keys > 0 && spec_.partition_keys < spec_.order.keys().size())
      leaders_.emplace(spec_.order.keys(), spec_.partition_keys, *resources.memory);
  }

  Demand push(const Batch& all_rows, Emitter& out) override {
    const Batch input = leaders_ ? leaders_->apply(all_rows) : all_rows;
    if (input.rows == 0) return Demand::kMore;
    if (rows_to_pass_ > 0) {
      rows_to_pass_ -= std::min(rows_to_pass_, input.rows);
      out.emit(input);
      return Demand::kMore;
    }
    buffer_.append(input);
    if (buffer_.rows() < most_rows_ && buffer_.allocated_bytes() < kMostBytes) return Demand::kMore;
    const std::size_t seen = buffer_.rows();
    Batch kept = take_top_rows();
    if (kept.rows <= seen / 8) {
      buffer_.append(kept);
      return Demand::kMore;
    }
    if (kept.rows > seen / 2) rows_to_pass_ = seen * std::exchange(pause_, 2 * pause_);
    out.emit(std::move(kept));
    return Demand::kMore;
  }

  Demand finish(Emitter& out) override {
    if (buffer_.rows() > 0) out.emit(take_top_rows());
    return Demand::kEnough;
  }

 private:
  Batch take_top_rows() {
    const Batch rows = buffer_.build();
    std::vector<RowId> order = spec_.order.sort(rows, SIZE_MAX);
    const Column numbers =
        spec_.numbering.next(StartFinder(spec_.partition_keys).find(take(spec_.order.keys_of(rows), order)));
    std::size_t kept = 0;
    for (std::size_t i = 0; i < order.size(); ++i) {
      order[kept] = order[i];
      kept += numbers.values<std::uint32_t>()[i] <= spec_.rows;
    }
    return take(rows, std::span(order).first(kept));
  }

  TopRowsSpec spec_;
  std::size_t most_rows_;
  std::optional<LeaderFilter> leaders_;
  BatchBuilder buffer_;
  std::size_t rows_to_pass_ = 0;
  std::size_t pause_ = kFirstPause;
};

}  // namespace

std::unique_ptr<Stage> make_stage(const proto::TopRows& step, const StageContext& context) {
  const TopRowsSpec spec{
      RowOrder(column_sort_keys(window_order(step.partition_by(), step.order_by()).key(), context.input)),
      static_cast<std::size_t>(step.partition_by_size()), step.rows(),
      *RowNumbering::of(step.with_ties() ? "rank" : "row_number")};
  return make_streaming_stage(context.input, [spec, &resources = context.vertex.resources] {
    return std::make_unique<TopRowsOperator>(spec, resources);
  });
}

}  // namespace jaldi
