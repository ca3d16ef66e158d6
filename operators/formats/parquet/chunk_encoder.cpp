#include "operators/formats/parquet/chunk_encoder.h"

#include <bit>

#include "operators/formats/parquet/hybrid_encoder.h"
#include "operators/formats/parquet/thrift_writer.h"
#include "operators/formats/properties.h"
#include "runtime/columns/tabulate.h"

namespace jaldi {
namespace {

constexpr std::uint64_t kDefaultPageBytes = 1 << 20;
constexpr std::uint64_t kDefaultPageRows = 32 << 10;
constexpr std::uint64_t kMostPageBytes = 1 << 30;

/// No `levels` stand for `count` times the highest.
void append_levels(std::span<const std::int16_t> levels, std::int16_t highest, std::size_t count,
                   ByteBuffer& out) {
  if (highest == 0) return;
  const std::size_t start = out.size();
  std::uint32_t length = 0;
  out.end_at(out.room(sizeof length) + sizeof length);
  const unsigned width = std::bit_width(static_cast<unsigned>(highest));
  if (levels.empty()) append_repeated_run(highest, count, width, out);
  append_hybrid(levels, width, out);
  length = out.size() - start - sizeof length;
  std::memcpy(out.data() + start, &length, sizeof length);
}

Column in_units(const Column& timestamps, const WrittenLeaf& leaf) {
  return tabulate_column<std::int64_t>(TypeKind::kBigInt, timestamps.size(), {}, [&](std::size_t row) {
    const Int128 nanos = timestamps.values<Int128>()[row];
    const Int128 units = nanos / leaf.nanos_per_unit - (nanos % leaf.nanos_per_unit < 0);
    if (units == static_cast<std::int64_t>(units)) return units;
    throw Error(ErrorCode::kData,
                "'" + leaf.path.front() + "' holds a timestamp outside the years 1677 to 2262", {},
                "set hive.parquet.timestamp.time.unit=micros");
  });
}

}  // namespace

PageSettings::PageSettings(const FormatProperties& properties)
    : page_bytes(
          std::min(count_property(properties, "parquet.page.size", kDefaultPageBytes), kMostPageBytes)),
      page_rows(std::max<std::size_t>(
          count_property(properties, "parquet.page.row.count.limit", kDefaultPageRows), 1)),
      dictionary_bytes(boolean_property(properties, "parquet.enable.dictionary", true)
                           ? count_property(properties, "parquet.dictionary.page.size", kDefaultPageBytes)
                           : 0),
      compressor(properties) {}

ChunkEncoder::ChunkEncoder(const WrittenLeaf& leaf, PageSettings& settings, std::optional<BloomSizing> bloom)
    : leaf_(leaf),
      settings_(settings),
      bloom_(bloom),
      values_(make_value_encoder(leaf, settings.dictionary_bytes)) {}

void ChunkEncoder::add(const ShreddedLeaf& leaf, std::size_t rows) {
  const std::size_t entries = leaf.definitions.empty() ? rows : leaf.definitions.size();
  if (entries > leaf.values.size()) {
    definitions_.resize(page_.values, leaf_.max_definition);
    definitions_.insert(definitions_.end(), leaf.definitions.begin(), leaf.definitions.end());
  }
  if (leaf_.max_repetition > 0)
    repetitions_.insert(repetitions_.end(), leaf.repetitions.begin(), leaf.repetitions.end());
  values_->add(leaf_.nanos_per_unit > 0 ? in_units(leaf.values, leaf_) : leaf.values);
  page_.values += entries;
  page_.nulls += entries - leaf.values.size();
  rows_ += rows;
  if (rows_ - page_.first_row >= settings_.page_rows || values_->is_page_full(settings_.page_bytes))
    finish_page();
}

void ChunkEncoder::finish_page() {
  ByteBuffer body;
  if (!definitions_.empty()) definitions_.resize(page_.values, leaf_.max_definition);
  append_levels(repetitions_, leaf_.max_repetition, page_.values, body);
  append_levels(definitions_, leaf_.max_definition, page_.values, body);
  const std::size_t level_bytes = body.size();
  ValueEncoder::Page values = values_->finish_page(body);
  page_.encoding = values.encoding;
  page_.bounds = std::move(values.bounds);
  if (page_.encoding == PageEncoding::kPlain) note_hashes(body.view().substr(level_bytes));
  compress(body.view(), PageKind::kData, page_);
  encoded_bytes_ += page_.bytes.size();
  chunk_.pages.push_back(std::exchange(page_, {.first_row = rows_}));
  definitions_.clear();
  repetitions_.clear();
}

void ChunkEncoder::compress(std::string_view body, PageKind kind, EncodedPage& page) {
  ByteBuffer room;
  const std::string_view stored = settings_.compressor.compress(body, room);
  if (std::max<std::uint64_t>({body.size(), stored.size(), page.values}) > INT32_MAX) {
    throw Error(ErrorCode::kLimit,
                "the values of '" + leaf_.path.front() + "' do not fit in Parquet's pages of 2 GiB");
  }
  ByteBuffer header;
  ThriftWriter::write_struct(header, [&](ThriftWriter& fields) {
    fields.int32(1, kind);
    fields.int32(2, body.size());
    fields.int32(3, stored.size());
    fields.structure(kind == PageKind::kData ? 5 : 7, [&](ThriftWriter& content) {
      content.int32(1, page.values);
      content.int32(2, page.encoding);
      if (kind != PageKind::kData) return;
      content.int32(3, PageEncoding::kRle);
      content.int32(4, PageEncoding::kRle);
    });
  });
  page.inflated_size = header.size() + body.size();
  page.bytes = Buffer::allocate(header.size() + stored.size());
  std::ranges::copy(stored, std::ranges::copy(header.view(), page.bytes.data<char>()).out);
}

void ChunkEncoder::note_hashes(std::string_view plain) {
  while (bloom_ && !plain.empty()) {
    auto size = static_cast<std::uint32_t>(leaf_.width);
    if (leaf_.physical == PhysicalType::kByteArray) {
      std::memcpy(&size, plain.data(), sizeof size);
      plain.remove_prefix(sizeof size);
    }
    hashes_.push_back(bloom_hash(plain.substr(0, size)));
    plain.remove_prefix(size);
  }
}

EncodedChunk ChunkEncoder::finish() {
  if (page_.values > 0) finish_page();
  if (values_->dictionary_entries() > 0) {
    compress(values_->dictionary(), PageKind::kDictionary,
             chunk_.dictionary.emplace(EncodedPage{.values = values_->dictionary_entries()}));
    note_hashes(values_->dictionary());
  }
  if (bloom_) append_bloom_filter(hashes_, *bloom_, chunk_.bloom_filter);
  return std::move(chunk_);
}

std::size_t ChunkEncoder::allocated_bytes() const {
  return encoded_bytes_ + values_->allocated_bytes() + hashes_.capacity() * sizeof(std::uint64_t) +
         (definitions_.capacity() + repetitions_.capacity()) * sizeof(std::int16_t);
}

}  // namespace jaldi
