#pragma once

#include <functional>
#include <memory>

#include "operators/formats/parquet/value_layout.h"

namespace jaldi {

/// Goes forward through one column of a row group. Throws Damage, or whatever the library does.
class ColumnReader {
 public:
  virtual ~ColumnReader() = default;
  /// The rows `first_row + rows[i]`, which ascend and come after all that were read before.
  virtual Column read(std::uint64_t first_row, RowIds rows) = 0;
};

/// Turns a file's values into the table's.
using ValueAdapter = std::function<Column(const Column&)>;

/// Whether make_flat_reader() knows the chunk's codec and encodings.
bool is_flat_readable(const ChunkMetadata& chunk, const ValueLayout& layout);

std::unique_ptr<ColumnReader> make_flat_reader(const InputFile& file, const ChunkMetadata& chunk,
                                               std::uint64_t rows, const ValueLayout& layout,
                                               ValueAdapter adapt);

}  // namespace jaldi
