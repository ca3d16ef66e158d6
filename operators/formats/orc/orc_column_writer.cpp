#include "operators/formats/orc/orc_column_writer.h"

#include <algorithm>

#include "operators/formats/orc/bloom_hashing.h"

namespace jaldi {
namespace {

using orc_spec::Stream;

Column without_nulls(const Column& flat) {
  std::vector<RowId> rows(flat.size());
  std::size_t count = 0;
  for (RowId row = 0; row < flat.size(); ++row) {
    rows[count] = row;
    count += test_bit(flat.validity(), row);
  }
  return count == flat.size() ? flat : take(flat, RowIds(rows).first(count));
}

}  // namespace

OrcColumnWriter::OrcColumnWriter(Type type, OrcDeflater& deflater, OrcBloomShape bloom)
    : type_(std::move(type)), deflater_(deflater), bloom_(bloom) {
  add_stream(Stream::kPresent, Shape::kBits);
}

void OrcColumnWriter::start_entry() {
  entries_.push_back({.bloom_filter = std::string(bloom_.bits / 8, 0)});
  mark_streams();
}

void OrcColumnWriter::mark_streams() {
  for (OrcStreamWriter& stream : streams_) stream.mark();
}

std::vector<Column> OrcColumnWriter::write(const Column& column) {
  const Column flat = column.flatten_keeping_width();
  streams_.front().write_bits(flat.validity(), flat.size());
  const Column values = flat.may_have_nulls() ? without_nulls(flat) : flat;
  tally().values += values.size();
  tally().has_null |= values.size() < flat.size();
  return values.size() > 0 ? write_values(values) : std::vector<Column>();
}

void OrcColumnWriter::add_to_bloom_filter(std::uint64_t hash) {
  auto* bytes = reinterpret_cast<std::uint8_t*>(entries_.back().bloom_filter.data());
  for (std::uint32_t probe = 1; probe <= bloom_.probes; ++probe) {
    const std::size_t bit = orc_bloom_bit(hash, probe, bloom_.bits);
    bytes[bit / 8] |= 1 << bit % 8;
  }
}

void OrcColumnWriter::finish_streams(ProtoBuilder& encoding) {
  const bool has_integers =
      !type_.is_floating() && type_.storage() != Storage::kInt8 && type_.storage() != Storage::kStruct;
  encoding.integer(orc_spec::encoding::kKind,
                   has_integers ? orc_spec::Encoding::kDirectV2 : orc_spec::Encoding::kDirect);
}

WrittenOrcColumn OrcColumnWriter::finish(bool has_index) {
  WrittenOrcColumn written;
  finish_streams(written.encoding);
  for (const Entry& entry : entries_) written.tally.include(entry.tally);
  if (!written.tally.has_null) streams_.pop_front();

  ProtoBuilder index;
  ProtoBuilder filters;
  for (std::size_t i = 0; has_index && i < entries_.size(); ++i) {
    std::vector<std::uint64_t> positions;
    for (const OrcStreamWriter& stream : streams_)
      std::ranges::copy(stream.position(i), std::back_inserter(positions));
    index.message(orc_spec::kEntries,
                  ProtoBuilder()
                      .integers(orc_spec::index_entry::kPositions, positions)
                      .message(orc_spec::index_entry::kStatistics, entries_[i].tally.message(type_)));
    if (!has_bloom_filter()) continue;
    filters.message(orc_spec::kEntries, ProtoBuilder()
                                            .integer(orc_spec::bloom_filter::kHashCount, bloom_.probes)
                                            .bytes(orc_spec::bloom_filter::kBits, entries_[i].bloom_filter));
  }
  if (has_index) deflater_.deflate(index.view(), written.index.emplace_back(Stream::kRowIndex).pieces);
  if (has_bloom_filter()) {
    deflater_.deflate(filters.view(), written.index.emplace_back(Stream::kBloomFilter).pieces);
    written.encoding.integer(orc_spec::encoding::kBloomEncoding, orc_spec::encoding::kUtf8Bloom);
  }
  for (OrcStreamWriter& stream : streams_) written.data.push_back({stream.kind(), stream.finish()});
  return written;
}

std::size_t OrcColumnWriter::size() const {
  // So that a column of one value fills a stripe in the end too.
  constexpr std::size_t kBytesOfEntry = sizeof(Entry);
  std::size_t bytes = held_bytes() + entries_.size() * (kBytesOfEntry + bloom_.bits / 8);
  for (const OrcStreamWriter& stream : streams_) bytes += stream.size();
  return bytes;
}

std::size_t OrcColumnWriter::allocated_bytes() const {
  std::size_t bytes = size();
  for (const OrcStreamWriter& stream : streams_) bytes += stream.allocated_bytes() - stream.size();
  return bytes;
}

}  // namespace jaldi
