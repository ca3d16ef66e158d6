#pragma once

#include "planner/catalog/metastore.h"
#include "planner/catalog/sql/connection.h"

namespace jaldi {

struct SqlStore {
  /// Makes the tables if they are missing; or, if it need not, may return null.
  std::function<std::unique_ptr<SqlConnection>(bool must_exist)> connect;
  /// Locations inside this folder are stored relative to it. Empty if all are stored whole.
  std::string movable_folder;
  bool is_on_server = false;
};

std::unique_ptr<Metastore> make_sql_metastore(SqlStore store);

/// Throws kUnsupported if it is newer than those that are known here.
void check_metastore_format(std::int64_t version, const std::string& name);

}  // namespace jaldi
