#pragma once

#include "runtime/types/type.h"

namespace jaldi {

/// What every scan can tell of a row besides its values.
inline Schema virtual_columns() {
  return {{"input__file__name", TypeKind::kString}, {"block__offset__inside__file", TypeKind::kBigInt}};
}

/// In the order in which a scan numbers them.
inline Schema all_scan_columns(Schema stored, const Schema& partition_columns, bool has_virtual_columns) {
  stored.insert(stored.end(), partition_columns.begin(), partition_columns.end());
  for (const Field& field : has_virtual_columns ? virtual_columns() : Schema()) stored.push_back(field);
  return stored;
}

}  // namespace jaldi
