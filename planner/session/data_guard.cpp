#include "planner/session/data_guard.h"

#include <cstdlib>

#include "planner/catalog/location.h"
#include "runtime/error.h"

namespace jaldi {
namespace {

std::string describe_table(const std::string& full_name, bool temporary) {
  return (temporary ? "temporary table '" : "table '") + full_name + "'";
}

}  // namespace

DataGuard::DataGuard(FileSystem& files, const std::string& warehouse, const std::vector<DataFolder>& tables)
    : files_(files) {
  protect("the warehouse", warehouse);
  if (const char* home = std::getenv("HOME"); home && *home == '/')
    protect("the home folder", absolute_location(home));
  for (const DataFolder& folder : tables)
    protect(describe_table(folder.table, folder.temporary), folder.path);
}

void DataGuard::protect(std::string description, const std::string& path) {
  protected_.push_back({std::move(description), path, files_.real_path(path)});
}

void DataGuard::release(const Table& table) {
  const std::string description = describe_table(table.full_name(), table.temporary);
  std::erase_if(protected_, [&](const Protected& entry) { return entry.description == description; });
}

void DataGuard::check(std::string_view action, const std::string& folder) const {
  const std::string real_folder = files_.real_path(folder);
  for (const Protected& entry : protected_) {
    if (!is_within(entry.path, folder) && !is_within(entry.real_path, real_folder)) continue;
    throw Error(ErrorCode::kInvalid,
                "refusing to " + std::string(action) + " '" + folder + "', which holds " + entry.description);
  }
}

}  // namespace jaldi
