#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "runtime/columns/column_builder.h"
#include "runtime/columns/index_packing.h"

namespace jaldi {

class Reservation;
struct Resources;

/// What one driver's unfinished pages may take.
std::size_t share_for_unfinished_pages(const Resources& resources);

/// Deals rows out to partitions, and gathers each partition's rows into pages. Their columns are
/// flat and own their bytes, or are dictionaries over lasting columns. Shuffles, spills and partitioned
/// writes all use it. Not thread-safe.
class BatchPartitioner {
 public:
  using Receiver = std::function<void(std::uint32_t partition, Batch page)>;

  /// `receiver` gets a partition's page once it has about `page_rows` rows, or sooner if they are wide.
  /// `spare` more partitions follow the others, and are expected to be empty for the most part.
  BatchPartitioner(std::uint32_t partitions, std::size_t page_rows, Receiver receiver,
                   std::uint32_t spare = 0);

  /// Row i goes to `partition_of_row[i]`. Rows keep their order within a partition.
  void add(const Batch& batch, const std::uint32_t* partition_of_row);
  /// Hands over every page that is not empty.
  void flush();

  [[nodiscard]] std::size_t allocated_bytes() const;
  /// Makes `memory` cover what is held, after handing the pages over early if they take more than `share`
  /// or than the budget has left.
  void stay_within(Reservation& memory, std::size_t share);

 private:
  void add_packed(const Batch& batch, const std::uint32_t* partition_of_row);
  void distribute_pending();
  void distribute(const Batch& batch, const std::uint32_t* partition_of_row);
  template <typename Rows>
  void distribute_rows(const Batch& batch, const std::uint32_t* partition_of_row, Rows rows);
  void append(std::uint32_t partition, const Batch& batch, RowIds rows);

  std::size_t page_rows_;
  std::size_t wanted_rows_;
  Receiver receiver_;
  /// The members below hold packed rows.
  std::optional<IndexPacking> packing_;
  std::vector<BatchBuilder> pages_;
  /// The rows that each page has room for, judging by the one before it; 0 if there was none.
  std::vector<std::size_t> capacities_;
  // Rows wait here until there are enough for each partition to get a run worth a call.
  BatchBuilder pending_;
  std::vector<std::uint32_t> pending_partitions_;
  std::vector<std::uint32_t> ends_;
  Scratch<RowId> order_;
  Scratch<RowId> common_rows_;
  std::size_t page_bytes_ = 0;
};

}  // namespace jaldi
