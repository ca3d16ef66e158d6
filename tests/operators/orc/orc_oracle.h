#pragma once

#include <orc/OrcFile.hh>

#include "tests/support/rows.h"

// The ORC project's library, which reads and writes rows of plain values here. It knows one calendar only, so
// they should have no dates before 1582.

namespace jaldi::testing {

/// A union comes as jaldi reads it: its tag, then a field for each choice. Bare values come as one column.
Rows read_with_orc_library(const std::string& path, std::uint64_t first_row = 0);

/// A stripe ends after every `stripe_rows`. A row without values is NULL as a whole.
void write_with_orc_library(const std::string& path, const Schema& schema, const Rows& rows,
                            const orc::WriterOptions& options, std::size_t stripe_rows = SIZE_MAX);

}  // namespace jaldi::testing
