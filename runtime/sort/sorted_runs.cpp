#include "runtime/sort/sorted_runs.h"

#include <utility>

#include "runtime/setting_names.h"
#include "runtime/sort/row_order.h"

namespace jaldi {
namespace {

constexpr std::size_t kLargestPageBytes = std::size_t{256} << 10;
/// Pages shrink with the budget, so that a merge can read at least this many runs at once.
constexpr std::size_t kWantedFanIn = 128;

std::size_t merge_share(const Resources& resources) { return resources.memory->limit() / 8; }

}  // namespace

SortedRuns::SortedRuns(const Resources& resources, Counters& counters)
    : resources_(resources),
      counters_(counters),
      must_spill_(resources.settings.get(settings::kForceSpill)),
      file_(resources.make_spill_file()),
      memory_(*resources.memory) {}

void SortedRuns::add(const Batch& sorted) {
  if (try_keep(sorted)) return;
  SortedRun run;
  spill(sorted, run);
  const std::scoped_lock lock(mutex_);
  on_disk_.push_back(std::move(run));
}

bool SortedRuns::try_keep(const Batch& sorted) {
  const std::size_t bytes = retained_bytes(sorted);
  const std::scoped_lock lock(mutex_);
  const std::size_t total = memory_.size() + bytes;
  must_spill_ = must_spill_ || total > resources_.memory->limit() / 3 || !memory_.try_resize(total);
  if (must_spill_) return false;
  in_memory_.emplace_back().pages.emplace_back(sorted);
  return true;
}

void SortedRuns::spill(const Batch& sorted, SortedRun& run) {
  const std::size_t wanted_bytes = std::min(kLargestPageBytes, merge_share(resources_) / kWantedFanIn);
  const std::size_t row_bytes = retained_bytes(sorted) / sorted.rows + sizeof(SortPrefix);
  const std::size_t page_rows = std::max<std::size_t>(wanted_bytes / row_bytes, 1);
  std::size_t written = 0;
  for (std::size_t first = 0; first < sorted.rows; first += page_rows) {
    const SpilledPage page = file_->write(slice(sorted, first, std::min(page_rows, sorted.rows - first)));
    run.pages.emplace_back(page);
    written += page.bytes;
  }
  counters_.add(kSpilledBytes, written);
  const std::scoped_lock lock(mutex_);
  largest_page_bytes_ = std::max(largest_page_bytes_.load(), page_rows * row_bytes);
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
