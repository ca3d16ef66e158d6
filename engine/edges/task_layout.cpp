#include "engine/edges/task_layout.h"

#include "runtime/setting_names.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace jaldi {
namespace {

// A hash table of that much input still fits a core's cache.
constexpr std::uint64_t kTaskBytes = 1536 << 10;
// Less than that is not worth waking a thread for.
constexpr std::uint64_t kLeastTaskBytes = 32 << 10;
constexpr std::uint64_t kLeastPartitions = 256;
// Each partition costs every writer a page that is being filled.
constexpr std::uint64_t kMostSizedTasks = 4096;

std::uint64_t divide_up(std::uint64_t dividend, std::uint64_t divisor) {
  return (dividend + divisor - 1) / divisor;
}

}  // namespace

TaskSizer::TaskSizer(const Settings& settings, std::size_t threads)
    : threads_(threads),
      pinned_tasks_(std::max<std::int64_t>(settings.get(settings::kReducers), 0)),
      task_bytes_(settings.get(settings::kBytesPerReducer)),
      most_tasks_(settings.get(settings::kMaxReducers)),
      hot_key_rows_(settings.get(settings::kSkewJoinKey)) {}

std::uint32_t TaskSizer::fine_partitions() const {
  // A size that the user asks for may take more tasks than the threads would.
  const std::uint64_t tasks = task_bytes_ == 0 ? 0 : std::min(most_tasks_, kMostSizedTasks);
  return static_cast<std::uint32_t>(std::bit_ceil(std::max({kLeastPartitions, 8 * threads_, tasks})));
}

std::uint64_t TaskSizer::wanted_tasks(std::uint64_t bytes) const {
  if (task_bytes_ != 0) return divide_up(bytes, task_bytes_);
  if (bytes < threads_ * kLeastTaskBytes) return bytes / kLeastTaskBytes;
  return divide_up(bytes, threads_ * kTaskBytes) * threads_;
}

std::size_t TaskSizer::tasks_for(std::uint64_t bytes) const {
  return std::clamp<std::uint64_t>(wanted_tasks(bytes), 1, most_tasks_);
}

TaskLayout lay_out_ranges(std::span<const std::uint64_t> partition_bytes, std::size_t tasks) {
  const std::uint64_t total = std::reduce(partition_bytes.begin(), partition_bytes.end());
  const std::uint64_t share = divide_up(total, tasks);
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
