#include "operators/scan/bucket_filter.h"

#include <algorithm>
#include <numeric>

#include "operators/formats/bucket_file.h"

namespace jaldi {
namespace {

constexpr std::size_t kRowsAsEvidence = 4096;
constexpr std::size_t kKeysAsEvidence = 64;

std::vector<std::uint32_t> hash_next_rows(const BucketFilter& filter, SplitReader& reader) {
  std::vector<RowId> rows(reader.next_window(kRowsAsEvidence));
  if (rows.empty()) return {};
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<Column> keys;
  for (const std::size_t column : filter.columns) keys.push_back(reader.read(column, rows));
  std::vector<std::uint32_t> hashes(rows.size());
  hive_hash(keys, rows.size(), filter.version, hashes.data());
  return hashes;
}

}  // namespace

bool BucketFilter::suits(std::span<const FileStatus> files) const {
  std::set<std::uint32_t> present;
  for (const FileStatus& file : files) present.insert(bucket_of_file(file.path).value_or(buckets));
  return present.lower_bound(buckets) == present.end() && std::ranges::includes(present, wanted);
}

bool BucketFilter::rules_out(const std::string& path, const FormatFile& file) const {
  const std::uint32_t bucket = bucket_of_file(path).value();
  if (wanted.contains(bucket)) return false;
  std::set<std::uint32_t> keys;
  std::size_t rows = 0;
  for (std::size_t split = 0; split < file.split_count(); ++split) {
    const std::unique_ptr<SplitReader> reader = file.read_split(split, columns);
    for (std::vector<std::uint32_t> hashes; !(hashes = hash_next_rows(*this, *reader)).empty();) {
      for (const std::uint32_t hash : hashes) {
        if (bucket_of_hash(hash, buckets) != bucket) return false;
        if (keys.size() < kKeysAsEvidence) keys.insert(hash);
      }
      rows += hashes.size();
      if (rows >= kRowsAsEvidence && keys.size() >= kKeysAsEvidence) return true;
    }
  }
  return true;
}

}  // namespace jaldi
