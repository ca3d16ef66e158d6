#include "operators/scan/split_queue.h"

#include <atomic>

#include "operators/formats/bucket_file.h"
#include "operators/formats/properties.h"
#include "operators/scan/converted_file.h"
#include "operators/scan/data_files.h"
#include "operators/scan/pruning.h"

namespace jaldi {
namespace {

// Opening a file costs time too, however little it holds.
constexpr std::size_t kMostFilesInGroup = 256;
/// Each part of a split inflates the dictionaries and a page of each column again.
constexpr std::uint64_t kLeastRowsInPart = 1 << 17;
constexpr std::uint64_t kMostRowsInPart = 1 << 22;
/// For a format that cuts its files itself. With so many, the threads end at nearly the same time.
constexpr std::size_t kSplitsOfThread = 8;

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
  [[nodiscard]] const WarmFile* warm() const override { return file_->warm(); }

 private:
  std::unique_ptr<InputFile> file_;
  Counters& counters_;
  mutable std::atomic<std::uint64_t> bytes_ = 0;
};

/// Drops the files that begin after so many bytes, and returns how many of the last one's bytes are within
/// them.
std::uint64_t keep_first_bytes(std::vector<FileStatus>& files, std::uint64_t bytes) {
  for (std::size_t kept = 1; kept <= files.size(); ++kept) {
    if (bytes <= files[kept - 1].size) files.resize(kept);
    if (kept < files.size()) bytes -= files[kept - 1].size;
  }
  return bytes;
}

}  // namespace

SplitQueue::SplitQueue(const ScanPlan& plan, std::vector<KeyTest> key_tests,
                       std::span<BucketListing> listings, const TaskInfo& task, const VertexContext& vertex)
    : plan_(plan), key_tests_(std::move(key_tests)), listings_(listings), task_(task), vertex_(vertex) {}

std::optional<Split> SplitQueue::try_claim(Group& own) {
  std::optional<Split> split = claim(own);
  if (!split || split_may_match(plan_, key_tests_, *split->location, *split->file, split->index))
    return split;
  if (split->rows.begin == 0) vertex_.counters.add(kSplitsPruned, 1);
  return std::nullopt;
}

bool SplitQueue::is_finished(const Group& own) const {
  const std::lock_guard lock(mutex_);
  return own.empty() && !has_work() && refilling_ == 0;
}

bool SplitQueue::has_work() const {
  return !splits_.empty() || !files_.empty() || next_location_ < plan_.locations.size();
}

std::optional<Split> SplitQueue::claim(Group& own) {
  std::unique_lock lock(mutex_);
  // This waits only for a read that another thread has under way, so no longer than doing that read would
  // take.
  refilled_.wait(lock, [&] { return !own.empty() || has_work() || refilling_ == 0; });
  if (splits_.empty() && own.empty()) {
    const std::size_t files = next_group_size();
    if (files == files_.size() && (files == 0 || files_.back().share.size < plan_.group_bytes) &&
        next_location_ < plan_.locations.size()) {
      refill(lock, files_, [this, location = next_location_++] { return list(location); });
    } else if (files > 0) {
      for (std::size_t taken = 0; taken < files; ++taken, files_.pop_front())
        own.push_back(std::move(files_.front()));
      vertex_.counters.add(kSplitGroups, 1);
    }
  }
  if (splits_.empty() && !own.empty()) {
    refill(lock, splits_, [&] { return open(own.front()); });
    own.pop_front();
  }
  if (splits_.empty()) return std::nullopt;
  return take_split(own);
}

/// Takes only a part of it where the other threads would else run out of work.
Split SplitQueue::take_split(const Group& own) {
  const SplitRows rows = splits_.front().rows;
  if (rows.end != UINT64_MAX) {
    const std::size_t threads = vertex_.resources.pool->size();
    const std::size_t left =
        splits_.size() + files_.size() + own.size() + refilling_ + (plan_.locations.size() - next_location_);
    const std::uint64_t share = (rows.end - rows.begin) / threads * std::min(left, threads);
    const std::uint64_t end = rows.begin + std::clamp(share, kLeastRowsInPart, kMostRowsInPart);
    if (end + kLeastRowsInPart <= rows.end) {
      Split part = splits_.front();
      part.rows.end = splits_.front().rows.begin = end;
      vertex_.counters.add(kSplitGroups, 1);
      return part;
    }
  }
  Split split = std::move(splits_.front());
  splits_.pop_front();
  return split;
}

