#include "operators/scan/bucket_check.h"

#include <algorithm>

#include "operators/formats/bucket_file.h"
#include "operators/write/bucket_hash.h"

namespace jaldi {

void check_bucket(const ScanPlan& plan, const std::string& path, const Batch& rows) {
  std::vector<Column> keys;
  for (const std::size_t column : plan.bucket_columns) keys.push_back(rows.columns[column]);
  std::vector<std::uint32_t> hashes(rows.rows);
  hive_hash(keys, rows.rows, static_cast<BucketingVersion>(plan.bucket_version), hashes.data());
  const std::uint32_t bucket = bucket_of_file(path).value();
  const auto stray = std::ranges::find_if(
      hashes, [&](std::uint32_t hash) { return bucket_of_hash(hash, plan.buckets) != bucket; });
  if (stray == hashes.end()) return;
  throw Error(
      ErrorCode::kData,
      path + " holds a row of bucket " + std::to_string(bucket_of_hash(*stray, plan.buckets)) +
          ", so the files are not bucketed as the table declares",
      {}, "correct its bucketing_version or CLUSTERED BY, or set hive.convert.join.bucket.mapjoin.tez=false");
}

}  // namespace jaldi
