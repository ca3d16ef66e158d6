#include "planner/plan/scan_kind.h"

#include <algorithm>

namespace jaldi {

ScanKind kind_of(const plan::Scan& scan) {
  std::vector<std::string> locations{scan.table->location};
  if (scan.partitions)
    std::ranges::transform(*scan.partitions, std::back_inserter(locations), &Partition::location);
  return {scan.table->full_name() + " " + scan.table->format, scan.table->properties, std::move(locations)};
}

}  // namespace jaldi
