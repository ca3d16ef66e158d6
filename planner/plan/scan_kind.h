#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "planner/plan/plan.h"

namespace jaldi {

/// Alike for scans that read the same files in the same way, samples aside.
using ScanKind = std::tuple<std::string, std::map<std::string, std::string>, std::vector<std::string>>;

ScanKind kind_of(const plan::Scan& scan);

/// Whether a scan pays only for the columns that it reads.
inline bool is_columnar(const Table& table) { return table.format == "parquet" || table.format == "orc"; }

}  // namespace jaldi
