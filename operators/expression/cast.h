#pragma once

#include "runtime/columns/column.h"

namespace jaldi {

/// Hive's CAST: a value that does not convert becomes NULL. Throws kType if the types do not.
Column cast_column(const Column& column, const Type& type);
Value cast_value(const Value& value, const Type& from, const Type& to);

}  // namespace jaldi
