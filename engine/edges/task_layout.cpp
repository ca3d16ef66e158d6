#include "engine/edges/task_layout.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace jaldi {
namespace {

// A hash table of that much input still fits a core's cache.
constexpr std::uint64_t kTaskBytes = 1536 << 10;
// Less than that is not worth waking a thread for.
constexpr std::uint64_t kLeastTaskBytes = 32 << 10;

std::uint64_t divide_up(std::uint64_t dividend, std::uint64_t divisor) {
  return (dividend + divisor - 1) / divisor;
}

std::uint64_t wanted_tasks(std::uint64_t bytes, std::uint64_t threads) {
  if (bytes < threads * kLeastTaskBytes) return std::max<std::uint64_t>(bytes / kLeastTaskBytes, 1);
  return divide_up(bytes, threads * kTaskBytes) * threads;
}

}  // namespace

std::uint32_t fine_partition_count(std::size_t threads) {
  return static_cast<std::uint32_t>(std::max<std::size_t>(256, std::bit_ceil(8 * threads)));
}

TaskLayout choose_task_layout(std::span<const std::uint64_t> partition_bytes, std::size_t threads) {
  const std::uint64_t total = std::reduce(partition_bytes.begin(), partition_bytes.end());
  const std::uint64_t share = divide_up(total, wanted_tasks(total, threads));
  TaskLayout layout;
  std::uint64_t passed = 0;
  std::uint64_t boundary = share;
  for (const std::uint64_t bytes : partition_bytes) {
    // A partition belongs to the share that its middle falls in. No task is left without bytes.
    const std::uint64_t middle = passed + bytes / 2;
    if (bytes > 0 && middle >= boundary) {
      if (passed > 0) ++layout.tasks;
      boundary = (middle / share + 1) * share;
    }
    layout.task_of_partition.push_back(static_cast<std::uint32_t>(layout.tasks - 1));
    passed += bytes;
  }
  return layout;
}

}  // namespace jaldi
