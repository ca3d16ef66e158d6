#pragma once

#include <atomic>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>

#include "operators/formats/format.h"
#include "operators/write/staged_files.h"
#include "runtime/columns/column_builder.h"
#include "runtime/counters.h"
#include "runtime/resources.h"

namespace jaldi {

/// What all the FolderWriters of one Write step share.
struct WriteTarget {
  const Format& format;
  FormatProperties properties;
  /// The columns that are stored.
  Schema schema;
  const Resources& resources;
  Counters& counters;
  StagedFiles staging;
  std::unique_ptr<SpillFile> spill_file;
  std::size_t max_open_files;
  std::atomic<std::size_t> open_files = 0;
  /// The memory of the open files.
  std::atomic<std::size_t> file_bytes = 0;
  /// The memory of the rows that wait for a file.
  std::atomic<std::size_t> held_bytes = 0;
};

/// How many files under `path` a step may keep open.
std::size_t max_open_files(const std::string& path);

/// Writes the rows of one folder or bucket to as few files as it can. Only a bounded number of folders write
/// as rows arrive; the others hold theirs until close(), on disk if memory is short. Rows keep the order of
/// the calls.
class FolderWriter {
 public:
  /// With a `file_number` there is just that file. Without, drivers that would have to wait for one another
  /// get files of their own once there are many rows.
  FolderWriter(WriteTarget& target, std::string folder, std::optional<std::uint32_t> file_number);
  ~FolderWriter();

  /// Thread-safe.
  void write(const Batch& batch);
  void write(const Batch& batch, RowIds rows);

  /// Does a little of the work of closing, once all rows are written, and returns whether more is left.
  bool close_some();

 private:
  struct OpenFile {
    explicit OpenFile(MemoryBudget& budget) : reservation(budget) {}

    std::mutex mutex;
    std::unique_ptr<FormatWriter> writer;
    Reservation reservation;
    std::size_t rows_since_flush = 0;
    /// A writer that has thrown is in no known state, and other drivers may come before the run notices.
    std::exception_ptr failure;
  };

  /// A file, and its lock unless another driver has that.
  struct Claim {
    OpenFile* file = nullptr;
    std::unique_lock<std::mutex> lock;
  };

  void write_gathered_if_full(std::unique_lock<std::mutex> lock);
  void write_page(const Batch& page, Claim claim, std::unique_lock<std::mutex> lock);
  Claim claim_idle_file();
  OpenFile& choose_file();
  void write_to(OpenFile& file, const Batch& page);
  void set_file_bytes(OpenFile& file, std::size_t bytes);
  [[nodiscard]] std::size_t max_file_bytes() const;
  [[nodiscard]] bool may_open_file() const;
  OpenFile& open_file();
  void account_for_held_rows();
  void set_held_bytes(std::size_t bytes);
  void spill_held_rows();
  [[nodiscard]] bool holds_pages() const { return !spilled_pages_.empty() || !held_pages_.empty(); }

  WriteTarget& target_;
  std::string folder_;
  std::optional<std::uint32_t> file_number_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<OpenFile>> files_;
  std::uint64_t rows_written_ = 0;
  // Rows that are in no file yet, oldest first.
  std::deque<SpilledPage> spilled_pages_;
  std::deque<Batch> held_pages_;
  BatchBuilder gathered_;
  std::size_t held_page_bytes_ = 0;
  Reservation held_;
};

}  // namespace jaldi
