#pragma once

#include "tools/python/native/interpreter.h"

// Steps that call Python. Each is given a factory from jaldi.dag, which makes one object for an attempt at a
// task.

namespace jaldi::python {

/// The object has process(batch, input) and finish(), which give iterators of pieces: lists of rows, or Arrow
/// streams. Without `inputs`, the step takes the rows of the one before it.
api::Steps processor_step(nb::object factory, const api::Names& columns,
                          const std::vector<api::Producer>& inputs);
/// The same without an input, so only finish() is called.
api::Steps source_step(nb::object factory, const api::Names& columns);
/// Calls `function` with each Batch.
api::Steps for_each_step(nb::object function);

}  // namespace jaldi::python
