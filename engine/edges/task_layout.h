#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/settings.h"

namespace jaldi {

/// How many tasks a vertex has, and which of them reads each partition of its SCATTER_GATHER inputs.
struct TaskLayout {
  std::size_t tasks = 1;
  /// Empty if task i reads partition i.
  std::vector<std::uint32_t> task_of_partition;
};

/// Gives each of at most `tasks` tasks a range of partitions with about the same number of bytes.
TaskLayout lay_out_ranges(std::span<const std::uint64_t> partition_bytes, std::size_t tasks);

/// Chooses task counts for the vertices that leave them to the engine.
class TaskSizer {
 public:
  TaskSizer(const Settings& settings, std::size_t threads);

  /// The count that the user has set for all such vertices, or 0.
  [[nodiscard]] std::size_t pinned_tasks() const { return pinned_tasks_; }
  [[nodiscard]] std::size_t threads() const { return threads_; }
  /// The rows above which the user wants a hot key split, or 0.
  [[nodiscard]] std::uint64_t hot_key_rows() const { return hot_key_rows_; }
  /// The number of partitions that a shuffle writes when its consumer's task count is not known yet.
  [[nodiscard]] std::uint32_t fine_partitions() const;
  /// The tasks that this much input calls for: at least one.
  [[nodiscard]] std::size_t tasks_for(std::uint64_t bytes) const;

 private:
  [[nodiscard]] std::uint64_t wanted_tasks(std::uint64_t bytes) const;

  std::uint64_t threads_;
  std::uint64_t pinned_tasks_;
  std::uint64_t task_bytes_;
  std::uint64_t most_tasks_;
  std::uint64_t hot_key_rows_;
};

}  // namespace jaldi
