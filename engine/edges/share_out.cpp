#include "engine/edges/share_out.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/columns/hash.h"

namespace jaldi {
namespace {

// In tasks' shares of the input: a key above the first is cut into pieces of the second.
constexpr double kLargestWholeKey = 0.5;
constexpr double kPiece = 0.25;

struct Amount {
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;

  void add(const Page& page) {
    rows += page.rows();
    bytes += page.bytes();
  }
};

/// The rows that one edge has set apart for one key.
struct HotRun {
  EdgeRun* edge;
  HotKeyPtr key;
  Amount amount;

  [[nodiscard]] bool concerns_no_other_row() const {
    return std::ranges::any_of(edge->routing().null_rejecting_keys, [&](std::uint32_t position) {
      return key->values.columns[position].is_null(0);
    });
  }
};

struct Split {
  HotRun run;
  std::size_t pieces;
  std::vector<PagePtr> pages;
};

class Dealer {
 public:
  Dealer(std::span<EdgeRun* const> shuffles, std::size_t pinned_tasks, const TaskSizer& sizer)
      : shuffles_(shuffles),
        partitions_(shuffles.front()->routing().partitions),
        sizer_(sizer),
        is_pinned_(pinned_tasks > 0) {
    for (std::uint32_t partition = 0; partition < partitions_; ++partition) measure(partition);
    tasks_ = is_pinned_ ? pinned_tasks : sizer.tasks_for(total_.bytes);
  }

  TaskLayout share_out() {
    for (const std::vector<HotRun>& runs : hot_keys_) choose_splits(runs);
    TaskLayout layout = is_pinned_ ? TaskLayout{tasks_} : lay_out_ranges(partition_bytes(), tasks_);
    for (const Split& split : splits_) layout.tasks = std::max(layout.tasks, split.pieces);
    for (const Split& split : splits_) deal(split, layout);
    return layout;
  }

 private:
  void measure(std::uint32_t partition) {
    const std::size_t first_key = hot_keys_.size();
    for (EdgeRun* edge : shuffles_) {
      for (const PagePtr& page : edge->partitions()[partition].pages()) {
        total_.add(*page);
        if (page->key()) run_of(edge, page->key(), first_key).amount.add(*page);
      }
    }
  }

  HotRun& run_of(EdgeRun* edge, const HotKeyPtr& key, std::size_t first_key) {
    const auto known = std::find_if(hot_keys_.begin() + first_key, hot_keys_.end(),
                                    [&](const std::vector<HotRun>& runs) { return *runs[0].key == *key; });
    std::vector<HotRun>& runs = known != hot_keys_.end() ? *known : hot_keys_.emplace_back();
    if (runs.empty() || runs.back().edge != edge) runs.push_back({edge, key});
    return runs.back();
  }

  /// Of the runs of one key, at most one may be split, since the others must then be copied whole.
  void choose_splits(const std::vector<HotRun>& runs) {
    const HotRun* largest = nullptr;
    std::size_t unthinned = 0;
    for (const HotRun& run : runs) {
      const HotRows rule = run.edge->routing().hot_rows;
      unthinned += rule != HotRows::kThin ? 1 : 0;
      if (run.concerns_no_other_row()) {
        split(run, false);
      } else if (rule == HotRows::kSplit && (!largest || run.amount.rows > largest->amount.rows)) {
        largest = &run;
      }
    }
    if (largest) split(*largest, unthinned > 1);
  }

  /// A key that is hot on two edges `multiplies` rows, and so is more work than its size tells.
  void split(const HotRun& run, bool multiplies) {
    const auto part = [](double some, double all) { return some / std::max(all, 1.0); };
    const double shares = static_cast<double>(tasks_) *
                          std::max(part(run.amount.rows, total_.rows), part(run.amount.bytes, total_.bytes));
    const std::uint64_t stated_rows = sizer_.hot_key_rows();
    if (stated_rows > 0 ? run.amount.rows <= stated_rows : shares < kLargestWholeKey && !multiplies) return;
    const std::size_t wanted = std::max<std::size_t>(
        {2, static_cast<std::size_t>(std::ceil(shares / kPiece)), multiplies ? sizer_.threads() : 0});
    const std::size_t pieces = std::min<std::size_t>({wanted, tasks_, run.amount.rows});
    if (pieces > 1) splits_.push_back({run, pieces, run.edge->withdraw(*run.key)});
  }

  [[nodiscard]] std::vector<std::uint64_t> partition_bytes() const {
    std::vector<std::uint64_t> bytes(partitions_);
    for (EdgeRun* edge : shuffles_) {
      for (std::uint32_t partition = 0; partition < partitions_; ++partition) {
        bytes[partition] += edge->partitions()[partition].bytes();
      }
    }
    return bytes;
  }

  /// The first piece goes to the task of the key's partition, which has all other rows of that key already.
  void deal(const Split& split, const TaskLayout& layout) {
    const std::uint32_t partition = partition_of(split.run.key->hash, partitions_);
    std::vector<std::uint32_t> tasks{is_pinned_ ? partition : layout.task_of_partition[partition]};
    while (tasks.size() < split.pieces) {
      if (const std::uint32_t task = next_task_++ % layout.tasks; task != tasks.front())
        tasks.push_back(task);
    }
    deal_pieces(split, tasks);
    if (split.run.concerns_no_other_row()) return;
    for (EdgeRun* edge : shuffles_) {
      if (edge != split.run.edge) deal_copies(*edge, partition, split.run.key, std::span(tasks).subspan(1));
    }
  }

  static void deal_pieces(const Split& split, std::span<const std::uint32_t> tasks) {
    std::uint64_t dealt = 0;
    std::size_t piece = 0;
    const auto end_of_piece = [&] { return split.run.amount.rows * (piece + 1) / tasks.size(); };
    for (const PagePtr& page : split.pages) {
      for (std::size_t first = 0, rows = 0; first < page->rows(); first += rows, dealt += rows) {
        if (dealt == end_of_piece()) ++piece;
        rows = std::min<std::uint64_t>(page->rows() - first, end_of_piece() - dealt);
        const auto cut = [first, rows](const Batch& whole) { return slice(whole, first, rows); };
        split.run.edge->deal(tasks[piece],
                             rows == page->rows() ? page : std::make_shared<Page>(page, rows, cut));
      }
    }
  }

  static void deal_copies(EdgeRun& edge, std::uint32_t partition, const HotKeyPtr& key,
                          std::span<const std::uint32_t> tasks) {
    const auto cut = [key, &columns = edge.routing().keys](const Batch& whole) {
      return key->rows_of(whole, columns);
    };
    for (const PagePtr& page : edge.partitions()[partition].pages()) {
      if (page->key() && *page->key() != *key) continue;
      const PagePtr copy = page->key() ? page : std::make_shared<Page>(page, page->rows(), cut);
      for (const std::uint32_t task : tasks) edge.deal(task, copy);
    }
  }

  const std::span<EdgeRun* const> shuffles_;
  const std::uint32_t partitions_;
  const TaskSizer& sizer_;
  const bool is_pinned_;
  std::size_t tasks_ = 0;
  Amount total_;
  /// For each key, a run for each edge that found it hot.
  std::vector<std::vector<HotRun>> hot_keys_;
  std::vector<Split> splits_;
  std::size_t next_task_ = 0;
};

}  // namespace

TaskLayout share_out(std::span<EdgeRun* const> shuffles, std::size_t pinned_tasks, const TaskSizer& sizer) {
  return Dealer(shuffles, pinned_tasks, sizer).share_out();
}

}  // namespace jaldi
