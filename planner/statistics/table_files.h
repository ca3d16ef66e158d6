#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "operators/formats/format.h"
#include "operators/functions/function_registry.h"
#include "planner/plan/plan.h"

namespace jaldi {

/// What is known or guessed of a column's values.
struct ColumnEstimate {
  double distinct = 1;
  double null_fraction = 0;
  /// For types that are held as numbers.
  struct Range {
    double min;
    double max;
  };
  std::optional<Range> range;

  /// The table that the values come from unchanged, its rows, and its distinct values before any filter.
  const void* source = nullptr;
  double source_rows = 0;
  double source_distinct = 0;
  /// How many different rows of that table are left.
  double source_rows_left = 0;
};

/// The number that a literal or bound stands for in a Range.
std::optional<double> position_of(const Value& value);

/// The files that a scan would read, and estimates from the footers, or else the first rows, of a few.
class TableFiles {
 public:
  TableFiles(const plan::Scan& scan, FileSystem& files, const FunctionRegistry& functions);

  [[nodiscard]] double rows() const { return rows_; }
  /// `position` is among the table's columns and then its partition columns.
  const ColumnEstimate& column(std::size_t position);
  /// As scan_locations gives them.
  [[nodiscard]] const std::vector<Partition>& locations() const { return locations_; }
  /// For a bucketed table: how many files each bucket has. Empty unless each file's name gives it one.
  const std::vector<std::size_t>& files_by_bucket();

 private:
  [[nodiscard]] ColumnEstimate estimate_stored(std::size_t column) const;
  [[nodiscard]] ColumnEstimate estimate_partition(std::size_t column) const;

  std::shared_ptr<const Table> table_;
  std::shared_ptr<const std::vector<Partition>> partitions_;
  FileSystem& files_;
  std::vector<Partition> locations_;
  std::optional<std::vector<std::size_t>> files_by_bucket_;
  std::vector<std::unique_ptr<FormatFile>> sample_;
  double rows_ = 0;
  std::map<std::size_t, ColumnEstimate> columns_;
};

/// Where the scan's rows are. As in Hive, a partition whose folder is missing is empty.
std::vector<Partition> scan_locations(const plan::Scan& scan, FileSystem& files);

}  // namespace jaldi
