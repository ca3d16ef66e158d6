#pragma once

#include "operators/expression/expr_proto.h"
#include "runtime/sort/row_order.h"

namespace jaldi {

/// The column in which a step numbers the ranges of an order.
Field range_column(const Schema& others);

/// Keys that are all plain columns of `input`. Throws kInvalid for any other.
std::vector<SortKey> column_sort_keys(const Repeated<proto::Sort::Key>& keys, const Schema& input);

}  // namespace jaldi
