#pragma once

#include "runtime/columns/batch.h"
#include "tools/server/hs2_types.h"

// Results as HiveServer2 sends them.

namespace jaldi {

hs2::Headings wire_headings(const Schema& schema, int protocol);

/// Column by column. All but booleans, integers, floating numbers and BINARY travel as text.
hs2::Rows wire_rows(const Schema& schema, std::span<const Batch> batches);

}  // namespace jaldi
