#include "operators/write/folder_writer.h"

#include <sys/resource.h>

namespace jaldi {
namespace {

constexpr std::size_t kMaxOpenFiles = 384;
/// An upload holds a buffer of several megabytes that no budget knows of.
constexpr std::size_t kMaxOpenUploads = 32;
/// Past this, all open files together, they write smaller row groups.
constexpr std::size_t kMaxFileBytes = 768 << 20;
/// Each open file gets at least this share of that.
constexpr std::size_t kRoomForFile = 1 << 20;
constexpr std::size_t kPageRows = HeldRows::kPageRows;
/// So many rows may gather while other drivers have the files.
constexpr std::size_t kMaxWaitingRows = 16 << 10;
constexpr std::size_t kRowsPerExtraFile = 256 << 10;
/// However short memory is, row groups do not get smaller.
constexpr std::size_t kMinFlushRows = 8 << 10;

}  // namespace

std::size_t max_open_files(const std::string& path) {
  if (path.find("://") != std::string::npos) return kMaxOpenUploads;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  // A DAG may have several writes, and a process several DAGs.
  return std::min<std::size_t>(kMaxOpenFiles, limit.rlim_cur / 8);
}

FolderWriter::FolderWriter(WriteTarget& target, std::string folder, std::optional<std::uint32_t> file_number)
    : target_(target), folder_(std::move(folder)), file_number_(file_number), held_(target) {}

FolderWriter::~FolderWriter() {
  target_.open_files -= files_.size();
  for (const auto& file : files_) set_file_bytes(*file, 0);
}

void FolderWriter::write(const Batch& batch) {
  std::unique_lock lock(mutex_);
  if (held_.gathered().rows() == 0 && batch.rows >= kPageRows) {
    if (files_.empty() && !held_.has_pages() && may_open_file()) open_file();
    if (Claim idle = claim_idle_file(); idle.file) return write_page(batch, std::move(idle), std::move(lock));
  }
  held_.gathered().append(batch);
  write_gathered_if_full(std::move(lock));
}

void FolderWriter::write(const Batch& batch, RowIds rows) {
  std::unique_lock lock(mutex_);
  held_.gathered().append(batch, rows);
  write_gathered_if_full(std::move(lock));
}

void FolderWriter::write_gathered_if_full(std::unique_lock<std::mutex> lock) {
  const bool is_full = held_.gathered().rows() >= kPageRows;
  if (files_.empty() && (!is_full || held_.has_pages() || !may_open_file())) return held_.keep_for_long();
  Claim claim = is_full ? claim_idle_file() : Claim();
  if (!claim.file && (files_.empty() || held_.gathered().rows() >= kMaxWaitingRows))
    claim.file = &choose_file();
  if (!claim.file) return held_.keep_briefly();
  write_page(held_.take_gathered(), std::move(claim), std::move(lock));
}

void FolderWriter::write_page(const Batch& page, Claim claim, std::unique_lock<std::mutex> lock) {
  rows_written_ += page.rows;
  lock.unlock();
  OpenFile& file = *claim.file;
  if (!claim.lock) claim.lock = std::unique_lock(file.mutex);
  if (file.failure) std::rethrow_exception(file.failure);
  try {
    write_to(file, page);
  } catch (...) {
    file.failure = std::current_exception();
    throw;
  }
}

FolderWriter::Claim FolderWriter::claim_idle_file() {
  for (const auto& file : files_) {
    if (std::unique_lock lock(file->mutex, std::try_to_lock); lock) return {file.get(), std::move(lock)};
  }
  return {};
}

/// For when no file is idle.
FolderWriter::OpenFile& FolderWriter::choose_file() {
  const bool worth_another =
      !file_number_ && rows_written_ >= files_.size() * kRowsPerExtraFile && may_open_file();
  return files_.empty() || worth_another ? open_file() : *files_.back();
}

void FolderWriter::write_to(OpenFile& file, const Batch& page) {
  file.writer->write(page);
  file.rows_since_flush += page.rows;
  const std::size_t bytes = file.writer->buffered_bytes();
  const bool is_over_share =
      target_.file_bytes > max_file_bytes() && bytes * target_.open_files >= max_file_bytes();
  Reservation growth(*target_.resources.memory);
  const bool has_room = !is_over_share && growth.try_resize(bytes - std::min(bytes, file.reservation.size()));
  if (!has_room && file.rows_since_flush >= kMinFlushRows) {
    file.writer->flush();
    file.rows_since_flush = 0;
  }
  growth.resize(0);
  set_file_bytes(file, file.writer->buffered_bytes());
}

void FolderWriter::set_file_bytes(OpenFile& file, std::size_t bytes) {
  target_.file_bytes += bytes - file.reservation.size();
  file.reservation.resize(bytes);
}

std::size_t FolderWriter::max_file_bytes() const {
  return std::min(kMaxFileBytes, target_.resources.memory->limit() / 3);
}

bool FolderWriter::may_open_file() const {
  const MemoryBudget& budget = *target_.resources.memory;
  const std::size_t open = target_.open_files;
  const std::size_t wanted = std::max((open + 1) * kRoomForFile, 2 * target_.file_bytes.load());
  return open == 0 || (open < target_.max_open_files && wanted <= max_file_bytes() &&
                       budget.used() + wanted <= budget.limit());
}

FolderWriter::OpenFile& FolderWriter::open_file() {
  auto file = std::make_unique<OpenFile>(*target_.resources.memory);
  file->writer =
      target_.format.create(target_.staging.create_file(folder_, file_number_.value_or(files_.size())),
                            target_.schema, target_.properties);
  ++target_.open_files;
  return *files_.emplace_back(std::move(file));
}

bool FolderWriter::close_some() {
  if (const Batch page = held_.take_page(); page.rows > 0) {
    write_to(files_.empty() ? open_file() : *files_[0], page);
  } else if (!files_.empty()) {
    files_.back()->writer->close();
    set_file_bytes(*files_.back(), 0);
    files_.pop_back();
    --target_.open_files;
  }
  return !files_.empty();
}

}  // namespace jaldi
