#pragma once

#include <set>

#include "operators/formats/format.h"
#include "operators/write/bucket_hash.h"

namespace jaldi {

/// Tells the files that a scan can skip because it wants the rows of only some buckets. A name is never
/// enough: writers that know nothing of buckets call their files 000000_0 too, and a table's definition may
/// be wrong.
struct BucketFilter {
  /// Whether each file is named for a bucket and each wanted bucket has a file, as Hive leaves large tables.
  [[nodiscard]] bool suits(std::span<const FileStatus> files) const;
  /// Whether the file is named for an unwanted bucket and its first rows bear that out: all rows of a small
  /// file, and of a large one enough that no other hash could agree by chance.
  [[nodiscard]] bool rules_out(const std::string& path, const FormatFile& file) const;

  std::vector<std::size_t> columns;
  std::uint32_t buckets = 0;
  BucketingVersion version = BucketingVersion::kMurmur;
  std::set<std::uint32_t> wanted;
};

}  // namespace jaldi
