#pragma once

#include <array>
#include <mutex>

#include "engine/processor.h"
#include "operators/join/join_spec.h"
#include "runtime/columns/batch_partitioner.h"

namespace jaldi {

/// One side of a join on disk, partitioned so that rows which can affect each other meet. Thread-safe.
class SpilledSide {
 public:
  static constexpr std::uint32_t kPartitions = 64;

  struct Partition {
    std::vector<SpilledPage> pages;
    std::size_t rows = 0;
    /// In memory.
    std::size_t bytes = 0;
  };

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

  SpilledSide(const JoinSpec& spec, JoinSide side, const VertexContext& vertex)
      : spec_(spec), side_(side), vertex_(vertex), file_(vertex.resources.make_spill_file()) {}

  /// Once all writers have flushed.
  [[nodiscard]] const Partition& partition(std::size_t index) const { return partitions_[index]; }
  [[nodiscard]] Batch read(const SpilledPage& page) const { return file_->read(page); }

 private:
  [[nodiscard]] std::size_t page_rows() const;
  void write(std::uint32_t partition, const Batch& page);

  const JoinSpec& spec_;
  JoinSide side_;
  const VertexContext& vertex_;
  std::unique_ptr<SpillFile> file_;
  std::mutex mutex_;
  std::array<Partition, kPartitions> partitions_;
};

}  // namespace jaldi
