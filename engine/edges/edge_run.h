#pragma once

#include <atomic>
#include <span>
#include <unordered_set>
#include <vector>

#include "engine/edges/channel.h"
#include "engine/edges/shuffle_writer.h"
#include "engine/edges/task_layout.h"
#include "engine/registry.h"
#include "engine/run_report.h"

namespace jaldi {

enum class Movement { kBroadcast, kScatterGather, kOneToOne };

enum class Transport {
  kPipelined,
  kCompressed,  ///< Pipelined, with encoded pages.
  kPersisted,   ///< Encoded pages, which are kept.
};

/// One edge in one run: a Channel for each consumer task. It is guarded by the run's lock, unless a member
/// says otherwise.
///
/// Until lay_out() makes those channels, pages wait in staging ones: one for each partition of a
/// SCATTER_GATHER edge, or one for a BROADCAST edge, which is also the one that a shared phase reads.
///
/// A persisted edge stores the pages of attempts that have succeeded, fills its channels from them when the
/// producer ends, and can do so again.
class EdgeRun {
 public:
  EdgeRun(Movement movement, Transport transport, ShuffleRouting routing, JobQueue& jobs);

  // For any thread.
  [[nodiscard]] Movement movement() const { return movement_; }
  [[nodiscard]] bool is_persisted() const { return transport_ == Transport::kPersisted; }
  [[nodiscard]] PageForm page_form() const {
    return transport_ == Transport::kPipelined ? PageForm::kColumns : PageForm::kEncoded;
  }
  [[nodiscard]] const ShuffleRouting& routing() const { return routing_; }
  /// Whether no reader is left, nor can come.
  [[nodiscard]] bool is_closed() const { return is_closed_.load(std::memory_order_relaxed); }
  /// Deals out pages that have no keys.
  std::uint32_t next_partition() { return dealt_pages_++ % routing_.partitions; }
  ShuffleWriterPool& idle_writers() { return idle_writers_; }
  HotKeyTally& hot_keys() { return hot_keys_; }
  PageStore::ByteCount& spilled_bytes() { return spilled_bytes_; }

  /// `partition` is the task of a ONE_TO_ONE edge, and means nothing to a BROADCAST one.
  /// Adds the channels that are now full to `full`, and returns whether the page has to wait for a reader.
  [[nodiscard]] bool put(std::uint32_t partition, const PagePtr& page, std::vector<Channel*>& full);
  /// The same for a persisted edge.
  void store(std::uint32_t partition, PagePtr page);
  /// The producer has written all its pages.
  void end();
  [[nodiscard]] bool has_ended() const { return has_ended_; }

  /// What waits in each partition of a SCATTER_GATHER edge that is not laid out yet.
  std::span<const Channel> partitions() { return staging(); }
  /// Takes the pages of a hot key out of its partition, to be dealt.
  std::vector<PagePtr> withdraw(const HotKey& key);
  /// Gives a task one page more than its partitions have, before lay_out().
  void deal(std::uint32_t task, PagePtr page) { dealt_.push_back({task, std::move(page)}); }
  void lay_out(const TaskLayout& layout);
  [[nodiscard]] bool is_laid_out() const { return !channels_.empty(); }
  Channel& channel(std::size_t task) { return channels_[task]; }
  Channel& shared_channel() { return staging().front(); }

  /// One task will read no more. The edge closes with its last channel.
  void close_channel(std::size_t task);
  void close();

  // For reruns, while no job runs.
  /// Whether running the consumer again takes a new run of the producer.
  [[nodiscard]] bool needs_producer() const { return !is_persisted() || is_abandoned_ || is_freed_; }
  /// Whether the consumer may have seen any of the producer's rows.
  [[nodiscard]] bool binds_consumer() const { return !is_persisted() || (has_ended_ && !is_abandoned_); }
  /// Forgets all that the producer did.
  void reset_producer();
  /// Forgets all that the consumer did. The edge is then not laid out.
  void reset_consumer();
  /// Fills the channels of a persisted edge, if the producer has ended.
  void publish();
  /// Lets one task read a persisted edge again.
  void rewind(std::size_t task);
  /// Drops the pages of a persisted edge whose consumer is done. Jobs may call it too.
  void free_pages();

  [[nodiscard]] EdgeReport report(const Registry::RowDescriber& describe) const;

 private:
  struct StoredPage {
    std::uint32_t partition;
    PagePtr page;
  };

  struct DealtPage {
    std::uint32_t task;
    PagePtr page;
  };

  void count(const Page& page);
  void end_channels();
  std::span<Channel> destinations(std::uint32_t partition);
  std::vector<Channel>& staging();

  const Movement movement_;
  const Transport transport_;
  const ShuffleRouting routing_;
  JobQueue& jobs_;
  std::vector<Channel> staging_;
  std::vector<Channel> channels_;
  std::vector<std::uint32_t> task_of_partition_;
  std::size_t open_channels_ = 0;
  std::vector<StoredPage> stored_;
  // A persisted edge keeps these two, so that a task which runs again gets the same share.
  std::vector<DealtPage> dealt_;
  std::unordered_set<const Page*> withdrawn_;
  std::size_t split_keys_ = 0;
  bool has_ended_ = false;
  // It was closed before the producer ended, so pages are missing.
  bool is_abandoned_ = false;
  bool is_freed_ = false;
  std::atomic<bool> is_closed_ = false;
  std::atomic<std::uint32_t> dealt_pages_ = 0;
  ShuffleWriterPool idle_writers_;
  HotKeyTally hot_keys_;
  std::uint64_t rows_ = 0;
  std::uint64_t bytes_ = 0;
  std::uint64_t physical_bytes_ = 0;
  PageStore::ByteCount spilled_bytes_ = 0;
};

}  // namespace jaldi
