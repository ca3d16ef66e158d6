#pragma once

#include "planner/catalog/metastore.h"

namespace jaldi {

/// A client of Hive's own service, at the first of the thrift://HOST:PORT, with commas between, that answers.
/// It reads, adds and drops tables and partitions, and adds databases; other changes throw kUnsupported.
std::unique_ptr<Metastore> make_hive_metastore(const std::string& uris);

}  // namespace jaldi
