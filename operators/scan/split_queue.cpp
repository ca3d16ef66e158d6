#include "operators/scan/split_queue.h"

#include <atomic>

#include "operators/formats/bucket_file.h"
#include "operators/scan/pruning.h"

namespace jaldi {
namespace {

class CountedFile final : public InputFile {
 public:
  CountedFile(std::unique_ptr<InputFile> file, Counters& counters)
      : file_(std::move(file)), counters_(counters) {}
  ~CountedFile() override { counters_.add(kBytesRead, bytes_); }

  [[nodiscard]] const std::string& path() const override { return file_->path(); }
  [[nodiscard]] std::uint64_t size() const override { return file_->size(); }
  void read_at(std::uint64_t offset, std::size_t bytes, void* out) const override {
    file_->read_at(offset, bytes, out);
    bytes_.fetch_add(bytes, std::memory_order_relaxed);
  }

 private:
  std::unique_ptr<InputFile> file_;
  Counters& counters_;
  mutable std::atomic<std::uint64_t> bytes_ = 0;
};

}  // namespace

SplitQueue::SplitQueue(const ScanPlan& plan, std::vector<KeyTest> key_tests, const TaskInfo& task,
                       const VertexContext& vertex)
    : plan_(plan), key_tests_(std::move(key_tests)), task_(task), vertex_(vertex) {}

std::optional<Split> SplitQueue::try_claim() {
  std::optional<Split> split = claim();
  if (!split || split_may_match(plan_, key_tests_, *split->location, *split->file, split->index))
    return split;
  vertex_.counters.add(kSplitsPruned, 1);
  return std::nullopt;
}

bool SplitQueue::is_finished() const {
  const std::lock_guard lock(mutex_);
  return !has_work() && refilling_ == 0;
}

bool SplitQueue::has_work() const {
  return !splits_.empty() || !files_.empty() || next_location_ < plan_.locations.size();
}

std::optional<Split> SplitQueue::claim() {
  std::unique_lock lock(mutex_);
  // This waits only for a read that another thread has under way, so no longer than doing that read would
  // take.
  refilled_.wait(lock, [&] { return has_work() || refilling_ == 0; });
  if (splits_.empty() && !files_.empty()) {
    const ListedFile file = std::move(files_.front());
    files_.pop_front();
    refill(lock, splits_, [&] { return open(file); });
  } else if (splits_.empty() && next_location_ < plan_.locations.size()) {
    refill(lock, files_, [this, location = next_location_++] { return list(location); });
  }
  if (splits_.empty()) return std::nullopt;
  Split split = std::move(splits_.front());
  splits_.pop_front();
  return split;
}

/// Runs `find` without the lock, and queues what it finds.
template <typename Item, typename Find>
void SplitQueue::refill(std::unique_lock<std::mutex>& lock, std::deque<Item>& queue, Find find) {
  std::vector<Item> found;
  std::exception_ptr failure;
  ++refilling_;
  lock.unlock();
  try {
    found = find();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  --refilling_;
  refilled_.notify_all();
  if (failure) std::rethrow_exception(failure);
  queue.insert(queue.end(), std::move_iterator(found.begin()), std::move_iterator(found.end()));
}

std::vector<SplitQueue::ListedFile> SplitQueue::list(std::size_t location) const {
  const ScanPlan::Location& place = plan_.locations[location];
  if (!location_may_match(plan_, key_tests_, place)) {
    vertex_.counters.add(kPartitionsPruned, 1);
    return {};
  }
  std::vector<ListedFile> files;
  std::size_t turn = location;
  for (FileStatus& file : list_data_files(*vertex_.resources.files, place.path)) {
    if (file.size == 0) continue;
    const std::size_t share = plan_.buckets > 0 ? bucket_of(file.path) : turn++;
    if (share % task_.count == task_.index) files.push_back({&place, std::move(file.path)});
  }
  return files;
}

std::size_t SplitQueue::bucket_of(const std::string& path) const {
  const auto bucket = bucket_of_file(path);
  if (bucket && *bucket < plan_.buckets) return *bucket;
  throw Error(ErrorCode::kData, "the name of " + path + " is not that of one of the table's " +
                                    std::to_string(plan_.buckets) + " buckets");
}

std::vector<Split> SplitQueue::open(const ListedFile& listed) const {
  auto input = std::make_unique<CountedFile>(vertex_.resources.files->open(listed.path), vertex_.counters);
  const std::shared_ptr<const FormatFile> file =
      plan_.format.open(std::move(input), plan_.file_schema, plan_.properties);
  std::vector<Split> splits;
  for (std::size_t index = 0; index < file->split_count(); ++index)
    splits.push_back({listed.location, file, index, listed.path});
  return splits;
}

}  // namespace jaldi
