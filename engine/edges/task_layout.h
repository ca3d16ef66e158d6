#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace jaldi {

/// How many tasks a vertex has, and which of them reads each partition of its SCATTER_GATHER inputs.
struct TaskLayout {
  std::size_t tasks = 1;
  /// Empty if task i reads partition i.
  std::vector<std::uint32_t> task_of_partition;
};

/// The number of partitions that a shuffle writes when its consumer's task count is not known yet.
std::uint32_t fine_partition_count(std::size_t threads);

/// Gives each task a range of partitions with about the same number of bytes.
TaskLayout choose_task_layout(std::span<const std::uint64_t> partition_bytes, std::size_t threads);

}  // namespace jaldi
