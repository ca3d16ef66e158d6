#include "runtime/sort/sorted_runs.h"

#include <utility>

#include "runtime/setting_names.h"
#include "runtime/sort/row_order.h"

namespace jaldi {
namespace {

constexpr std::size_t kLargestPageBytes = std::size_t{128} << 10;
/// A merge takes about a page of each run at a time, and sorts those rows while they are in the cache.
constexpr std::size_t kKeptPageRows = 1024;
/// So that the pages' first keys are a small part of all, even if they are wide.
constexpr std::size_t kFewestPageRows = 8;
/// Pages shrink with the budget, so that a merge can read at least this many runs at once.
constexpr std::size_t kWantedFanIn = 128;

std::size_t merge_share(const Resources& resources) { return resources.memory->limit() / 8; }

std::size_t row_bytes(const Batch& rows) { return retained_bytes(rows) / rows.rows + 1; }

}  // namespace

SortedRuns::SortedRuns(const Resources& resources, Counters& counters, const RowOrder* order)
    : resources_(resources),
      counters_(counters),
      order_(order),
      must_spill_(resources.settings.get(settings::kForceSpill)),
      file_(resources.make_spill_file()),
      memory_(*resources.memory) {}

void SortedRuns::add(const Batch& sorted) {
  if (sorted.rows == 0) return;
  SortedRun run;
  const bool is_kept = try_reserve(retained_bytes(sorted));
  if (is_kept) {
    const std::size_t rows = std::min({kKeptPageRows, resources_.batch_rows(), page_rows(sorted)});
    append(sorted, order_ ? rows : sorted.rows, false, run);
  } else {
    spill(sorted, run);
  }
  const std::scoped_lock lock(mutex_);
  (is_kept ? in_memory_ : on_disk_).push_back(std::move(run));
}

bool SortedRuns::try_reserve(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  const std::size_t total = memory_.size() + bytes;
  must_spill_ = must_spill_ || total > resources_.memory->limit() / 5 * 2 || !memory_.try_resize(total);
  return !must_spill_;
}

std::size_t SortedRuns::page_rows(const Batch& sorted) const {
  const std::size_t wanted_bytes = std::min(kLargestPageBytes, merge_share(resources_) / kWantedFanIn);
  return std::max(wanted_bytes / row_bytes(sorted), kFewestPageRows);
}

void SortedRuns::spill(const Batch& sorted, SortedRun& run) { append(sorted, page_rows(sorted), true, run); }

void SortedRuns::append(const Batch& sorted, std::size_t page_rows, bool spills, SortedRun& run) {
  std::vector<RowId> first_rows;
  for (std::size_t first = 0; first < sorted.rows; first += page_rows) {
    first_rows.push_back(first);
    Batch page = slice(sorted, first, std::min(page_rows, sorted.rows - first));
    if (spills) {
      const SpilledPage place = file_->write(page);
      counters_.add(kSpilledBytes, place.bytes);
      run.pages.emplace_back(place);
    } else {
      run.pages.emplace_back(std::move(page));
    }
  }
  if (order_) run.first_keys.append(order_->keys_of(sorted), first_rows);
  run.bytes += sorted.rows * row_bytes(sorted);
  const std::scoped_lock lock(mutex_);
  largest_page_bytes_ =
      std::max(largest_page_bytes_.load(), std::min(page_rows, sorted.rows) * row_bytes(sorted));
}

Batch SortedRuns::read(SortedRun::Page page) const {
  if (auto* batch = std::get_if<Batch>(&page)) return std::move(*batch);
  return file_->read(std::get<SpilledPage>(page));
}

std::vector<SortedRun> SortedRuns::take_all() {
  std::vector<SortedRun> all = std::exchange(in_memory_, {});
  for (SortedRun& run : std::exchange(on_disk_, {})) all.push_back(std::move(run));
  return all;
}

std::vector<SortedRun::Page> SortedRuns::take_pages() {
  std::vector<SortedRun::Page> pages;
  for (SortedRun& run : take_all()) std::ranges::move(run.pages, std::back_inserter(pages));
  return pages;
}

std::size_t SortedRuns::fan_in() const {
  return std::max<std::size_t>(merge_share(resources_) / largest_page_bytes_, 2);
}

}  // namespace jaldi
