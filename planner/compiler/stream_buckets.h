#pragma once

#include "planner/compiler/plan_compiler.h"

// What a plan makes of its tables' CLUSTERED BY and SORTED BY. Scans and merge joins check every row that
// such a plan reads, and the statement then runs again without that trust. So none of its rows may reach the
// user until the checks are over.

namespace jaldi {

/// Whether rows that agree in `keys`, NULLs too, are in the same one of the stream's many tasks, so that a
/// step may group them where they are. If the keys include its table's bucket columns, this sees to it that
/// they are.
bool is_partitioned_by(RowStream& stream, const ColumnIds& keys, Compilation& compilation);

/// Whether the stream's vertex could run a task for each bucket, or does.
bool has_usable_buckets(const RowStream& stream, Compilation& compilation);
/// The most tasks that such a vertex can have. Any divisor will do too.
std::uint32_t most_bucket_tasks(const RowStream& stream, Compilation& compilation);
void split_by_buckets(RowStream& stream, std::uint32_t tasks, Compilation& compilation);

/// The most sorted files that one of that many tasks would read; nothing if the stream's steps do not keep
/// the files' order.
std::optional<std::size_t> sorted_files_of_task(const RowStream& stream, std::uint32_t tasks,
                                                Compilation& compilation);
/// Makes each task yield its rows in the order of `keys`, which stand for the table's first sort columns.
void order_buckets(RowStream& stream, const ColumnIds& keys, Compilation& compilation);

/// Whether a step may have enough before it has seen all its input, as under a LIMIT without ORDER BY.
bool may_stop_early(const Plan& plan);
/// Continues in one task, which starts only when every check beneath it has passed.
RowStream after_all_checks(const RowStream& stream, Compilation& compilation);
/// The same if a row of the stream could otherwise come before a check.
RowStream checked(const RowStream& stream, Compilation& compilation);

}  // namespace jaldi
