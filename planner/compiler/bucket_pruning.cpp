#include "planner/compiler/bucket_pruning.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "operators/scan/equal_values.h"
#include "operators/write/bucket_hash.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {
namespace {

constexpr std::size_t kMostBucketKeys = 1 << 16;

struct KeyChoices {
  Type type;
  std::vector<Value> values;
};

/// Every combination of the columns' values.
std::set<std::uint32_t> buckets_of_keys(std::span<const KeyChoices> columns, std::size_t keys,
                                        const Bucketing& bucketing) {
  if (keys == 0) return {};
  std::vector<Column> combined;
  std::size_t period = 1;
  for (const auto& [type, values] : columns) {
    ColumnBuilder builder(type, keys);
    for (std::size_t key = 0; key < keys; ++key) builder.append_value(values[key / period % values.size()]);
    combined.push_back(builder.build());
    period *= values.size();
  }
  std::vector<std::uint32_t> hashes(keys);
  hive_hash(combined, keys, static_cast<BucketingVersion>(bucketing.version), hashes.data());
  std::set<std::uint32_t> buckets;
  for (const std::uint32_t hash : hashes) buckets.insert(bucket_of_hash(hash, bucketing.buckets));
  return buckets;
}

std::optional<std::set<std::uint32_t>> buckets_meeting(const Expr& condition, const Schema& columns,
                                                       const Bucketing& bucketing) {
  std::vector<KeyChoices> choices;
  std::size_t keys = 1;
  for (const std::string& name : bucketing.columns) {
    const auto column = std::ranges::find(columns, name, &Field::name);
    // Hive's buckets of BINARY do not follow the value.
    if (column == columns.end() || column->type.kind() == TypeKind::kBinary) return std::nullopt;
    auto values = equal_values(condition, column - columns.begin());
    if (!values || (keys *= values->size()) > kMostBucketKeys) return std::nullopt;
    choices.push_back({column->type, std::move(*values)});
  }
  return buckets_of_keys(choices, keys, bucketing);
}

std::optional<std::set<std::uint32_t>> buckets_sampled(const plan::Scan& scan, const Bucketing& bucketing) {
  const auto& sample = scan.bucket_sample;
  if (!sample || bucketing.columns != scan.table->bucketing->columns ||
      bucketing.version != scan.table->bucketing->version)
    return std::nullopt;
  const std::uint32_t step = std::gcd(sample->divisor, bucketing.buckets);
  std::set<std::uint32_t> buckets;
  for (std::uint32_t bucket = sample->remainder % step; bucket < bucketing.buckets; bucket += step)
    buckets.insert(bucket);
  return buckets;
}

}  // namespace

std::optional<proto::Scan::BucketFilter> bucket_filter_of(const plan::Scan& scan, const Bucketing& bucketing,
                                                          const Expr& condition) {
  auto kept = buckets_meeting(condition, scan.table->columns, bucketing);
  if (!kept) kept = buckets_sampled(scan, bucketing);
  if (!kept || kept->size() == bucketing.buckets) return std::nullopt;
  proto::Scan::BucketFilter filter;
  filter.mutable_column()->Add(bucketing.columns.begin(), bucketing.columns.end());
  filter.set_buckets(bucketing.buckets);
  filter.set_version(bucketing.version);
  filter.mutable_keep()->Add(kept->begin(), kept->end());
  return filter;
}

}  // namespace jaldi
