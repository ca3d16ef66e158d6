#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/columns/column.h"

namespace jaldi {

/// Groups the rows of batches by the folder that their partition columns name. One driver owns it.
class PartitionSplitter {
 public:
  struct Partition {
    /// Such as "a=1/b=2".
    std::string folder;
    /// Counts up from 0 as partitions are first met.
    std::size_t id = 0;
    /// Those of the last batch.
    std::vector<RowId> rows;
  };

  /// `columns` have primitive types.
  explicit PartitionSplitter(Schema columns) : columns_(std::move(columns)) {}

  /// The partitions that have any of these rows. Valid until the next call.
  std::span<Partition* const> split(std::span<const Column> keys, std::size_t rows);

 private:
  Partition& find_or_add(const std::string& key, std::span<const Column> keys, std::size_t row);

  Schema columns_;
  /// By the bytes of their values.
  std::unordered_map<std::string, Partition> partitions_;
  std::vector<Partition*> present_;
};

}  // namespace jaldi
