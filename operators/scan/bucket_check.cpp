#include "operators/scan/bucket_check.h"

#include <algorithm>
#include <bit>

#include "operators/formats/bucket_file.h"
#include "operators/scan/layout_error.h"
#include "operators/write/bucket_hash.h"

namespace jaldi {
namespace {

/// Whether bucket_of_hash gives `bucket` for all. It divides nothing, so that the loop is vectorised: a
/// number is a multiple of an odd one if its product with that one's inverse is small.
bool all_in_bucket(std::span<const std::uint32_t> hashes, std::uint32_t bucket, std::uint32_t buckets) {
  const int twos = std::countr_zero(buckets);
  const std::uint32_t odd = buckets >> twos;
  std::uint32_t inverse = odd;
  while (odd * inverse != 1) inverse *= 2 - odd * inverse;
  std::uint32_t low_bits = 0;
  std::uint32_t largest = 0;
  for (const std::uint32_t hash : hashes) {
    const std::uint32_t multiple = (hash & INT32_MAX) + (buckets - bucket);
    low_bits |= multiple;
    largest = std::max(largest, multiple * inverse);
  }
  return std::countr_zero(low_bits) >= twos && largest <= UINT32_MAX / odd;
}

}  // namespace

void check_bucket(const ScanPlan& plan, const std::string& path, const Batch& rows) {
  std::vector<Column> keys;
  for (const std::size_t column : plan.bucket_columns) keys.push_back(rows.columns[column]);
  std::vector<std::uint32_t> hashes(rows.rows);
  hive_hash(keys, rows.rows, static_cast<BucketingVersion>(plan.bucket_version), hashes.data());
  const std::uint32_t bucket = bucket_of_file(path).value();
  if (all_in_bucket(hashes, bucket, plan.buckets)) return;
  const auto stray = std::ranges::find_if(
      hashes, [&](std::uint32_t hash) { return bucket_of_hash(hash, plan.buckets) != bucket; });
  throw LayoutError(
      path + " holds a row of bucket " + std::to_string(bucket_of_hash(*stray, plan.buckets)) +
          ", so the files are not bucketed as the table declares",
      "correct its bucketing_version or CLUSTERED BY, or plan with jaldi.buckets.trusted=false");
}

}  // namespace jaldi
