#pragma once

#include "planner/catalog/hive/hms_types.h"
#include "planner/catalog/metastore.h"

// Between jaldi's records and those of Hive's metastore.

namespace jaldi {

Database from_hms(const hms::Database& database);
hms::Database to_hms(const Database& database);

/// Both throw kUnsupported for a table that the other side could not treat as it should be.
Table from_hms(const hms::Table& table);
hms::Table to_hms(const Table& table);

/// Nothing for a view.
std::optional<DataFolder> folder_of(const hms::Table& table);

/// Each has a layout only if that is not the table's.
std::vector<PartitionRecord> from_hms(std::span<const hms::Partition> partitions, const Table& table);
hms::Partition to_hms(const PartitionRecord& partition, const Table& table);

/// Removes the figures from which Hive would answer queries. Returns whether there were any.
bool remove_statistics(hms::Properties& properties);

}  // namespace jaldi
