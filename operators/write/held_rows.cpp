#include "operators/write/held_rows.h"

#include <utility>

namespace jaldi {
namespace {

/// Past this, rows wait on disk even if the budget has room: the page cache does as well, and can be
/// reclaimed.
constexpr std::size_t kMaxHeldBytes = 256 << 20;
/// However short memory is, spilled pages do not get smaller.
constexpr std::size_t kMinSpillRows = 32;

}  // namespace

void HeldRows::keep_for_long() {
  if (gathered_.rows() >= kPageRows) page_bytes_ += retained_bytes(pages_.emplace_back(gathered_.build()));
  const std::size_t bytes = page_bytes_ + gathered_.allocated_bytes();
  const std::size_t before = memory_.size();
  if (bytes == before) return;
  if (target_.held_bytes < kMaxHeldBytes && memory_.try_resize(bytes)) {
    target_.held_bytes += bytes - before;
  } else if (pages_.empty() && gathered_.rows() < kMinSpillRows) {
    set_bytes(bytes);
  } else {
    spill();
  }
}

Batch HeldRows::take_gathered() {
  set_bytes(0);
  return std::exchange(gathered_, BatchBuilder(kPageRows + kPageRows / 4)).build();
}

Batch HeldRows::take_page() {
  if (next_spilled_ < spilled_.size()) return target_.spill_file->read(spilled_[next_spilled_++]);
  if (pages_.empty()) return take_gathered();
  Batch page = std::move(pages_.front());
  pages_.pop_front();
  set_bytes(memory_.size() - std::min(memory_.size(), retained_bytes(page)));
  return page;
}

void HeldRows::set_bytes(std::size_t bytes) {
  target_.held_bytes += bytes - memory_.size();
  memory_.resize(bytes);
}

void HeldRows::spill() {
  if (gathered_.rows() > 0) pages_.push_back(gathered_.build());
  std::uint64_t bytes = 0;
  for (const Batch& page : pages_) bytes += spilled_.emplace_back(target_.spill_file->write(page)).bytes;
  target_.counters.add(kSpilledBytes, bytes);
  pages_.clear();
  page_bytes_ = 0;
  set_bytes(0);
}

}  // namespace jaldi
