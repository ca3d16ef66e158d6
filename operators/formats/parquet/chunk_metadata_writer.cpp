#include "operators/formats/parquet/chunk_metadata_writer.h"

#include <algorithm>
#include <map>

namespace jaldi {
namespace {

constexpr std::size_t kLongestBound = 256;

struct StoredBounds {
  std::string min;
  std::string max;
  bool is_exact = true;
};

/// Long strings are cut after an ASCII character, so that they stay valid UTF-8 when the upper one is raised.
std::optional<StoredBounds> stored_bounds(const ValueBounds& bounds, const WrittenLeaf& leaf) {
  if (bounds.is_unordered || bounds.min.is_null()) return std::nullopt;
  StoredBounds stored{plain_bytes_of(bounds.min, leaf.physical, leaf.width),
                      plain_bytes_of(bounds.max, leaf.physical, leaf.width)};
  const auto cut = [&](std::string& bound) {
    if (bound.size() <= kLongestBound) return false;
    bound.resize(kLongestBound);
    while (!bound.empty() && static_cast<std::uint8_t>(bound.back()) >= 0x7F) bound.pop_back();
    stored.is_exact = false;
    return true;
  };
  cut(stored.min);
  if (!cut(stored.max)) return stored;
  if (stored.max.empty()) return std::nullopt;
  ++stored.max.back();
  return stored;
}

std::uint64_t sum_over(const std::vector<EncodedPage>& pages, std::uint64_t EncodedPage::* count) {
  std::uint64_t sum = 0;
  for (const EncodedPage& page : pages) sum += page.*count;
  return sum;
}

std::uint64_t first_data_page(const PlacedChunk& placed) {
  return placed.pages.offset + (placed.chunk.dictionary ? placed.chunk.dictionary->bytes.size() : 0);
}

void write_statistics(const PlacedChunk& placed, ThriftWriter& fields) {
  const EncodedChunk& chunk = placed.chunk;
  fields.int64(3, sum_over(chunk.pages, &EncodedPage::nulls));
  if (is_dictionary(chunk.pages.back().encoding)) fields.int64(4, chunk.dictionary->values);
  ValueBounds bounds;
  for (const EncodedPage& page : chunk.pages) bounds.include(page.bounds);
  const std::optional<StoredBounds> stored = stored_bounds(bounds, *placed.leaf);
  if (!stored) return;
  fields.binary(5, stored->max);
  fields.binary(6, stored->min);
  fields.boolean(7, stored->is_exact);
  fields.boolean(8, stored->is_exact);
}

void write_column_metadata(const PlacedChunk& placed, PageCodec codec, ThriftWriter& fields) {
  const EncodedChunk& chunk = placed.chunk;
  std::map<std::pair<PageKind, PageEncoding>, std::size_t> page_counts;
  if (chunk.dictionary) ++page_counts[{PageKind::kDictionary, PageEncoding::kPlain}];
  for (const EncodedPage& page : chunk.pages) ++page_counts[{PageKind::kData, page.encoding}];

  fields.int32(1, placed.leaf->physical);
  constexpr std::array kEncodings{PageEncoding::kPlain, PageEncoding::kRle, PageEncoding::kRleDictionary};
  const auto encodings = std::span(kEncodings).first(chunk.dictionary ? 3 : 2);
  ByteBuffer& out = fields.list(2, ThriftWriter::kInt32, encodings.size());
  for (const PageEncoding encoding : encodings) ThriftWriter::write_integer(out, static_cast<int>(encoding));
  fields.list(3, ThriftWriter::kBinary, placed.leaf->path.size());
  for (const std::string& name : placed.leaf->path) ThriftWriter::write_binary(out, name);
  fields.int32(4, codec);
  fields.int64(5, sum_over(chunk.pages, &EncodedPage::values));
  fields.int64(6, inflated_size_of(chunk));
  fields.int64(7, placed.pages.size);
  fields.int64(9, first_data_page(placed));
  if (chunk.dictionary) fields.int64(11, placed.pages.offset);
  fields.structure(12, [&](ThriftWriter& statistics) { write_statistics(placed, statistics); });
  fields.structures(13, page_counts, [](ThriftWriter& count, const auto& entry) {
    count.int32(1, entry.first.first);
    count.int32(2, entry.first.second);
    count.int32(3, entry.second);
  });
  if (placed.bloom_filter.size == 0) return;
  fields.int64(14, placed.bloom_filter.offset);
  fields.int32(15, placed.bloom_filter.size);
}

}  // namespace

void append_column_index(const PlacedChunk& placed, ByteBuffer& out) {
  const std::vector<EncodedPage>& pages = placed.chunk.pages;
  std::vector<StoredBounds> bounds;
  for (const EncodedPage& page : pages) {
    const std::optional<StoredBounds> stored = stored_bounds(page.bounds, *placed.leaf);
    if (!stored && page.nulls < page.values) return;
    bounds.push_back(stored.value_or(StoredBounds()));
  }
  ThriftWriter::write_struct(out, [&](ThriftWriter& fields) {
    fields.list(1, ThriftWriter::kTrue, pages.size());
    for (const EncodedPage& page : pages)
      out.append_byte(page.nulls == page.values ? ThriftWriter::kTrue : ThriftWriter::kFalse);
    fields.list(2, ThriftWriter::kBinary, pages.size());
    for (const StoredBounds& page : bounds) ThriftWriter::write_binary(out, page.min);
    fields.list(3, ThriftWriter::kBinary, pages.size());
    for (const StoredBounds& page : bounds) ThriftWriter::write_binary(out, page.max);
    fields.int32(4, 0);  // The pages are in no known order.
    fields.list(5, ThriftWriter::kInt64, pages.size());
    for (const EncodedPage& page : pages)
      ThriftWriter::write_integer(out, static_cast<std::int64_t>(page.nulls));
  });
}

void append_offset_index(const PlacedChunk& placed, ByteBuffer& out) {
  std::uint64_t offset = first_data_page(placed);
  ThriftWriter::write_struct(out, [&](ThriftWriter& fields) {
    fields.structures(1, placed.chunk.pages, [&](ThriftWriter& location, const EncodedPage& page) {
      location.int64(1, offset);
      location.int32(2, page.bytes.size());
      location.int64(3, page.first_row);
      offset += page.bytes.size();
    });
  });
}

void write_column_chunk(const PlacedChunk& placed, PageCodec codec, ThriftWriter& fields) {
  fields.int64(2, placed.pages.offset);
  fields.structure(3, [&](ThriftWriter& metadata) { write_column_metadata(placed, codec, metadata); });
  for (const auto& [id, range] : {std::pair(4, placed.offset_index), {6, placed.column_index}}) {
    if (range.size == 0) continue;
    fields.int64(id, range.offset);
    fields.int32(id + 1, range.size);
  }
}

std::uint64_t inflated_size_of(const EncodedChunk& chunk) {
  return sum_over(chunk.pages, &EncodedPage::inflated_size) +
         (chunk.dictionary ? chunk.dictionary->inflated_size : 0);
}

}  // namespace jaldi
