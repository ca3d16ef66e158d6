#pragma once

#include <optional>
#include <string>
#include <vector>

#include "planner/plan/columns.h"

namespace jaldi {

/// A column of a scan. Dropping the scan's rows by its value changes only the stream's rows that have that
/// value.
struct ScanOrigin {
  std::size_t vertex;
  const plan::Scan* scan;
  std::size_t position;
  std::string name;
};

/// A column that a vertex sends to a join as its build key.
struct KeySource {
  std::size_t vertex;
  Expr key;
  double distinct;
  /// The share of its table's values that are left.
  double share;
  double rows;
  bool is_broadcast;
  /// Whether only other joins' keys can drop any of its table's rows.
  bool is_plain_scan;
};

struct StreamColumn {
  /// Whether it is that column, or agrees with it in every row.
  [[nodiscard]] bool equals(ColumnId other) const;

  ColumnId id = 0;
  /// Unique in its stream.
  std::string name;
  std::vector<ScanOrigin> origins;
  /// Each holds all of this column's values but NULL.
  std::vector<KeySource> supersets;
  /// The columns that it agrees with, which the stream need no longer yield.
  ColumnIds same_as;
};

/// The buckets of the scan that starts a vertex, or that its rows were routed to meet.
struct StreamBuckets {
  const plan::Scan* scan;
  ColumnIds columns;
  /// The first few of the table's sort columns.
  ColumnIds sorted_by;
};

/// The rows that leave the last step of a vertex under construction.
struct RowStream {
  [[nodiscard]] const StreamColumn& column(ColumnId id) const;
  [[nodiscard]] StreamColumn& column(ColumnId id);
  /// The expression over positions in place of ids.
  [[nodiscard]] Expr positioned(const Expr& expr) const;

  std::size_t vertex = 0;
  std::vector<StreamColumn> columns;
  bool has_many_tasks = false;
  /// With many tasks: rows that agree in these columns are in one task. Empty if nothing is known.
  ColumnIds hashed_by;
  /// Set while the vertex could run a task for each bucket, or does.
  std::optional<StreamBuckets> buckets;
  bool is_sorted = false;
  /// The query itself has shared the rows out among the tasks, so each task writes files of its own.
  bool is_distributed = false;
  /// How many columns the rows had at the vertex's last Sort step.
  std::uint32_t sorted_columns = 0;
  /// Where column() last found each. It notices when `columns` has changed.
  mutable std::unordered_map<ColumnId, std::size_t> known_positions;
};

/// Gives out names that differ from all that it gave before.
class UniqueNames {
 public:
  std::string claim(const std::string& wanted);

 private:
  /// The last suffix tried for each name.
  std::unordered_map<std::string, std::size_t> taken_;
};

}  // namespace jaldi
