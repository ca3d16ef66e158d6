#pragma once

#include "operators/write/folder_writer.h"
#include "runtime/columns/batch_partitioner.h"

namespace jaldi {

/// Holds the rows of several folders together until they are closed. With thousands of folders, each on its
/// own would get a few rows at a time, and spill them in pages that are mostly overhead. Its rows have one
/// more column, an INT: the number of their member.
class FolderBundle final : public RowSink {
 public:
  static constexpr std::size_t kMostMembers = 48;

  explicit FolderBundle(WriteTarget& target) : rows_(target) {}

  /// Gives its number. One thread at a time, before closing begins.
  std::uint32_t add_member(std::unique_ptr<FolderWriter> writer);

  void write(const Batch& batch) override;
  void write(const Batch& batch, RowIds rows) override;
  bool close_some() override;

 private:
  std::mutex mutex_;
  HeldRows rows_;
  std::vector<std::unique_ptr<FolderWriter>> members_;
  std::optional<BatchPartitioner> dealer_;
  bool is_dealt_ = false;
};

}  // namespace jaldi
