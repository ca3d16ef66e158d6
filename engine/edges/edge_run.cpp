#include "engine/edges/edge_run.h"

#include "runtime/columns/hash.h"

namespace jaldi {

EdgeRun::EdgeRun(Movement movement, Transport transport, ShuffleRouting routing, JobQueue& jobs)
    : movement_(movement), transport_(transport), routing_(std::move(routing)), jobs_(jobs) {}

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
  count(*page);
  bool must_wait = false;
  for (Channel& channel : destinations(partition)) {
    channel.put(page);
    must_wait |= channel.is_unread();
    if (channel.is_full()) full.push_back(&channel);
  }
  return must_wait;
}

void EdgeRun::store(std::uint32_t partition, PagePtr page) {
  if (is_closed()) return;
  count(*page);
  stored_.push_back({partition, std::move(page)});
}

void EdgeRun::count(const Page& page) {
  rows_ += page.rows();
  bytes_ += page.bytes();
  physical_bytes_ += page.physical_bytes();
}

void EdgeRun::end() {
  has_ended_ = true;
  publish();
}

void EdgeRun::publish() {
  if (!has_ended_) return;
  for (const auto& [partition, page] : stored_) {
    for (Channel& channel : destinations(partition)) channel.put(page);
  }
  end_channels();
}

void EdgeRun::end_channels() {
  if (movement_ == Movement::kBroadcast) shared_channel().end();
  for (Channel& channel : channels_) channel.end();
}

std::vector<PagePtr> EdgeRun::withdraw(const HotKey& key) {
  ++split_keys_;
  std::vector<PagePtr> pages = staging()[partition_of(key.hash, routing_.partitions)].withdraw(key);
  if (is_persisted()) {
    for (const PagePtr& page : pages) withdrawn_.insert(page.get());
  }
  return pages;
}

void EdgeRun::lay_out(const TaskLayout& layout) {
  channels_.resize(layout.tasks, Channel(jobs_));
  open_channels_ = layout.tasks;
  if (movement_ == Movement::kScatterGather) task_of_partition_ = layout.task_of_partition;
  for (std::uint32_t partition = 0; partition < staging_.size(); ++partition) {
    for (Channel& channel : destinations(partition)) channel.append(staging_[partition]);
    staging_[partition].close();
  }
  for (const auto& [task, page] : dealt_) channels_[task].put(page);
  if (!is_persisted()) dealt_.clear();
  if (has_ended_) end_channels();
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
  if (has_ended_) return;
  is_abandoned_ = true;
  stored_.clear();
}

void EdgeRun::reset_producer() {
  while (idle_writers_.take()) {
  }
  stored_.clear();
  hot_keys_.clear();
  has_ended_ = is_freed_ = false;
  rows_ = bytes_ = physical_bytes_ = 0;
}

void EdgeRun::reset_consumer() {
  staging_.clear();
  channels_.clear();
  task_of_partition_.clear();
  dealt_.clear();
  withdrawn_.clear();
  split_keys_ = 0;
  is_closed_ = is_abandoned_ = false;
}

void EdgeRun::rewind(std::size_t task) {
  if (!is_laid_out() || channels_[task].is_unread()) return;
  Channel& channel = channels_[task];
  if (channel.is_closed()) ++open_channels_;
  is_closed_ = false;
  channel = Channel(jobs_);
  for (const auto& [partition, page] : stored_) {
    if (withdrawn_.contains(page.get())) continue;
    if (movement_ == Movement::kBroadcast || destinations(partition).data() == &channel) channel.put(page);
  }
  for (const DealtPage& dealt : dealt_) {
    if (dealt.task == task) channel.put(dealt.page);
  }
  channel.end();
}

void EdgeRun::free_pages() {
  stored_ = std::vector<StoredPage>();
  dealt_.clear();
  withdrawn_.clear();
  is_freed_ = true;
}

EdgeReport EdgeRun::report(const Registry::RowDescriber& describe) const {
  const auto [hottest, share] = hot_keys_.hottest();
  return {.rows = rows_,
          .bytes = bytes_,
          .spilled_bytes = spilled_bytes_,
          .physical_bytes = physical_bytes_,
          .is_compressed = page_form() == PageForm::kEncoded,
          .is_persisted = is_persisted(),
          .hottest_key = hottest && describe ? describe(hottest->values) : "",
          .hottest_share = share,
          .split_keys = split_keys_};
}

}  // namespace jaldi
