#pragma once

#include "operators/window/window_rows.h"

namespace jaldi {

// These give the call's result for each row. `arguments` are flat.

Column compute_window_call(const WindowCall& window, const WindowRows& rows,
                           std::span<const Column> arguments);
Column aggregate_frames(const WindowCall& window, const WindowRows& rows, std::span<const Column> arguments);

/// For each row and the end, how many rows before it are not NULL in any of the columns.
std::vector<RowId> count_values_before(std::span<const Column> columns, std::size_t rows);

}  // namespace jaldi
