#pragma once

#include <cstdint>
#include <span>

#include "runtime/columns/column.h"

namespace jaldi {

/// A table's bucketing_version. SQL's hash() gives the first, and murmur_hash() the second.
enum class BucketingVersion { kJavaHash = 1, kMurmur = 2 };

/// Writes Hive's hash of each of `rows` rows of `keys`. Timestamps hash as they do in a Hive that runs in
/// UTC. Throws kUnsupported for BINARY under version 2, where Hive's own buckets do not follow the value.
void hive_hash(std::span<const Column> keys, std::size_t rows, BucketingVersion version,
               std::uint32_t* hashes);

inline std::uint32_t bucket_of_hash(std::uint32_t hash, std::uint32_t buckets) {
  return (hash & 0x7FFFFFFF) % buckets;
}

}  // namespace jaldi
