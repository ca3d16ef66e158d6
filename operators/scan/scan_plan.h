#pragma once

#include <string>
#include <vector>

#include "operators/expression/expr.h"
#include "operators/scan/bucket_filter.h"
#include "runtime/sort/row_order.h"

namespace jaldi {

namespace proto {
class Scan;
}
struct StageContext;

inline constexpr std::string_view kRowsRead = "ROWS_READ";
inline constexpr std::string_view kRowsYielded = "ROWS_YIELDED";
/// Those that were checked against their file's bucket.
inline constexpr std::string_view kBucketRows = "BUCKET_ROWS";
inline constexpr std::string_view kBytesRead = "BYTES_READ";
inline constexpr std::string_view kFilesOpened = "FILES_OPENED";
inline constexpr std::string_view kRowsSkipped = "ROWS_SKIPPED";
inline constexpr std::string_view kBucketFilesPruned = "BUCKET_FILES_PRUNED";
inline constexpr std::string_view kSplitGroups = "SPLIT_GROUPS";
inline constexpr std::string_view kSplitsPruned = "SPLITS_PRUNED";
inline constexpr std::string_view kPartitionsPruned = "PARTITIONS_PRUNED";

/// A checked Scan step. Columns are numbered through the files', the partition and the virtual columns.
struct ScanPlan {
  /// How some locations' files are stored.
  struct Storage {
    const Format* format = nullptr;
    FormatProperties properties;
    Schema columns;
    std::optional<BucketFilter> bucket_filter;
  };
  struct Location {
    std::string path;
    std::vector<Value> partition_values;
    std::size_t storage = 0;
    /// Splits that begin later in its files are left out.
    std::uint64_t first_bytes = UINT64_MAX;
  };
  /// All the conditions on one set of columns.
  struct Filter {
    Expr condition;
    std::vector<std::size_t> columns;
  };
  struct KeyFilter {
    std::string from;
    bool is_broadcast = false;
    Expr key;
    std::size_t column = 0;
  };

  /// Throws kInvalid, kType or kUnknownName. Touches no file.
  ScanPlan(const proto::Scan& step, const StageContext& context);

  [[nodiscard]] bool is_partition_column(std::size_t column) const {
    return column >= file_schema.size() && column < first_virtual_column;
  }
  /// `rows` times a location's value of a partition column.
  [[nodiscard]] Column partition_column(const Location& location, std::size_t column, std::size_t rows) const;

  /// The first is the scan's own.
  std::vector<Storage> storages;
  Schema file_schema;
  Schema columns;
  std::size_t first_virtual_column = 0;
  std::vector<Location> locations;
  bool is_ordered = false;
  /// Files of up to this size are never cut between tasks.
  std::uint64_t small_file_bytes = 0;
  /// Files are combined up to this size; 0 if they are not.
  std::uint64_t group_bytes = 0;
  std::uint32_t buckets = 0;
  std::uint32_t bucket_version = 0;
  /// Positions in the output of the columns whose hash is checked against each file's bucket.
  std::vector<std::size_t> bucket_columns;
  /// Over the output.
  std::vector<SortKey> sorted_by;

  /// The conditions that a location meets or fails as a whole.
  Expr partition_filter;
  std::vector<Filter> filters;
  std::vector<KeyFilter> key_filters;

  std::vector<std::size_t> outputs;
  Schema output_schema;
  /// The files' columns that are yielded or tested, ascending.
  std::vector<std::size_t> read_columns;
};

}  // namespace jaldi
