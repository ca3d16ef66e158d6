#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "operators/formats/parquet/column_reader.h"

// All that reading leaves to the Parquet library: the schema, and columns that are nested or rare.

namespace jaldi {

/// A top-level column of a file.
struct FileColumn {
  std::string name;
  /// Its leaves, in the order of a row group's chunks.
  std::size_t first_leaf = 0;
  std::size_t leaves = 0;
  bool has_int96 = false;
  /// Whether it has INT64 timestamps that are marked as UTC.
  bool has_instants = false;
  /// Nothing if only the library can read it.
  std::optional<ValueLayout> layout;
  /// Whether ChunkStatistics::bounds can be believed.
  bool has_ordered_bounds = false;
};

struct FileDescription {
  std::vector<FileColumn> columns;
  /// Whether Parquet's Java library wrote it, as for Hive and Spark.
  bool is_from_java = false;
  /// What the writer noted in the footer.
  std::map<std::string, std::string> notes;
};

FileDescription describe_file(const Footer& footer);

/// Throws kUnsupported for a column that Hive has no type for.
Schema schema_of_file(const Footer& footer, const std::string& path);

std::unique_ptr<ColumnReader> make_library_reader(const InputFile& file, const Footer& footer,
                                                  std::size_t row_group, const FileColumn& column,
                                                  ValueAdapter adapt);

}  // namespace jaldi
