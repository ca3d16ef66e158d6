#include "runtime/sort/run_merger.h"

namespace jaldi {
namespace {

/// No row has it, as no run has this tag.
constexpr SortPrefix kExhausted = ~SortPrefix{0};
constexpr std::size_t kPrefixedRows = 512;
/// Enough for each run's share of a block to be worth a call for each column.
constexpr std::size_t kBlockRowsPerRun = 256;
constexpr std::size_t kLargestBlockBytes = std::size_t{4} << 20;

}  // namespace

RunMerger::RunMerger(const RowOrder& order, std::vector<SortedRun> runs, const SortedRuns& store,
                     std::size_t limit, const Resources& resources)
    : order_(order),
      store_(store),
      rows_left_(runs.empty() ? 0 : limit),
      block_rows_(std::max(resources.batch_rows(), kBlockRowsPerRun * runs.size())),
      block_bytes_(
          std::min(kLargestBlockBytes, resources.memory->limit() / 16 / thread_count(resources.settings))),
      memory_(*resources.memory),
      tree_(runs.size()) {
  std::size_t spilled_runs = 0;
  for (SortedRun& run : runs) {
    spilled_runs += std::holds_alternative<SpilledPage>(run.pages[0]) ? 1 : 0;
    cursors_.push_back({.run = std::move(run)});
  }
  memory_.resize(spilled_runs * store.page_bytes() + (runs.size() > 1 ? 2 * block_bytes_ : 0));
  if (cursors_.size() > 1) tree_[0] = play(1);
}

Batch RunMerger::next() {
  if (rows_left_ == 0) return {};
  if (cursors_.size() == 1) return next_of_sole_run();
  const std::size_t wanted = std::min(rows_left_, block_rows_);
  while (picks_.size() < wanted && picks_.size() * row_bytes_ < block_bytes_ && tree_[0] != kExhausted) {
    pick_winner();
  }
  if (picks_.empty()) return {};
  for (Cursor& cursor : cursors_) copy_out(cursor);
  std::vector<RowId> rows(picks_.size());
  std::ranges::transform(picks_, rows.begin(),
                         [&](Pick pick) { return segment_starts_[pick.segment] + pick.offset; });
  picks_.clear();
  segment_starts_.clear();
  rows_left_ -= rows.size();
  return take(block_.build(), rows);
}

Batch RunMerger::next_of_sole_run() {
  Cursor& cursor = cursors_[0];
  if (cursor.next_page == cursor.run.pages.size()) return {};
  const Batch page = store_.read(std::move(cursor.run.pages[cursor.next_page++]));
  const std::size_t rows = std::min(page.rows, rows_left_);
  rows_left_ -= rows;
  return slice(page, 0, rows);
}

SortPrefix RunMerger::head_of(RowId run) {
  Cursor& cursor = cursors_[run];
  if (cursor.row - cursor.first_prefixed == cursor.prefixes.size() && !refill(cursor)) return kExhausted;
  return cursor.prefixes[cursor.row - cursor.first_prefixed] | run;
}

bool RunMerger::refill(Cursor& cursor) {
  if (cursor.row == cursor.page.rows) {
    copy_out(cursor);
    cursor.page = {};
    cursor.row = cursor.first_uncopied = 0;
    if (cursor.next_page == cursor.run.pages.size()) return false;
    cursor.page = store_.read(std::move(cursor.run.pages[cursor.next_page++]));
    // A page of a few rows has too much fixed cost to tell their width.
    row_bytes_ =
        std::max(row_bytes_, retained_bytes(cursor.page) / std::max(cursor.page.rows, kBlockRowsPerRun));
  }
  cursor.first_prefixed = cursor.row;
  cursor.prefixes.resize(std::min(kPrefixedRows, cursor.page.rows - cursor.row));
  order_.write_prefixes(slice(cursor.page, cursor.row, cursor.prefixes.size()), cursor.prefixes.data());
  return true;
}

void RunMerger::copy_out(Cursor& cursor) {
  if (cursor.first_uncopied == cursor.row) return;
  segment_starts_[cursor.segment] = block_.rows();
  block_.append(slice(cursor.page, cursor.first_uncopied, cursor.row - cursor.first_uncopied));
  cursor.first_uncopied = cursor.row;
}

inline bool RunMerger::is_before(SortPrefix left, SortPrefix right) const {
  if (has_same_keys(left, right) && !order_.prefix_decides()) [[unlikely]] {
    if (left != kExhausted && right != kExhausted) return wins_tie(tag_of(left), tag_of(right));
  }
  return left < right;
}

bool RunMerger::wins_tie(RowId run, RowId rival) const {
  const Cursor& first = cursors_[run];
  const Cursor& second = cursors_[rival];
  const std::weak_ordering order = order_.break_tie(first.page, first.row, second.page, second.row);
  return order != 0 ? order < 0 : run < rival;
}

/// Fills the tree below `node` and returns its winner. Run i is the leaf cursors_.size() + i.
SortPrefix RunMerger::play(std::size_t node) {
  if (node >= cursors_.size()) return head_of(node - cursors_.size());
  SortPrefix winner = play(2 * node);
  tree_[node] = play(2 * node + 1);
  if (is_before(tree_[node], winner)) std::swap(tree_[node], winner);
  return winner;
}

void RunMerger::pick_winner() {
  const RowId run = tag_of(tree_[0]);
  Cursor& cursor = cursors_[run];
  if (cursor.row == cursor.first_uncopied) {
    cursor.segment = segment_starts_.size();
    segment_starts_.push_back(0);
  }
  picks_.push_back({cursor.segment, static_cast<RowId>(cursor.row++ - cursor.first_uncopied)});
  SortPrefix winner = head_of(run);
  for (std::size_t node = (cursors_.size() + run) / 2; node > 0; node /= 2) {
    // Without a branch, since who wins cannot be predicted.
    const SortPrefix exchange = (tree_[node] ^ winner) & -static_cast<Int128>(is_before(tree_[node], winner));
    tree_[node] ^= exchange;
    winner ^= exchange;
  }
  tree_[0] = winner;
}

}  // namespace jaldi
