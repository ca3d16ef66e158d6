#pragma once

#include "runtime/io/file_system.h"

namespace jaldi {

/// The files of a table or partition that hold any bytes, ordered by name. Throws kUnsupported if one lies in
/// a folder of Hive's ACID tables: only their metastore knows which of those were committed.
std::vector<FileStatus> list_table_files(FileSystem& files, const std::string& location);

}  // namespace jaldi
