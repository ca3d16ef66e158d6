#pragma once

#include "planner/catalog/metastore.h"

namespace jaldi {

/// In a hidden file of the `warehouse` folder. Both are made by the first change.
std::unique_ptr<Metastore> make_sqlite_metastore(const std::string& warehouse);

std::unique_ptr<Metastore> make_metastore_in_memory();

}  // namespace jaldi
