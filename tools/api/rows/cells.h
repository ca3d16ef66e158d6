#pragma once

#include <memory>

#include "jaldi/detail/cells.h"
#include "runtime/columns/batch.h"

namespace jaldi {

using SharedCells = std::shared_ptr<const api::detail::Cells>;

/// The columns that a C++ type stands for, as that type reads them; the result keeps them alive.
/// Throws kType or kUnknownName if the type does not fit.
SharedCells bind_cells(const api::detail::Shape& shape, const Schema& schema, const Batch& rows);

/// Throws what bind_cells would.
void check_shape(const api::detail::Shape& shape, const Schema& schema);

/// Whether it is a struct, which picks its columns by name.
bool has_names(const api::detail::Shape& shape);
/// Whether any part of it points into the batch that it was read from.
bool borrows(const api::detail::Shape& shape);

/// The position of a column, in any letter case. Throws kUnknownName, or kInvalid if several have the name.
std::size_t column_position(const Schema& schema, std::string_view name);

}  // namespace jaldi
