#include "engine/edges/edge_run.h"

namespace jaldi {

EdgeRun::EdgeRun(Movement movement, ShuffleRouting routing, JobQueue& jobs)
    : movement_(movement), routing_(std::move(routing)), jobs_(jobs) {}

std::span<Channel> EdgeRun::destinations(std::uint32_t partition) {
  if (movement_ == Movement::kBroadcast) {
    return is_laid_out() ? std::span(channels_) : std::span(&shared_channel(), 1);
  }
  if (!is_laid_out()) return {&staging()[partition], 1};
  return {&channels_[task_of_partition_.empty() ? partition : task_of_partition_[partition]], 1};
}

std::vector<Channel>& EdgeRun::staging() {
  if (staging_.empty()) staging_.resize(routing_.partitions, Channel(jobs_));
  return staging_;
}

bool EdgeRun::put(std::uint32_t partition, const PagePtr& page, std::vector<Channel*>& full) {
  if (is_closed()) return false;
  rows_ += page->rows();
  bytes_ += page->bytes();
  bool must_wait = false;
  for (Channel& channel : destinations(partition)) {
    channel.put(page);
    must_wait |= channel.is_unread();
    if (channel.is_full()) full.push_back(&channel);
  }
  return must_wait;
}

void EdgeRun::end() {
  has_ended_ = true;
  if (movement_ == Movement::kBroadcast) shared_channel().end();
  for (Channel& channel : channels_) channel.end();
}

void EdgeRun::add_partition_bytes(std::span<std::uint64_t> bytes) const {
  for (std::size_t partition = 0; partition < staging_.size(); ++partition) {
    bytes[partition] += staging_[partition].bytes();
  }
}

void EdgeRun::lay_out(const TaskLayout& layout) {
  channels_.resize(layout.tasks, Channel(jobs_));
  open_channels_ = layout.tasks;
  if (movement_ == Movement::kScatterGather) task_of_partition_ = layout.task_of_partition;
  for (std::uint32_t partition = 0; partition < staging_.size(); ++partition) {
    for (Channel& channel : destinations(partition)) channel.append(staging_[partition]);
    staging_[partition].close();
  }
  if (has_ended_) end();
  if (is_closed()) close();
}

void EdgeRun::close_channel(std::size_t task) {
  if (channels_[task].is_closed()) return;
  channels_[task].close();
  if (--open_channels_ == 0) is_closed_ = true;
}

void EdgeRun::close() {
  is_closed_ = true;
  for (Channel& channel : staging_) channel.close();
  for (Channel& channel : channels_) channel.close();
}

}  // namespace jaldi
