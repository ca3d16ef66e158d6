#pragma once

#include <vector>

#include "runtime/columns/batch.h"
#include "runtime/columns/tabulate.h"

// Assembles the columns that readers yield. `validity` may be empty.

namespace jaldi {

/// An ARRAY or MAP of `rows` ListRanges into `elements`, which may have any encoding.
Column make_list_column(const Type& type, std::size_t rows, Buffer ranges, Buffer validity,
                        const Column& elements);
/// `fields` may have any encoding.
Column make_struct_column(const Type& type, std::size_t rows, Buffer validity, std::vector<Column> fields);

Column with_null_appended(const Column& entries);

/// Whether a dictionary that serves so many rows is small enough for work on its entries to save time.
bool dictionary_pays(const Type& type, std::size_t entries, std::uint64_t served_rows);

/// The entries that `codes` name, still as a dictionary if that pays.
Column decode_entries(const Column& entries, std::uint64_t served_rows, Buffer codes, std::size_t rows);

}  // namespace jaldi
