#pragma once

#include "runtime/columns/column.h"

namespace jaldi {

/// A file's column as the type that the table declares: struct fields match by name in any letter case, and
/// missing ones are NULL; CHAR is trimmed and VARCHAR cut; other values convert as CAST does. Free when the
/// types agree. A dictionary stays one, but gets a new base: to share a base, conform it once instead.
/// Throws kType if the types do not convert.
Column conform(const Column& column, const Type& declared);

}  // namespace jaldi
