#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "operators/formats/byte_buffer.h"
#include "runtime/io/file_system.h"

// Parquet's split-block Bloom filter.

namespace jaldi {

/// Of a value as plain_bytes_of() gives it.
std::uint64_t bloom_hash(std::string_view plain_bytes);

struct BloomSizing {
  /// If 0, the filter is sized for the values that it gets.
  std::uint64_t expected_values = 0;
  double false_positives = 0;
  std::uint64_t most_bytes = 0;
};

/// With its header.
void append_bloom_filter(std::span<const std::uint64_t> hashes, const BloomSizing& sizing, ByteBuffer& out);

/// False only if the filter at `offset` holds none of the hashes. Throws Damage.
bool bloom_filter_may_hold_any(const InputFile& file, std::uint64_t offset,
                               std::span<const std::uint64_t> hashes);

}  // namespace jaldi
