#include "operators/write/folder_bundle.h"

namespace jaldi {

std::uint32_t FolderBundle::add_member(std::unique_ptr<FolderWriter> writer) {
  members_.push_back(std::move(writer));
  return members_.size() - 1;
}

void FolderBundle::write(const Batch& batch) {
  const std::lock_guard lock(mutex_);
  rows_.gathered().append(batch);
  rows_.keep_for_long();
}

void FolderBundle::write(const Batch& batch, RowIds rows) {
  const std::lock_guard lock(mutex_);
  rows_.gathered().append(batch, rows);
  rows_.keep_for_long();
}

bool FolderBundle::close_some() {
  if (is_dealt_) {
    if (!members_.back()->close_some()) members_.pop_back();
    return !members_.empty();
  }
  if (!dealer_) {
    dealer_.emplace(members_.size(), 2 * HeldRows::kPageRows,
                    [this](std::uint32_t member, const Batch& page) { members_[member]->write(page); });
  }
  Batch page = rows_.take_page();
  is_dealt_ = page.rows == 0;
  if (is_dealt_) {
    dealer_->flush();
    dealer_.reset();
    return true;
  }
  const Column members = page.columns.back().flatten();
  page.columns.pop_back();
  dealer_->add(page, members.values<std::uint32_t>());
  return true;
}

}  // namespace jaldi
