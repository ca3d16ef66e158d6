#include "operators/scan/sorted_files.h"

#include <algorithm>
#include <ranges>

#include "runtime/columns/column_builder.h"

namespace jaldi {
namespace {

class FileMerger final : public Operator {
 public:
  FileMerger(const ScanPlan& plan, SplitQueue& splits, MakeSplitSource make_source)
      : order_(plan.sorted_by), splits_(splits), make_source_(std::move(make_source)) {}

  Demand finish(Emitter& out) override {
    if (make_source_) return collect_splits();
    if (files_.empty()) return Demand::kEnough;
    const auto drained = std::ranges::find_if(files_, &File::is_drained);
    if (drained == files_.end()) {
      out.emit(merge_some());
    } else if (files_.size() == 1) {
      return drained->source->finish(out);
    } else {
      refill(drained);
    }
    return Demand::kAgain;
  }

 private:
  struct File final : Emitter {
    void emit(Batch batch) override { rows.batch = std::move(batch); }
    [[nodiscard]] bool is_drained() const { return next == rows.batch.rows; }

    std::unique_ptr<Operator> source;
    PrefixedBatch rows;
    std::size_t next = 0;
  };

  Demand collect_splits() {
    if (std::optional<Split> split = splits_.try_claim(group_)) by_path_[split->path].push_back(*split);
    if (!splits_.is_finished(group_)) return Demand::kAgain;
    for (auto& [path, splits] : by_path_) files_.emplace_back().source = make_source_(std::move(splits));
    make_source_ = nullptr;
    return Demand::kAgain;
  }

  void refill(std::vector<File>::iterator file) {
    file->rows = {};
    file->next = 0;
    const Demand demand = file->source->finish(*file);
    if (file->rows.batch.rows > 0) {
      file->rows = order_.with_prefixes(std::move(file->rows.batch));
    } else if (demand != Demand::kAgain) {
      files_.erase(file);
    }
  }

  /// The batch that ends first, with the other files' rows up to there.
  Batch merge_some() {
    const auto ends_before = [&](const File& left, const File& right) {
      return order_.compare(left.rows, left.rows.batch.rows - 1, right.rows, right.rows.batch.rows - 1) < 0;
    };
    const File& first = *std::ranges::min_element(files_, ends_before);
    BatchBuilder merged;
    for (File& file : files_) {
      const auto rest =
          std::views::iota(static_cast<RowId>(file.next), static_cast<RowId>(file.rows.batch.rows));
      const auto is_due = [&](RowId row) {
        return &file == &first || order_.compare(file.rows, row, first.rows, first.rows.batch.rows - 1) <= 0;
      };
      const std::size_t due = std::ranges::partition_point(rest, is_due) - rest.begin();
      if (due > 0) merged.append(slice(file.rows.batch, file.next, due));
      file.next += due;
    }
    const Batch rows = merged.build();
    return take(rows, order_.sort(rows, rows.rows));
  }

  const RowOrder order_;
  SplitQueue& splits_;
  /// Until all splits are collected.
  MakeSplitSource make_source_;
  SplitQueue::Group group_;
  std::map<std::string, std::deque<Split>> by_path_;
  std::vector<File> files_;
};

}  // namespace

std::unique_ptr<Operator> merge_sorted_files(const ScanPlan& plan, SplitQueue& splits,
                                             MakeSplitSource make_source) {
  return std::make_unique<FileMerger>(plan, splits, std::move(make_source));
}

}  // namespace jaldi
