#include "operators/scan/data_files.h"

#include <algorithm>

#include "operators/expression/text_parsing.h"
#include "runtime/io/paths.h"

namespace jaldi {
namespace {

/// Such as base_0000007, delta_0000008_0000008_0000 or delete_delta_0000001_0000009_v0000123.
bool is_acid_folder(std::string_view name) {
  for (const std::string_view prefix : {"base_", "delta_", "delete_delta_"}) {
    if (!name.starts_with(prefix)) continue;
    const std::string_view ids = name.substr(prefix.size());
    return !ids.empty() && is_digit(ids.back()) &&
           ids.find_first_not_of("0123456789_v-") == std::string_view::npos &&
           (prefix == "base_" || ids.find('_') != std::string_view::npos);
  }
  return false;
}

}  // namespace

std::vector<FileStatus> list_table_files(FileSystem& files, const std::string& location) {
  std::vector<FileStatus> found = list_data_files(files, location);
  for (const FileStatus& file : found) {
    for (auto folder = parent_location(file.path); folder.size() > location.size();
         folder = parent_location(folder)) {
      if (!is_acid_folder(file_name(folder))) continue;
      throw Error(
          ErrorCode::kUnsupported,
          std::string(folder) + " is a folder of an ACID (transactional) table, which is not supported", {},
          "have Hive copy the rows to an external table");
    }
  }
  std::erase_if(found, [](const FileStatus& file) { return file.size == 0; });
  return found;
}

}  // namespace jaldi
