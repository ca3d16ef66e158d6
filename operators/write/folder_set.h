#pragma once

#include <deque>
#include <map>

#include "operators/write/folder_bundle.h"
#include "operators/write/row_dealer.h"

namespace jaldi {

/// The files that one task writes, or that all do if it does not matter which of them writes a row.
/// Thread-safe.
class FolderSet {
 public:
  FolderSet(WriteTarget& target, std::string static_partition, std::optional<std::uint32_t> file_number)
      : target_(target), static_partition_(std::move(static_partition)), file_number_(file_number) {}

  FileRoute route_for(const std::string& dynamic_partition, std::optional<std::uint32_t> bucket);
  /// For closing. Those with open files come first. Null once none is left.
  std::unique_ptr<RowSink> take_any();

 private:
  FileRoute add_writer(std::unique_ptr<FolderWriter> writer);
  void count_partition();

  WriteTarget& target_;
  std::string static_partition_;
  std::optional<std::uint32_t> file_number_;
  std::mutex mutex_;
  /// By folder and bucket.
  std::map<std::pair<std::string, std::optional<std::uint32_t>>, FileRoute> routes_;
  std::deque<std::unique_ptr<RowSink>> sinks_;
  /// The last of them, while it has room.
  FolderBundle* bundle_ = nullptr;
  std::int64_t partitions_ = 0;
};

}  // namespace jaldi
