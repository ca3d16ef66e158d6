#pragma once

#include <functional>
#include <unordered_map>

#include "operators/aggregate/groups/group_table.h"
#include "operators/write/bucket_hash.h"
#include "operators/write/write_target.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {

/// What decides the file of a row.
struct FileLayout {
  /// The input's last columns, which are not stored. They have primitive types.
  Schema partition_columns;
  /// Positions among the stored columns. Empty unless rows are to be hashed into buckets here.
  std::vector<std::size_t> bucket_columns;
  std::uint32_t buckets = 0;
  BucketingVersion bucket_version = BucketingVersion::kMurmur;
};

/// Where the rows of one file go.
struct FileRoute {
  RowSink* sink = nullptr;
  /// If the sink is a FolderBundle.
  std::optional<std::uint32_t> member;
};

/// Deals one driver's rows out to the writers of their partitions and buckets, keeping each one's order.
class RowDealer {
 public:
  /// Gets a folder such as "a=1/b=2", and the bucket if the layout has any.
  using FindWriter = std::function<FileRoute(const std::string& folder, std::optional<std::uint32_t> bucket)>;

  RowDealer(const FileLayout& layout, const Resources& resources, FindWriter find_writer);

  void add(const Batch& batch);
  void flush();

 private:
  struct Route {
    /// A position in `writers_`.
    GroupId writer = UINT32_MAX;
    std::uint32_t member = 0;
  };

  Column buckets_of(const Batch& batch) const;
  const GroupId* find_routes(const Batch& batch);
  Route find_route(std::span<const Column> keys, std::size_t row);
  void deal(const Batch& rows, std::span<const GroupId> writer_of_row);

  const FileLayout& layout_;
  FindWriter find_writer_;
  GroupTable groups_;
  /// By group. Several can have one writer, as NULL and the empty string do.
  std::vector<Route> routes_;
  std::unordered_map<RowSink*, GroupId> writer_positions_;
  std::vector<FileRoute> writers_;
  // Rows wait here until there are enough for each writer to get a run worth a call.
  BatchBuilder pending_;
  std::vector<GroupId> pending_writers_;
  std::size_t max_pending_bytes_;
  Reservation reservation_;
};

}  // namespace jaldi
