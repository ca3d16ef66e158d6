#include "engine/edges/channel.h"

namespace jaldi {

void Channel::put(PagePtr page) {
  if (is_closed()) return;
  bytes_ += page->bytes();
  pages_.push_back(std::move(page));
  if (readers_.empty()) return;
  jobs_->add(std::move(readers_.back()));
  readers_.pop_back();
}

void Channel::end() {
  has_ended_ = true;
  wake(readers_);
}

void Channel::append(const Channel& other) {
  for (const PagePtr& page : other.pages_) put(page);
}

std::vector<PagePtr> Channel::withdraw(const HotKey& key) {
  std::vector<PagePtr> withdrawn;
  pages_.remove_if([&](const PagePtr& page) {
    if (!page->key() || *page->key() != key) return false;
    bytes_ -= page->bytes();
    withdrawn.push_back(page);
    return true;
  });
  return withdrawn;
}

void Channel::begin_reading(Load capacity) {
  state_ = State::kReading;
  capacity_ = capacity;
}

void Channel::pause() {
  if (is_closed() || has_ended_) return;
  state_ = State::kUnread;
  wake(writers_);
}

void Channel::resume() {
  if (!is_closed()) state_ = State::kReading;
}

void Channel::take(std::vector<PagePtr>& pages, std::size_t most_rows) {
  std::size_t rows = 0;
  do {
    rows += pages_.front()->rows();
    bytes_ -= pages_.front()->bytes();
    pages.push_back(std::move(pages_.front()));
    pages_.pop_front();
  } while (!pages_.empty() && rows + pages_.front()->rows() <= most_rows);
  if (!has_reached({capacity_.pages / 2 + 1, capacity_.bytes / 2 + 1})) wake(writers_);
}

void Channel::close() {
  state_ = State::kClosed;
  pages_.clear();
  bytes_ = 0;
  wake(readers_);
  wake(writers_);
}

void Channel::wake(std::vector<Job>& waiters) {
  for (Job& job : waiters) jobs_->add(std::move(job));
  waiters.clear();
}

}  // namespace jaldi
