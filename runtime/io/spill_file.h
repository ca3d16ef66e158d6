#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "runtime/columns/batch.h"
#include "runtime/io/file_system.h"

namespace jaldi {

struct SpilledPage {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

/// Pages on disk, in a nameless file that is made at the first write and vanishes with this object or the
/// process. Thread-safe.
class SpillFile {
 public:
  SpillFile(FileSystem& files, std::string directory) : files_(files), directory_(std::move(directory)) {}

  SpilledPage write(const Batch& batch);
  /// Writes what encode_page() made.
  SpilledPage write_encoded(const Buffer& page);
  /// A page that is lost or damaged is kIo, since another attempt would write it anew.
  [[nodiscard]] Batch read(const SpilledPage& page) const;
  [[nodiscard]] std::uint64_t bytes_written() const { return size_; }

 private:
  FileSystem& files_;
  std::string directory_;
  std::mutex open_mutex_;
  std::unique_ptr<ScratchFile> file_;
  std::atomic<std::uint64_t> size_ = 0;
};

}  // namespace jaldi
