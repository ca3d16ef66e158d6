#pragma once

#include "planner/catalog/table.h"
#include "runtime/io/file_system.h"

namespace jaldi {

struct PathTable {
  Table table;
  std::vector<Partition> partitions;
};

/// A file or folder as a table, with the columns of its first file. Folders named column=value give partition
/// columns: INT, BIGINT or DATE if every value is spelled as one, and otherwise STRING.
PathTable describe_path(const std::string& format, std::string_view path, FileSystem& files);

}  // namespace jaldi
