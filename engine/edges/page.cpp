#include "engine/edges/page.h"

namespace jaldi {
namespace {

// What a page's own objects take, which would otherwise let many tiny pages slip past the budget.
constexpr std::size_t kPageOverhead = 256;
constexpr std::size_t kColumnOverhead = 256;

/// Estimated from a few rows, so that a page which is only passed on is not read.
std::size_t long_string_bytes(const Column& column) {
  constexpr std::size_t kSamples = 32;
  const ColumnView<StringRef> strings(column);
  const std::size_t samples = std::min(kSamples, column.size());
  std::size_t bytes = 0;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const StringRef& text = strings[sample * column.size() / samples];
    if (!text.is_inline()) bytes += text.size();
  }
  return samples == 0 ? 0 : bytes * column.size() / samples;
}

std::size_t flat_bytes(const Column& column) {
  std::size_t bytes = column.size() * width_of(column.storage());
  if (column.storage() == Storage::kString) bytes += long_string_bytes(column);
  const Column& base = column.base();
  for (const Column& child : base.parts().children) {
    bytes += flat_bytes(child) * column.size() / std::max<std::size_t>(base.size(), 1);
  }
  return bytes;
}

std::size_t flat_bytes(const Batch& batch) {
  std::size_t bytes = 0;
  for (const Column& column : batch.columns) bytes += flat_bytes(column);
  return bytes;
}

}  // namespace

Page::Page(Batch batch) : rows_(batch.rows), bytes_(flat_bytes(batch)), batch_(std::move(batch)) {}

Batch Page::read() const {
  {
    const std::lock_guard lock(mutex_);
    if (!file_) return batch_;
  }
  return file_->read(place_in_file_);
}

PageStore::PageStore(const Resources& resources)
    : budget_(*resources.memory),
      spills_all_(resources.settings.get(settings::kForceSpill)),
      file_(resources.make_spill_file()) {
  budget_.add_evictable(*this);
}

PageStore::~PageStore() { budget_.remove_evictable(*this); }

void PageStore::keep(const PagePtr& page, ByteCount& spilled_bytes) {
  if (page->is_kept_.exchange(true)) return;
  Batch batch = compact(page->read());
  const std::size_t bytes = retained_bytes(batch) + kPageOverhead + kColumnOverhead * batch.columns.size();
  Reservation reservation(budget_);
  const bool fits = !spills_all_ && reservation.try_resize(bytes);
  {
    const std::lock_guard lock(page->mutex_);
    std::swap(page->batch_, batch);
    page->reservation_ = std::move(reservation);
  }
  if (fits) {
    add_resident({page, &spilled_bytes});
  } else {
    spill(*page, spilled_bytes);
  }
}

std::size_t PageStore::evict(std::size_t bytes) {
  std::size_t freed = 0;
  while (freed < bytes) {
    // Readers take the oldest pages first, so the newest would stay longest.
    const auto resident = take_newest();
    if (!resident) break;
    if (const PagePtr page = resident->page.lock()) freed += spill(*page, *resident->spilled_bytes);
  }
  return freed;
}

void PageStore::add_resident(Resident resident) {
  const std::lock_guard lock(mutex_);
  if (residents_.size() >= sweep_at_) {
    std::erase_if(residents_, [](const Resident& entry) { return entry.page.expired(); });
    sweep_at_ = 2 * residents_.size() + 64;
  }
  residents_.push_back(std::move(resident));
}

std::optional<PageStore::Resident> PageStore::take_newest() {
  const std::lock_guard lock(mutex_);
  if (residents_.empty()) return std::nullopt;
  Resident newest = std::move(residents_.back());
  residents_.pop_back();
  return newest;
}

std::size_t PageStore::spill(Page& page, ByteCount& spilled_bytes) {
  const Batch batch = page.read();
  const SpilledPage place = file_->write(batch);
  spilled_bytes += place.bytes;
  const std::lock_guard lock(page.mutex_);
  const std::size_t freed = page.reservation_->size();
  page.place_in_file_ = place;
  page.file_ = file_.get();
  page.batch_ = {};
  page.reservation_.reset();
  return freed;
}

}  // namespace jaldi