/// How many of the files at the front of the queue make a group.
std::size_t SplitQueue::next_group_size() const {
  std::size_t files = 0;
  for (std::uint64_t bytes = 0; files < std::min(files_.size(), kMostFilesInGroup); ++files) {
    bytes += files_[files].share.size;
    if (files > 0 && bytes > plan_.group_bytes) break;
  }
  return files;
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
  // Each location begins with another task, so that many small ones are spread too.
  if (plan_.buckets == 0) return list_share(place, (task_.index + location) % task_.count, task_.count);
  BucketListing& listing = listings_[location];
  const std::lock_guard lock(listing.mutex);
  if (!listing.by_task) {
    std::map<std::size_t, std::vector<ListedFile>> by_task;
    for (ListedFile& file : list_share(place, 0, 1))
      by_task[bucket_of(file.share.path) % task_.count].push_back(std::move(file));
    listing.by_task = std::move(by_task);
  }
  const auto own = listing.by_task->find(task_.index);
  return own == listing.by_task->end() ? std::vector<ListedFile>() : own->second;
}

std::vector<SplitQueue::ListedFile> SplitQueue::list_share(const ScanPlan::Location& place, std::size_t share,
                                                           std::size_t shares) const {
  std::vector<FileStatus> found = list_table_files(*vertex_.resources.files, place.path);
  if (found.empty()) return {};
  const std::optional<BucketFilter>& filter = plan_.storages[place.storage].bucket_filter;
  const BucketFilter* bucket_filter = filter && filter->suits(found) ? &*filter : nullptr;
  const std::uint64_t bytes_of_last = keep_first_bytes(found, place.first_bytes);
  const std::string last = found.back().path;
  std::uint64_t table_bytes = 1;
  for (const FileStatus& file : found) table_bytes += file.size * plan_.locations.size();
  const std::uint64_t table_splits = kSplitsOfThread * vertex_.resources.pool->size();
  std::vector<ListedFile> files;
  for (FileShare& part : share_files(std::move(found), share, shares, plan_.small_file_bytes)) {
    const std::uint64_t first_bytes = part.path == last ? bytes_of_last : UINT64_MAX;
    const bool is_whole = part.end - part.begin == part.size && first_bytes == UINT64_MAX;
    const std::uint64_t wanted_splits = is_whole ? table_splits * part.size / table_bytes + 1 : 0;
    files.push_back({&place, std::move(part), first_bytes, bucket_filter, wanted_splits});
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
  auto input =
      std::make_unique<CountedFile>(vertex_.resources.files->open(listed.share.path), vertex_.counters);
  const ScanPlan::Storage& storage = plan_.storages[listed.location->storage];
  FormatProperties properties = storage.properties;
  if (listed.wanted_splits > 0) properties[kWantedSplitsProperty] = std::to_string(listed.wanted_splits);
  const std::shared_ptr<const FormatFile> file =
      convert_file(storage.format->open(std::move(input), storage.columns, properties), storage.columns,
                   plan_.file_schema);
  if (listed.bucket_filter && listed.bucket_filter->rules_out(listed.share.path, *file)) {
    vertex_.counters.add(kBucketFilesPruned, 1);
    return {};
  }
  // It takes a format that knows its rows, and skips them without decoding them.
  const bool may_cut = storage.format == &parquet_format() && !plan_.is_ordered && plan_.sorted_by.empty() &&
                       vertex_.resources.pool->size() > 1;
  std::vector<Split> splits;
  for (std::size_t index = 0; index < file->split_count(); ++index) {
    if (listed.share.size / file->split_count() * index >= listed.first_bytes) break;
    if (!listed.share.holds(index, file->split_count())) continue;
    splits.push_back({listed.location, file, index, listed.share.path});
    if (may_cut) splits.back().rows.end = file->estimated_rows(index);
  }
  vertex_.counters.add(kFilesOpened, 1);
  // Any driver may take a file's further splits, so each is a group of its own.
  if (splits.size() > 1) vertex_.counters.add(kSplitGroups, splits.size() - 1);
  return splits;
}

}  // namespace jaldi
