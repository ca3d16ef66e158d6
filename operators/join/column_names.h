#pragma once

#include "runtime/types/type.h"

namespace jaldi {

/// Renames to "vertex.name" each column from `first_build` on that has the name of one before those.
void qualify_clashing_names(Schema& columns, std::size_t first_build, const std::string& vertex);

}  // namespace jaldi
