#pragma once

#include "planner/catalog/metastore.h"
#include "planner/catalog/sql/mysql_address.h"

namespace jaldi {

/// In tables whose names begin with "jaldi_". The first to connect makes them, and its `warehouse` becomes
/// the default database's folder.
std::unique_ptr<Metastore> make_mysql_metastore(MysqlAddress address, const std::string& warehouse);

}  // namespace jaldi
