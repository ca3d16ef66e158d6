#pragma once

#include "runtime/settings.h"

namespace jaldi {

/// Makes the scratch folders that the settings name and that are missing, with hive.scratch.dir.permission.
/// One that cannot be made is no error until something spills.
void make_scratch_folders(const Settings& settings);

}  // namespace jaldi
