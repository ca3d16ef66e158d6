#pragma once

#include "planner/compiler/plan_compiler.h"

namespace jaldi {

/// If the stream comes from one task's whole sort, with only projections since: its rows in a task for each
/// thread, in order within each and from one to the next. Few rows all go to the first. Else the same stream.
RowStream spread_sorted_ranges(RowStream stream, Compilation& compilation);

}  // namespace jaldi
