#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "operators/scan/file_shares.h"
#include "operators/scan/key_gathering.h"
#include "operators/scan/scan_plan.h"

namespace jaldi {

/// A file stays open for as long as one of its splits is queued or being read.
struct Split {
  const ScanPlan::Location* location = nullptr;
  std::shared_ptr<const FormatFile> file;
  std::size_t index = 0;
  std::string path;
  /// Those to read, if it may be one of several parts; else all.
  SplitRows rows{0, UINT64_MAX};
};

/// Deals one task's splits out to its drivers, in order. A driver that finds none lists the next location or
/// opens the next file itself, so that this too is done in parallel, and few files are open.
/// Small files go out in groups, each of which one driver works through. Thread-safe.
class SplitQueue {
 public:
  struct ListedFile {
    const ScanPlan::Location* location = nullptr;
    FileShare share;
    /// Splits that begin later are left out.
    std::uint64_t first_bytes = UINT64_MAX;
    /// Set if the file may be one that it rules out.
    const BucketFilter* bucket_filter = nullptr;
    /// Its part of the splits that keep all threads busy; 0 if other tasks must cut it in the same way.
    std::uint64_t wanted_splits = 0;
  };
  /// The files that one driver has taken and not yet opened.
  using Group = std::deque<ListedFile>;

  /// A location of buckets is listed once for all tasks, of which there may be thousands.
  struct BucketListing {
    std::mutex mutex;
    std::optional<std::map<std::size_t, std::vector<ListedFile>>> by_task;
  };

  /// `listings` has one for each location, if the plan has buckets.
  SplitQueue(const ScanPlan& plan, std::vector<KeyTest> key_tests, std::span<BucketListing> listings,
             const TaskInfo& task, const VertexContext& vertex);

  [[nodiscard]] std::span<const KeyTest> key_tests() const { return key_tests_; }

  /// Takes one step. That yields a split which statistics do not rule out, or else nothing yet.
  std::optional<Split> try_claim(Group& own);
  [[nodiscard]] bool is_finished(const Group& own) const;

 private:
  std::optional<Split> claim(Group& own);
  Split take_split(const Group& own);
  [[nodiscard]] std::size_t next_group_size() const;
  template <typename Item, typename Find>
  void refill(std::unique_lock<std::mutex>& lock, std::deque<Item>& queue, Find find);
  [[nodiscard]] std::vector<ListedFile> list(std::size_t location) const;
  [[nodiscard]] std::vector<ListedFile> list_share(const ScanPlan::Location& place, std::size_t share,
                                                   std::size_t shares) const;
  [[nodiscard]] std::size_t bucket_of(const std::string& path) const;
  [[nodiscard]] std::vector<Split> open(const ListedFile& listed) const;
  [[nodiscard]] bool has_work() const;

  const ScanPlan& plan_;
  const std::vector<KeyTest> key_tests_;
  const std::span<BucketListing> listings_;
  const TaskInfo task_;
  const VertexContext& vertex_;

  mutable std::mutex mutex_;
  std::condition_variable refilled_;
  std::size_t next_location_ = 0;
  std::deque<ListedFile> files_;
  std::deque<Split> splits_;
  /// The drivers that are listing or opening.
  std::size_t refilling_ = 0;
};

}  // namespace jaldi
