#include "planner/catalog/partitions.h"

#include <algorithm>

#include "operators/write/partition_path.h"
#include "planner/catalog/location.h"
#include "runtime/error.h"

namespace jaldi {
namespace {

void find_below(const PartitionRecord& parent, std::span<const Field> columns, FileSystem& files,
                FoundPartitions& found) {
  if (columns.empty()) return found.partitions.push_back(parent);
  for (const FileStatus& entry : files.list(parent.location)) {
    const std::string folder(file_name(entry.path));
    if (entry.is_directory && parse_partition_folder(columns.front(), folder)) {
      const std::string name = parent.name.empty() ? folder : child_location(parent.name, folder);
      find_below({name, entry.path}, columns.subspan(1), files, found);
    } else if (!is_hidden(folder)) {
      found.strays.push_back(entry.path);
    }
  }
}

}  // namespace

std::vector<std::string_view> partition_folders(std::string_view name) {
  std::vector<std::string_view> folders;
  for (std::size_t begin = 0; begin < name.size(); begin += folders.back().size() + 1) {
    folders.push_back(name.substr(begin, name.find('/', begin) - begin));
  }
  return folders;
}

std::vector<Partition> typed_partitions(const Table& table, std::span<const PartitionRecord> records) {
  std::vector<Partition> partitions;
  for (const PartitionRecord& record : records) {
    const std::vector<std::string_view> folders = partition_folders(record.name);
    Partition& partition =
        partitions.emplace_back(Partition{.location = record.location, .layout = record.layout});
    for (std::size_t i = 0; i < table.partition_columns.size(); ++i) {
      const Field& column = table.partition_columns[i];
      std::optional<Value> value = parse_partition_folder(column, i < folders.size() ? folders[i] : "");
      if (!value) {
        throw Error(ErrorCode::kData, "the path of '" + record.location +
                                          "' has no value for partition column '" + column.name + "'");
      }
      partition.values.push_back(std::move(*value));
    }
  }
  return partitions;
}

FoundPartitions find_partitions_on_disk(const Table& table, FileSystem& files) {
  FoundPartitions found;
  find_below({"", table.location}, table.partition_columns, files, found);
  return found;
}

}  // namespace jaldi
