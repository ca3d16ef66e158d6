#pragma once

#include "runtime/sort/row_order.h"

namespace jaldi {

/// The first `limit` rows of `batch` in the order of `keys`. Equal rows keep theirs.
///
/// A row becomes one 64-bit word: as much of its keys as fits, in as few bits as their ranges need, above its
/// number. The words are sorted with SIMD, and each stretch of ties in the same way by what did not fit.
std::vector<RowId> sort_by_words(const Batch& batch, std::span<const SortKey> keys, std::size_t limit);

/// Those rows themselves.
Batch sorted_rows(const Batch& batch, std::span<const SortKey> keys, std::size_t limit);

}  // namespace jaldi
