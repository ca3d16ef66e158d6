#pragma once

#include "planner/session/session_state.h"

// Statistics are kept with a digest of the files that they describe, so no write has to discard them, and
// neither has another program's.

namespace jaldi {

/// The data files of these partitions. A folder that is missing is empty.
std::vector<FileStatus> files_of(std::span<const PartitionRecord> partitions, FileSystem& files);

/// Those that were recorded under that name for the same files; else none.
RecordedStatistics valid_statistics(const Table& table, const std::string& partition,
                                    std::span<const FileStatus> files, Catalog& catalog);
void record_statistics(const Table& table, const std::string& partition, std::span<const FileStatus> files,
                       const RecordedStatistics& added, Catalog& catalog);

/// numFiles, totalSize and, if it is known of all these partitions, numRows.
ast::Properties basic_statistics(const Table& table, std::span<const PartitionRecord> partitions,
                                 SessionState& session);

}  // namespace jaldi
