#pragma once

#include "planner/catalog/catalog.h"
#include "runtime/io/file_system.h"

namespace jaldi {

/// "a=1/b=2" as {"a=1", "b=2"}.
std::vector<std::string_view> partition_folders(std::string_view name);

/// With the values that their names spell. Throws kData for a name that does not fit the columns.
std::vector<Partition> typed_partitions(const Table& table, std::span<const PartitionRecord> records);

struct FoundPartitions {
  std::vector<PartitionRecord> partitions;
  /// Files and folders that stand where only partitions should.
  std::vector<std::string> strays;
};

/// The partitions that have folders under the table's own.
FoundPartitions find_partitions_on_disk(const Table& table, FileSystem& files);

}  // namespace jaldi
