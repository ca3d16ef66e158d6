#pragma once

#include <functional>
#include <memory>

#include "operators/formats/parquet/file_description.h"
#include "operators/formats/parquet/page_reader.h"

namespace jaldi {

/// Goes forward through one column of a row group. Throws Damage.
class ColumnReader {
 public:
  virtual ~ColumnReader() = default;
  /// The rows `first_row + rows[i]`, which ascend and come after all that were read before.
  virtual Column read(std::uint64_t first_row, RowIds rows) = 0;
};

/// Turns a file's values into the table's.
using ValueAdapter = std::function<Column(const Column&)>;

/// Gives the chunk of a leaf in the row group that is read.
using ChunkFinder = std::function<ChunkSource(std::size_t leaf)>;

std::unique_ptr<ColumnReader> make_flat_reader(const ChunkSource& chunk, const ValueLayout& layout,
                                               ValueAdapter adapt);

/// `column` must outlive it.
std::unique_ptr<ColumnReader> make_nested_reader(const ChunkFinder& find_chunk, const StoredField& column,
                                                 ValueAdapter adapt);

}  // namespace jaldi
