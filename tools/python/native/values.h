#pragma once

#include "runtime/columns/batch.h"
#include "tools/python/native/interpreter.h"

// Between columns and Python's own objects. All need the GIL, and throw kType or kData for what does not
// convert.

namespace jaldi::python {

/// A tuple for each row.
nb::list rows_to_python(const Batch& batch);

/// Of the type that suits it.
Column value_from_python(nb::handle value);
Column column_from_python(nb::handle values, const Type& type);
/// A row is a sequence, a dict by column name, or the value of the only column.
Batch rows_from_python(nb::handle rows, const Schema& schema);

}  // namespace jaldi::python
