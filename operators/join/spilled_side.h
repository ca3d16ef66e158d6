#pragma once

#include <mutex>

#include "engine/processor.h"
#include "operators/join/join_spec.h"
#include "runtime/columns/batch_partitioner.h"

namespace jaldi {

/// Some rows of one side of a join, on disk. The file goes with the last of these.
struct SpilledRows {
  std::shared_ptr<const SpillFile> file;
  std::vector<SpilledPage> pages;
  std::size_t rows = 0;
  /// In memory.
  std::size_t bytes = 0;

  [[nodiscard]] Batch read(std::size_t page) const { return file->read(pages[page]); }
};

/// One side of a join on disk, partitioned so that rows which can affect each other meet. Thread-safe.
class SpilledSide {
 public:
  static constexpr std::uint32_t kMostPartitions = 64;

  /// One driver's way to add rows.
  class Writer {
   public:
    explicit Writer(SpilledSide& side);

    /// `batch` has the spec's columns for this side.
    void add(const Batch& batch);
    void flush();

   private:
    SpilledSide& side_;
    BatchPartitioner partitioner_;
    Reservation memory_;
    Scratch<std::uint64_t> hashes_;
    Scratch<std::uint32_t> partitions_;
  };

  /// Each `level` hashes in a way of its own, and so splits a partition of the level before.
  SpilledSide(const JoinSpec& spec, JoinSide side, const VertexContext& vertex,
              std::uint32_t partitions = kMostPartitions, int level = 0);

  /// Once all writers have flushed.
  [[nodiscard]] const std::vector<SpilledRows>& partitions() const { return partitions_; }

 private:
  void write(std::uint32_t partition, const Batch& page);

  const JoinSpec& spec_;
  JoinSide side_;
  const VertexContext& vertex_;
  int level_;
  std::shared_ptr<SpillFile> file_;
  std::mutex mutex_;
  std::vector<SpilledRows> partitions_;
};

}  // namespace jaldi
