#include "engine/edges/page.h"

#include "runtime/io/page_codec.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

// What a page's own objects take, which would otherwise let many tiny pages slip past the budget.
constexpr std::size_t kPageOverhead = 256;
constexpr std::size_t kColumnOverhead = 256;
// Files grow with all that was spilled before, so that even terabytes keep few of them open.
constexpr std::uint64_t kLeastFileBytes = 32 << 20;
constexpr std::uint64_t kFileGrowthDivisor = 16;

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

Page::Page(Batch batch, PageForm form, HotKeyPtr key)
    : rows_(batch.rows),
      bytes_(flat_bytes(batch)),
      form_(form),
      key_(std::move(key)),
      physical_bytes_(bytes_) {
  if (form == PageForm::kColumns) {
    batch_ = std::move(batch);
    return;
  }
  encoded_ = encode_page(batch);
  physical_bytes_ = encoded_.size();
}

Page::Page(std::shared_ptr<const Page> whole, std::size_t rows, Cut cut)
    : rows_(rows),
      bytes_(whole->bytes_ * rows / whole->rows_),
      form_(whole->form_),
      whole_(std::move(whole)),
      cut_(std::move(cut)),
      physical_bytes_(bytes_) {}

Batch Page::read() const {
  if (whole_) return cut_(whole_->read());
  Buffer encoded;
  bool is_spilled = false;
  {
    const std::lock_guard lock(mutex_);
    is_spilled = file_ != nullptr;
    if (!is_spilled && form_ == PageForm::kColumns) return batch_;
    encoded = encoded_;
  }
  try {
    return is_spilled ? file_->read(place_in_file_) : decode_page(encoded);
  } catch (const Error& error) {
    throw LostPage(error);
  }
}

PageStore::PageStore(const Resources& resources)
    : resources_(resources),
      budget_(*resources.memory),
      spills_all_(resources.settings.get(settings::kForceSpill)) {
  budget_.add_evictable(*this);
}

PageStore::~PageStore() { budget_.remove_evictable(*this); }

void PageStore::keep(const PagePtr& page, ByteCount& spilled_bytes) {
  if (page->is_kept_.exchange(true)) return;
  const std::size_t bytes = shrink(*page);
  if (!spills_all_ && page->reservation_.emplace(budget_).try_resize(bytes)) {
    add_resident({page, &spilled_bytes});
  } else {
    spill(*page, spilled_bytes);
  }
}

std::size_t PageStore::shrink(Page& page) {
  if (page.form_ == PageForm::kEncoded) {
    // The encoder's buffer has room for bytes that do not compress at all.
    Buffer exact = Buffer::copy_of(page.encoded_.data(), page.encoded_.size());
    const std::lock_guard lock(page.mutex_);
    std::swap(page.encoded_, exact);
    return page.physical_bytes_ + kPageOverhead;
  }
  Batch batch = page.read();
  for (Column& column : batch.columns) {
    if (!column.lasting()) column = compact(column);
  }
  const std::size_t bytes = retained_bytes(batch) + kPageOverhead + kColumnOverhead * batch.columns.size();
  const std::lock_guard lock(page.mutex_);
  std::swap(page.batch_, batch);
  return bytes;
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

void PageStore::abandon_file() {
  const std::lock_guard lock(mutex_);
  file_.reset();
}

std::shared_ptr<SpillFile> PageStore::current_file() {
  const std::uint64_t limit = std::max(kLeastFileBytes, written_bytes_ / kFileGrowthDivisor);
  const std::lock_guard lock(mutex_);
  std::shared_ptr<SpillFile> file = file_.lock();
  if (!file || file->bytes_written() >= limit) file_ = file = resources_.make_spill_file();
  return file;
}

std::size_t PageStore::spill(Page& page, ByteCount& spilled_bytes) {
  std::shared_ptr<SpillFile> file = current_file();
  const SpilledPage place =
      page.form_ == PageForm::kEncoded ? file->write_encoded(page.encoded_) : file->write(page.read());
  spilled_bytes += place.bytes;
  written_bytes_ += place.bytes;
  const std::lock_guard lock(page.mutex_);
  const std::size_t freed = page.reservation_ ? page.reservation_->size() : 0;
  page.place_in_file_ = place;
  page.file_ = std::move(file);
  page.batch_ = {};
  page.encoded_ = {};
  page.reservation_.reset();
  return freed;
}

}  // namespace jaldi
