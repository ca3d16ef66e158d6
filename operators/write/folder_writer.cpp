#include "operators/write/folder_writer.h"

namespace jaldi {
namespace {

constexpr std::size_t kMaxOpenFiles = 64;
/// What must be free in the budget before another file is opened.
constexpr std::size_t kRoomForFile = 32 << 20;
/// Past this, rows wait on disk even if the budget has room: the page cache does as well, and can be
/// reclaimed.
constexpr std::size_t kMaxHeldBytes = 512 << 20;
/// Fewer rows are gathered before a writer gets them, as its cost is partly per call.
constexpr std::size_t kPageRows = 1024;
constexpr std::size_t kRowsPerExtraFile = 256 << 10;
// However short memory is, spilled pages and row groups do not get smaller than these.
constexpr std::size_t kMinSpillRows = 32;
constexpr std::size_t kMinFlushRows = 32 << 10;

}  // namespace

FolderWriter::FolderWriter(WriteTarget& target, std::string folder, std::optional<std::uint32_t> file_number)
    : target_(target),
      folder_(std::move(folder)),
      file_number_(file_number),
      held_(*target.resources.memory) {}

FolderWriter::~FolderWriter() {
  target_.open_files -= files_.size();
  set_held_bytes(0);
}

void FolderWriter::write(const Batch& batch) {
  std::unique_lock lock(mutex_);
  if (!files_.empty() && gathered_.rows() == 0 && batch.rows >= kPageRows)
    return write_page(batch, std::move(lock));
  gathered_.append(batch);
  write_gathered_if_full(std::move(lock));
}

void FolderWriter::write(const Batch& batch, RowIds rows) {
  std::unique_lock lock(mutex_);
  gathered_.append(batch, rows);
  write_gathered_if_full(std::move(lock));
}

void FolderWriter::write_gathered_if_full(std::unique_lock<std::mutex> lock) {
  if (gathered_.rows() < kPageRows && files_.empty()) return account_for_held_rows();
  if (gathered_.rows() < kPageRows) return set_held_bytes(gathered_.allocated_bytes());
  Batch page = gathered_.build();
  if (files_.empty() && (holds_pages() || !may_open_file())) {
    held_page_bytes_ += retained_bytes(held_pages_.emplace_back(std::move(page)));
    return account_for_held_rows();
  }
  set_held_bytes(0);
  write_page(page, std::move(lock));
}

void FolderWriter::write_page(const Batch& page, std::unique_lock<std::mutex> lock) {
  rows_written_ += page.rows;
  std::unique_lock<std::mutex> file_lock;
  OpenFile& file = choose_file(file_lock);
  lock.unlock();
  if (!file_lock) file_lock = std::unique_lock(file.mutex);
  if (file.failure) std::rethrow_exception(file.failure);
  try {
    write_to(file, page);
  } catch (...) {
    file.failure = std::current_exception();
    throw;
  }
}

/// Locks the file if that takes no waiting.
FolderWriter::OpenFile& FolderWriter::choose_file(std::unique_lock<std::mutex>& file_lock) {
  for (const auto& file : files_) {
    file_lock = std::unique_lock(file->mutex, std::try_to_lock);
    if (file_lock) return *file;
  }
  const bool worth_another =
      !file_number_ && rows_written_ >= files_.size() * kRowsPerExtraFile && may_open_file();
  return files_.empty() || worth_another ? open_file() : *files_.back();
}

void FolderWriter::write_to(OpenFile& file, const Batch& page) {
  file.writer->write(page);
  file.rows_since_flush += page.rows;
  if (file.reservation.try_resize(file.writer->buffered_bytes())) return;
  if (file.rows_since_flush >= kMinFlushRows) {
    file.writer->flush();
    file.rows_since_flush = 0;
  }
  file.reservation.resize(file.writer->buffered_bytes());
}

bool FolderWriter::may_open_file() const {
  const MemoryBudget& budget = *target_.resources.memory;
  const std::size_t open = target_.open_files;
  return open == 0 || (open < kMaxOpenFiles && budget.used() + (open + 1) * kRoomForFile <= budget.limit());
}

FolderWriter::OpenFile& FolderWriter::open_file() {
  auto file = std::make_unique<OpenFile>(*target_.resources.memory);
  file->writer =
      target_.format.create(target_.staging.create_file(folder_, file_number_.value_or(files_.size())),
                            target_.schema, target_.properties);
  ++target_.open_files;
  return *files_.emplace_back(std::move(file));
}

void FolderWriter::set_held_bytes(std::size_t bytes) {
  target_.held_bytes += bytes - held_.size();
  held_.resize(bytes);
}

void FolderWriter::account_for_held_rows() {
  const std::size_t bytes = held_page_bytes_ + gathered_.allocated_bytes();
  const std::size_t before = held_.size();
  if (bytes == before) return;
  if (target_.held_bytes < kMaxHeldBytes && held_.try_resize(bytes)) {
    target_.held_bytes += bytes - before;
  } else if (held_pages_.empty() && gathered_.rows() < kMinSpillRows) {
    set_held_bytes(bytes);
  } else {
    spill_held_rows();
  }
}

void FolderWriter::spill_held_rows() {
  if (gathered_.rows() > 0) held_pages_.push_back(gathered_.build());
  std::uint64_t bytes = 0;
  for (const Batch& page : held_pages_)
    bytes += spilled_pages_.emplace_back(target_.spill_file->write(page)).bytes;
  target_.counters.add(kSpilledBytes, bytes);
  held_pages_.clear();
  held_page_bytes_ = 0;
  set_held_bytes(0);
}

bool FolderWriter::close_some() {
  if (gathered_.rows() > 0) held_pages_.push_back(gathered_.build());
  if (holds_pages() && files_.empty()) open_file();
  if (!spilled_pages_.empty()) {
    write_to(*files_[0], target_.spill_file->read(spilled_pages_.front()));
    spilled_pages_.pop_front();
  } else if (!held_pages_.empty()) {
    write_to(*files_[0], held_pages_.front());
    held_pages_.pop_front();
  } else if (!files_.empty()) {
    files_.back()->writer->close();
    files_.pop_back();
    --target_.open_files;
    set_held_bytes(0);
  }
  return !files_.empty();
}

}  // namespace jaldi
