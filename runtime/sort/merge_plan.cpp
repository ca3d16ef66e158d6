#include "runtime/sort/merge_plan.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "runtime/sort/word_sort.h"

namespace jaldi {

struct MergePlan::SharedPage {
  /// Reads it if no other block has, and lets go of it if this block is its last.
  Batch take(const SortedRuns& store) {
    const std::scoped_lock lock(mutex);
    if (const auto* spilled = std::get_if<SpilledPage>(&rows)) rows = store.read(*spilled);
    return --blocks_left == 0 ? std::exchange(std::get<Batch>(rows), {}) : std::get<Batch>(rows);
  }

  std::mutex mutex;
  SortedRun::Page rows;
  std::size_t blocks_left = 0;
};

MergePlan::MergePlan(const RowOrder& order, std::vector<SortedRun> runs, const SortedRuns& store,
                     std::size_t block_bytes)
    : order_(order), store_(store) {
  BatchBuilder first_keys;
  std::vector<std::size_t> run_of_page;
  for (SortedRun& run : runs) {
    std::vector<SharedPage> pages(run.pages.size());
    for (std::size_t page = 0; page < pages.size(); ++page) pages[page].rows = std::move(run.pages[page]);
    run_of_page.insert(run_of_page.end(), pages.size(), runs_.size());
    first_keys.append(run.first_keys.build());
    bytes_ += run.bytes;
    runs_.push_back({std::move(pages)});
  }
  if (runs_.empty()) return;
  first_keys_ = first_keys.build();
  const std::size_t page_bytes = bytes_ / run_of_page.size() + 1;
  cut(run_of_page, std::max(runs_.size(), block_bytes / page_bytes));
}

MergePlan::~MergePlan() = default;

void MergePlan::cut(std::span<const std::size_t> run_of_page, std::size_t pages_per_block) {
  const std::vector<RowId> pages = order_.over_keys().sort(first_keys_, first_keys_.rows);
  for (std::size_t rank = 0; rank < pages.size(); ++rank) {
    const std::size_t run = run_of_page[pages[rank]];
    runs_[run].ranks.push_back(rank);
    if (rank > 0 && rank % pages_per_block == 0) cuts_.push_back({rank, run, pages[rank]});
  }
  for (Run& run : runs_) {
    for (std::size_t block = 0; block < blocks(); ++block) {
      const auto [first, end] = pages_of(run, block);
      for (std::size_t page = first; page < end; ++page) ++run.pages[page].blocks_left;
    }
  }
}

std::pair<std::size_t, std::size_t> MergePlan::pages_of(const Run& run, std::size_t block) const {
  const auto pages_below = [&](std::size_t rank) -> std::size_t {
    return std::ranges::lower_bound(run.ranks, rank) - run.ranks.begin();
  };
  const std::size_t begun = block == 0 ? 0 : pages_below(cuts_[block - 1].rank + 1);
  return {std::max<std::size_t>(begun, 1) - 1,
          block == cuts_.size() ? run.pages.size() : pages_below(cuts_[block].rank)};
}

/// For a page of another run than the cut's.
std::size_t MergePlan::rows_before(const Cut& cut, const Batch& page, std::size_t run) const {
  const auto is_before = [&](std::size_t row) {
    for (std::size_t position = 0; const SortKey& key : order_.keys()) {
      const auto order =
          compare_by(key, page.columns[key.column], row, first_keys_.columns[position++], cut.row);
      if (order != 0) return order < 0;
    }
    return run < cut.run;
  };
  if (is_before(page.rows - 1)) return page.rows;
  return *std::ranges::partition_point(std::views::iota(std::size_t{0}, page.rows), is_before);
}

Batch MergePlan::merge(std::size_t block, std::size_t limit) const {
  const Cut* lower = block == 0 ? nullptr : &cuts_[block - 1];
  const Cut* upper = block == cuts_.size() ? nullptr : &cuts_[block];
  std::vector<Batch> pieces;
  std::size_t rows = 0;
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    const auto [first, end] = pages_of(runs_[run], block);
    for (std::size_t index = first; index < end; ++index) {
      const Batch page = runs_[run].pages[index].take(store_);
      const std::size_t from =
          lower && index == first && run != lower->run ? rows_before(*lower, page, run) : 0;
      const std::size_t to =
          upper && index + 1 == end && run != upper->run ? rows_before(*upper, page, run) : page.rows;
      if (from == to) continue;
      pieces.push_back(slice(page, from, to - from));
      rows += to - from;
    }
  }
  BatchBuilder builder(rows);
  for (Batch& piece : pieces) builder.append(std::exchange(piece, {}));
  const Batch merged = builder.build();
  if (runs_.size() == 1) return slice(merged, 0, std::min(limit, rows));
  // Rows that fit the cache are sorted with SIMD in less time than a tree of comparisons merges them.
  return sorted_rows(merged, order_.keys(), limit);
}

}  // namespace jaldi
