#pragma once

#include <string>

#include "operators/scan/scan_plan.h"

namespace jaldi {

/// Throws a LayoutError unless all of `rows`, yielded from `path`, hash to the bucket that its name gives it.
/// A join that trusted such a file would lose matches.
void check_bucket(const ScanPlan& plan, const std::string& path, const Batch& rows);

}  // namespace jaldi
