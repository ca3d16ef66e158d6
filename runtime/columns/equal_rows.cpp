#include "runtime/columns/equal_rows.h"

#include "runtime/columns/batch.h"

namespace jaldi {
namespace {

template <typename IsEqual>
std::size_t keep_if(RowId* left_rows, RowId* right_rows, std::size_t count, IsEqual is_equal) {
  std::size_t kept = 0;
  for (std::size_t pair = 0; pair < count; ++pair) {
    const RowId left = left_rows[pair];
    const RowId right = right_rows[pair];
    left_rows[kept] = left;
    right_rows[kept] = right;
    kept += is_equal(left, right);
  }
  return kept;
}

}  // namespace

std::size_t keep_equal_rows(const Column& left, RowId* left_rows, const Column& right, RowId* right_rows,
                            std::size_t count) {
  if (left.type().is_nested() || left.storage() != right.storage()) {
    return keep_if(left_rows, right_rows, count,
                   [&](RowId one, RowId other) { return compare_rows(left, one, right, other) == 0; });
  }
  return visit_primitive(left.storage(), [&]<typename T>() {
    const ColumnView<T> ones(left);
    const ColumnView<T> others(right);
    return keep_if(left_rows, right_rows, count, [&](RowId one, RowId other) {
      const bool is_valid = ones.is_valid(one);
      if (is_valid != others.is_valid(other)) return false;
      if constexpr (std::is_floating_point_v<T>) {
        return !is_valid || compare_keys(ones[one], others[other]) == 0;
      } else {
        return !is_valid || ones[one] == others[other];
      }
    });
  });
}

}  // namespace jaldi
