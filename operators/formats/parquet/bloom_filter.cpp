#include "operators/formats/parquet/bloom_filter.h"

#include "runtime/inline_xxhash.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "operators/formats/parquet/thrift_reader.h"
#include "operators/formats/parquet/thrift_writer.h"

namespace jaldi {
namespace {

using Block = std::array<std::uint32_t, 8>;

constexpr std::size_t kLongestHeader = 64;
/// The header's fields for the algorithm, the hash and the compression. Each has had one choice so far.
constexpr std::array kChoiceFields{2, 3, 4};
/// For more hashes, one read of the whole filter is cheaper than one for each block.
constexpr std::size_t kMostBlockReads = 8;

std::size_t block_of(std::uint64_t hash, std::size_t blocks) { return (hash >> 32) * blocks >> 32; }

Block bits_of(std::uint64_t hash) {
  Block bits{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
  for (std::uint32_t& word : bits) word = 1U << (static_cast<std::uint32_t>(hash) * word >> 27);
  return bits;
}

bool holds(const Block& block, std::uint64_t hash) {
  return std::ranges::equal(block, bits_of(hash),
                            [](std::uint32_t word, std::uint32_t bit) { return (word & bit) != 0; });
}

/// A power of two, as the libraries demand.
std::size_t count_blocks(std::uint64_t values, const BloomSizing& sizing) {
  const double bytes = -static_cast<double>(values) / std::log(1 - std::pow(sizing.false_positives, 1.0 / 8));
  const std::size_t most = std::bit_floor(std::max<std::size_t>(sizing.most_bytes / sizeof(Block), 1));
  return std::bit_ceil(
      static_cast<std::size_t>(std::min(bytes / sizeof(Block) + 1, static_cast<double>(most))));
}

}  // namespace

std::uint64_t bloom_hash(std::string_view plain_bytes) {
  return XXH64(plain_bytes.data(), plain_bytes.size(), 0);
}

void append_bloom_filter(std::span<const std::uint64_t> hashes, const BloomSizing& sizing, ByteBuffer& out) {
  std::vector<Block> blocks(
      count_blocks(sizing.expected_values > 0 ? sizing.expected_values : hashes.size(), sizing));
  for (const std::uint64_t hash : hashes) {
    Block& block = blocks[block_of(hash, blocks.size())];
    std::ranges::transform(block, bits_of(hash), block.begin(), std::bit_or());
  }
  const std::size_t bytes = blocks.size() * sizeof(Block);
  ThriftWriter::write_struct(out, [&](ThriftWriter& header) {
    header.int32(1, bytes);
    for (const int field : kChoiceFields)
      header.structure(field, [](ThriftWriter& choice) { choice.empty_structure(1); });
  });
  out.append({reinterpret_cast<const char*>(blocks.data()), bytes});
}

bool bloom_filter_may_hold_any(const InputFile& file, std::uint64_t offset,
                               std::span<const std::uint64_t> hashes) {
  if (offset >= file.size()) throw Damage("its Bloom filter lies past the end of the file");
  std::string header(std::min<std::uint64_t>(kLongestHeader, file.size() - offset), 0);
  file.read_at(offset, header.size(), header.data());
  ThriftReader reader(header);
  std::uint64_t bytes = 0;
  std::size_t known_choices = 0;
  reader.read_struct([&](int field) {
    if (field == 1) bytes = reader.read_size();
    if (std::ranges::count(kChoiceFields, field) > 0)
      reader.read_struct([&](int choice) { known_choices += choice == 1; });
  });
  if (known_choices != kChoiceFields.size()) return true;
  offset += reader.position() - header.data();
  if (bytes == 0 || bytes % sizeof(Block) != 0 || bytes > file.size() - offset)
    throw Damage("its Bloom filter has an impossible size");

  const std::size_t blocks = bytes / sizeof(Block);
  std::vector<Block> whole(hashes.size() > kMostBlockReads ? blocks : 0);
  if (!whole.empty()) file.read_at(offset, bytes, whole.data());
  return std::ranges::any_of(hashes, [&](std::uint64_t hash) {
    if (!whole.empty()) return holds(whole[block_of(hash, blocks)], hash);
    Block block{};
    file.read_at(offset + block_of(hash, blocks) * sizeof block, sizeof block, block.data());
    return holds(block, hash);
  });
}

}  // namespace jaldi
