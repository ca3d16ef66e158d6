#include "operators/aggregate/state_partitions.h"

#include <bit>

#include "runtime/columns/hash.h"
#include "runtime/setting_names.h"

namespace jaldi {

StatePartitions::Writer::Writer(StatePartitions& target, const Aggregation& aggregation)
    : aggregation_(aggregation),
      shift_(32 + target.level_ * std::countr_zero(kCount)),
      share_(share_for_unfinished_pages(target.vertex_.resources)),
      partitioner_(
          kCount, target.vertex_.resources.batch_rows(),
          [&target](std::uint32_t partition, Batch page) { target.add_page(partition, std::move(page)); }),
      reservation_(target.memory_) {}

void StatePartitions::Writer::emit(Batch states) {
  std::uint64_t* hashes = hashes_.get(states.rows);
  std::uint32_t* partitions = partitions_.get(states.rows);
  hash_columns(aggregation_.keys_of(states), states.rows, hashes);
  for (std::size_t row = 0; row < states.rows; ++row) partitions[row] = (hashes[row] >> shift_) % kCount;
  partitioner_.add(states, partitions);
  partitioner_.stay_within(reservation_, share_);
}

StatePartitions::StatePartitions(const VertexContext& vertex, int level)
    : vertex_(vertex),
      memory_(*vertex.resources.memory),
      level_(level),
      always_spills_(vertex.resources.settings.get(settings::kForceSpill)),
      file_(vertex.resources.make_spill_file()) {
  memory_.add_evictable(*this);
}

StatePartitions::~StatePartitions() {
  memory_.remove_evictable(*this);
  memory_.give_back(held_bytes_);
}

std::optional<std::uint32_t> StatePartitions::claim() {
  const std::scoped_lock lock(mutex_);
  while (next_unclaimed_ < kCount) {
    if (!pages_[next_unclaimed_++].empty()) return next_unclaimed_ - 1;
  }
  return std::nullopt;
}

std::optional<Batch> StatePartitions::take_page(std::uint32_t partition) {
  SpilledPage spilled;
  {
    const std::scoped_lock lock(mutex_);
    if (pages_[partition].empty()) return std::nullopt;
    Page page = std::move(pages_[partition].front());
    pages_[partition].pop_front();
    if (auto* held = std::get_if<HeldPage>(&page)) {
      held_bytes_ -= held->bytes;
      memory_.give_back(held->bytes);
      return std::move(held->states);
    }
    spilled = std::get<SpilledPage>(page);
  }
  return file_->read(spilled);
}

void StatePartitions::add_page(std::uint32_t partition, Batch states) {
  const std::size_t bytes = retained_bytes(states);
  const bool is_held = !always_spills_ && memory_.try_take(bytes);
  Page page = is_held ? Page(HeldPage{std::move(states), bytes}) : Page(spill(states));
  const std::scoped_lock lock(mutex_);
  if (is_held) held_bytes_ += bytes;
  pages_[partition].push_back(std::move(page));
}

SpilledPage StatePartitions::spill(const Batch& states) {
  const SpilledPage page = file_->write(states);
  vertex_.counters.add(kSpilledBytes, page.bytes);
  return page;
}

/// Takes the partitions that will be merged last, and whole ones, so that it is not called for every page.
std::size_t StatePartitions::evict(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  std::size_t freed = 0;
  for (auto pages = pages_.rbegin(); pages != pages_.rend() && freed < bytes && held_bytes_ > 0; ++pages) {
    for (Page& page : *pages) {
      const auto* held = std::get_if<HeldPage>(&page);
      if (!held) continue;
      const std::size_t page_bytes = held->bytes;
      page = spill(held->states);
      held_bytes_ -= page_bytes;
      memory_.give_back(page_bytes);
      freed += page_bytes;
    }
  }
  return freed;
}

}  // namespace jaldi
