#pragma once

#include <set>

#include "planner/catalog/table.h"
#include "runtime/io/file_system.h"
#include "runtime/settings.h"

namespace jaldi {

struct PathTable {
  Table table;
  /// Where its files lie, even if it has no partition columns.
  std::vector<Partition> partitions;
};

/// The column=value folders with which the file's path begins, below `root`.
std::string partition_name(const std::string& root, const std::string& file);

/// The columns that these partition names give a table, unless its files hold them too.
Schema infer_partition_columns(const Table& table, const std::set<std::string>& names);

/// A file, a folder or the matches of a glob as a table, with the columns that the format finds. Folders
/// named column=value give partition columns: INT, BIGINT or DATE if every value is spelled as one, and
/// otherwise STRING.
PathTable describe_path(const std::string& format, std::string_view path, FileSystem& files,
                        const Settings& settings);

}  // namespace jaldi
