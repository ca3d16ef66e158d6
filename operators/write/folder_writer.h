#pragma once

#include <exception>
#include <mutex>
#include <optional>

#include "operators/write/held_rows.h"

namespace jaldi {

/// How many files under `path` a step may keep open.
std::size_t max_open_files(const std::string& path);

/// Writes the rows of one folder or bucket to as few files as it can. Only a bounded number of folders write
/// as rows arrive; the others hold theirs until close(), on disk if memory is short. Rows keep the order of
/// the calls.
class FolderWriter final : public RowSink {
 public:
  /// With a `file_number` there is just that file. Without, drivers that would have to wait for one another
  /// get files of their own once there are many rows.
  FolderWriter(WriteTarget& target, std::string folder, std::optional<std::uint32_t> file_number);
  ~FolderWriter() override;

  void write(const Batch& batch) override;
  void write(const Batch& batch, RowIds rows) override;
  bool close_some() override;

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

  WriteTarget& target_;
  std::string folder_;
  std::optional<std::uint32_t> file_number_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<OpenFile>> files_;
  std::uint64_t rows_written_ = 0;
  HeldRows held_;
};

}  // namespace jaldi
