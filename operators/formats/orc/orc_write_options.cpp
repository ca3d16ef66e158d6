#include "operators/formats/orc/orc_write_options.h"

#include <cmath>
#include <numbers>
#include <ranges>

#include "operators/formats/orc/bloom_hashing.h"
#include "operators/formats/properties.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

/// Half of Hive's default: a writer holds a whole stripe in memory.
constexpr std::uint64_t kDefaultStripeBytes = 32 << 20;
constexpr std::uint64_t kDefaultChunkBytes = 64 << 10;
constexpr std::uint64_t kDefaultIndexStride = 10'000;
constexpr double kDefaultFalsePositives = 0.01;
constexpr std::size_t kMostValuesInBloomFilter = 1 << 20;

/// Hive has an older name for some of ORC's properties.
FormatProperties with_orc_names(FormatProperties properties) {
  for (const auto& [old_name, name] : {std::pair("hive.exec.orc.default.compress", "orc.compress"),
                                       {"hive.exec.orc.default.buffer.size", "orc.compress.size"},
                                       {"hive.exec.orc.default.stripe.size", "orc.stripe.size"},
                                       {"hive.exec.orc.default.row.index.stride", "orc.row.index.stride"}}) {
    if (const auto old = properties.find(old_name); old != properties.end())
      properties.try_emplace(name, old->second);
  }
  return properties;
}

orc_spec::Compression compression_of(const FormatProperties& properties) {
  using enum orc_spec::Compression;
  const std::string name = to_upper(trim(text_property(properties, "orc.compress", "ZSTD")));
  if (name == "NONE") return kNone;
  if (name == "ZLIB") return kZlib;
  if (name == "SNAPPY") return kSnappy;
  if (name == "LZ4") return kLz4;
  if (name == "ZSTD") return kZstd;
  throw Error(ErrorCode::kUnsupported,
              "orc.compress is '" + name + "', but the codecs are NONE, ZLIB, SNAPPY, LZ4 and ZSTD");
}

}  // namespace

OrcWriteOptions::OrcWriteOptions(const FormatProperties& table_properties) {
  const FormatProperties properties = with_orc_names(table_properties);
  compression = compression_of(properties);
  chunk_bytes = count_property(properties, "orc.compress.size", kDefaultChunkBytes);
  if (chunk_bytes == 0 || chunk_bytes > orc_spec::kMostChunkBytes)
    throw Error(ErrorCode::kInvalid, "orc.compress.size must be above 0 and below 8 MiB");
  stripe_bytes = count_property(properties, "orc.stripe.size", kDefaultStripeBytes);
  if (boolean_property(properties, "orc.create.index", true))
    index_stride = std::min<std::uint64_t>(
        count_property(properties, "orc.row.index.stride", kDefaultIndexStride), INT32_MAX);
  false_positives = share_property(properties, "orc.bloom.filter.fpp", kDefaultFalsePositives);
  const std::string list = to_lower(text_property(properties, "orc.bloom.filter.columns", ""));
  for (const auto name : std::views::split(list, ','))
    bloom_columns.emplace(trim({name.begin(), name.end()}));
}

/// A name stands for all the leaves under its column. As in Hive, those that are no column's are passed over.
OrcBloomShape OrcWriteOptions::bloom_shape(const Type& type, const std::string& path) const {
  const auto names_it = [&](const std::string& name) {
    return name == "*" || name == path || path.starts_with(name + ".");
  };
  if (index_stride == 0 || !has_agreed_bloom_hash(type) || std::ranges::none_of(bloom_columns, names_it))
    return {};
  const double probes = std::min<double>(-std::log2(false_positives), kMostBloomProbes);
  const auto values = static_cast<double>(std::min(index_stride, kMostValuesInBloomFilter));
  return {.bits = static_cast<std::size_t>(values * probes / std::numbers::ln2) / 64 * 64 + 64,
          .probes = static_cast<std::uint32_t>(std::max(1L, std::lround(probes)))};
}

}  // namespace jaldi
