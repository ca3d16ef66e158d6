#pragma once

#include <map>
#include <string>

#include "operators/formats/format.h"
#include "runtime/io/memory_files.h"
#include "tests/support/rows.h"

// Files as the Parquet library writes and reads them.

namespace jaldi::testing {

struct ParquetOptions {
  /// Arrow's name for it.
  std::string codec = "snappy";
  bool dictionary = true;
  std::int64_t dictionary_bytes = 1 << 20;
  std::int64_t page_bytes = 1 << 20;
  std::int64_t row_group_rows = 1 << 20;
  bool page_v2 = false;
  bool required = false;
  bool decimals_as_integers = false;
  bool int96 = false;
  /// The unit of INT64 timestamps: 1, 1,000 or 1,000,000.
  std::int64_t timestamp_nanos = 1;
  /// The delta or split encoding that suits each column.
  bool newer_encodings = false;
  /// With any, the file says that Parquet's Java library wrote it.
  std::map<std::string, std::string> notes;
};

std::string parquet_bytes(const Schema& schema, const Rows& rows, const ParquetOptions& options = {});

/// One top-level column.
std::vector<Value> read_with_library(const std::string& bytes, std::size_t column);

}  // namespace jaldi::testing
