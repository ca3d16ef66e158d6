#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "engine/edges/channel.h"
#include "engine/edges/shuffle_writer.h"
#include "engine/edges/task_layout.h"
#include "engine/run_report.h"

namespace jaldi {

enum class Movement { kBroadcast, kScatterGather, kOneToOne };

/// One edge in one run: a Channel for each consumer task. It is guarded by the run's lock, unless a member
/// says otherwise.
///
/// Until lay_out() makes those channels, pages wait in staging ones: one for each partition of a
/// SCATTER_GATHER edge, or one for a BROADCAST edge, which is also the one that a shared phase reads.
class EdgeRun {
 public:
  EdgeRun(Movement movement, ShuffleRouting routing, JobQueue& jobs);

  // For any thread.
  [[nodiscard]] Movement movement() const { return movement_; }
  [[nodiscard]] const ShuffleRouting& routing() const { return routing_; }
  /// Whether no reader is left, nor can come.
  [[nodiscard]] bool is_closed() const { return is_closed_.load(std::memory_order_relaxed); }
  /// Deals out pages that have no keys.
  std::uint32_t next_partition() { return dealt_pages_++ % routing_.partitions; }
  ShuffleWriterPool& idle_writers() { return idle_writers_; }
  PageStore::ByteCount& spilled_bytes() { return spilled_bytes_; }

  /// `partition` is the task of a ONE_TO_ONE edge, and means nothing to a BROADCAST one.
  /// Adds the channels that are now full to `full`, and returns whether the page has to wait for a reader.
  [[nodiscard]] bool put(std::uint32_t partition, const PagePtr& page, std::vector<Channel*>& full);
  /// The producer has written all its pages.
  void end();
  [[nodiscard]] bool has_ended() const { return has_ended_; }

  /// Adds what waits in each partition to `bytes`.
  void add_partition_bytes(std::span<std::uint64_t> bytes) const;
  void lay_out(const TaskLayout& layout);
  [[nodiscard]] bool is_laid_out() const { return !channels_.empty(); }
  Channel& channel(std::size_t task) { return channels_[task]; }
  Channel& shared_channel() { return staging().front(); }

  /// One task will read no more. The edge closes with its last channel.
  void close_channel(std::size_t task);
  void close();

  [[nodiscard]] EdgeReport report() const { return {rows_, bytes_, spilled_bytes_, bytes_}; }

 private:
  std::span<Channel> destinations(std::uint32_t partition);
  std::vector<Channel>& staging();

  const Movement movement_;
  const ShuffleRouting routing_;
  JobQueue& jobs_;
  std::vector<Channel> staging_;
  std::vector<Channel> channels_;
  std::vector<std::uint32_t> task_of_partition_;
  std::size_t open_channels_ = 0;
  bool has_ended_ = false;
  std::atomic<bool> is_closed_ = false;
  std::atomic<std::uint32_t> dealt_pages_ = 0;
  ShuffleWriterPool idle_writers_;
  std::uint64_t rows_ = 0;
  std::uint64_t bytes_ = 0;
  PageStore::ByteCount spilled_bytes_ = 0;
};

}  // namespace jaldi
