#pragma once

#include <variant>

#include "runtime/resources.h"

namespace jaldi {

/// A result's rows, the first in memory and the rest on disk, so that no query waits for its client.
/// Not thread-safe.
class ResultSpool {
 public:
  explicit ResultSpool(const Resources& resources) : resources_(resources) {}

  /// Throws kLimit past jaldi.server.max.result.size.
  void add(const Batch& rows);
  [[nodiscard]] std::uint64_t rows() const { return rows_; }
  [[nodiscard]] bool has_overflowed() const { return file_ != nullptr; }

  /// How many rows have been read.
  [[nodiscard]] std::uint64_t position() const { return position_; }
  /// The next rows, of which there must be one. Nested values and instants come as text.
  Batch read(std::size_t most_rows);
  void rewind();

 private:
  const Resources& resources_;
  std::vector<std::variant<Batch, SpilledPage>> pages_;
  std::size_t bytes_in_memory_ = 0;
  std::unique_ptr<SpillFile> file_;
  std::uint64_t rows_ = 0;

  std::uint64_t position_ = 0;
  std::size_t next_page_ = 0;
  /// Of the page before that.
  Batch unread_;
};

}  // namespace jaldi
