#include "operators/formats/orc/orc_stripe.h"

#include <algorithm>

#include "operators/formats/orc/orc_errors.h"

namespace jaldi {
namespace {

/// Either is enough for a split, though it should also have a row for each byte of a chunk.
constexpr std::uint64_t kLeastSplitRows = 1 << 17;
constexpr std::uint64_t kLeastSplitBytes = 8 << 20;
constexpr std::uint64_t kMostSplitRows = 1 << 21;

}  // namespace

OrcStripe::OrcStripe(const OrcTail& tail, std::size_t stripe)
    : tail_(tail),
      info_(tail.stripes[stripe]),
      footer_(tail.inflate({info_.streams.end(), info_.footer_size})),
      columns_(tail.types.size()) {
  namespace field = orc_spec::stripe_footer;
  const ProtoMessage footer(footer_);
  writer_zone_ = footer.bytes(field::kWriterZone);
  encodings_ = footer.all_bytes(field::kEncodings);
  if (encodings_.size() != columns_.size())
    throw_damaged("a stripe has another number of columns than the file");
  std::uint64_t offset = info_.streams.offset;
  for (const std::string_view bytes : footer.all_bytes(field::kStreams)) {
    const ProtoMessage stream(bytes);
    const std::uint64_t kind = stream.integer(orc_spec::stream::kKind);
    const std::uint64_t column = stream.integer(orc_spec::stream::kColumn);
    const std::uint64_t size = stream.integer(orc_spec::stream::kLength);
    if (!stream.has(orc_spec::stream::kKind)) throw_damaged("a stream does not say what it holds");
    if (size > info_.streams.end() - offset) throw_damaged("a stream runs past the end of its stripe");
    if (kind < orc_spec::kStreamKinds && column < columns_.size()) {
      if (columns_[column].streams[kind]) throw_damaged("a stripe lists a stream twice");
      columns_[column].streams[kind] = {offset, size};
    }
    offset += size;
  }
}

ProtoMessage OrcStripe::encoding(OrcColumnId column) const { return ProtoMessage(encodings_[column]); }

orc_spec::Encoding OrcStripe::encoding_kind(OrcColumnId column) const {
  const std::uint64_t kind = encoding(column).integer(orc_spec::encoding::kKind);
  if (kind > static_cast<int>(orc_spec::Encoding::kDictionaryV2)) throw_damaged("its encoding is unknown");
  return static_cast<orc_spec::Encoding>(kind);
}

bool OrcStripe::has_dictionary(OrcColumnId column) const {
  const orc_spec::Encoding kind = encoding_kind(column);
  return kind == orc_spec::Encoding::kDictionary || kind == orc_spec::Encoding::kDictionaryV2;
}

std::span<const std::string_view> OrcStripe::index(OrcColumnId column) const {
  return load(columns_[column].index, column, orc_spec::Stream::kRowIndex);
}

std::span<const std::string_view> OrcStripe::bloom_filters(OrcColumnId column) const {
  return load(columns_[column].bloom_filters, column, orc_spec::Stream::kBloomFilter);
}

std::span<const std::string_view> OrcStripe::load(Entries& entries, OrcColumnId column,
                                                  orc_spec::Stream kind) const {
  const std::lock_guard lock(columns_[column].index_mutex);
  if (const auto extent = stream(column, kind); extent && !entries.bytes) {
    Buffer bytes = tail_.inflate(*extent);
    std::vector<std::string_view> messages = ProtoMessage(bytes).all_bytes(orc_spec::kEntries);
    if (messages.size() != info_.index_entries) messages.clear();
    entries = {std::move(bytes), std::move(messages)};
  }
  return entries.messages;
}

Column OrcStripe::dictionary(OrcColumnId column, const std::function<Column()>& load) const {
  ColumnParts& parts = columns_[column];
  const std::lock_guard lock(parts.dictionary_mutex);
  if (!parts.dictionary) parts.dictionary = load();
  return parts.dictionary;
}

std::vector<OrcSplit> split_stripes(const OrcTail& tail, std::uint64_t wanted) {
  const std::uint64_t least_rows = std::max(kLeastSplitRows, tail.source.codec ? tail.source.chunk_bytes : 0);
  std::vector<OrcSplit> splits;
  for (std::size_t number = 0; number < tail.stripes.size(); ++number) {
    const OrcStripeInfo& stripe = tail.stripes[number];
    const std::uint64_t share = wanted * stripe.streams.size / tail.source.file->size() + 1;
    const std::uint64_t most = std::max(stripe.rows / least_rows, stripe.streams.size / kLeastSplitBytes);
    const std::uint64_t least = (stripe.rows + kMostSplitRows - 1) / kMostSplitRows;
    const std::uint64_t parts = std::min(std::max(std::min(share, most), least), stripe.index_entries);
    std::uint64_t row = 0;
    for (std::uint64_t part = 1; part < parts; ++part) {
      const std::uint64_t end = stripe.index_entries * part / parts * tail.index_stride;
      splits.push_back({number, {row, end}});
      row = end;
    }
    splits.push_back({number, {row, stripe.rows}});
  }
  return splits;
}

std::vector<OrcIndexEntry> index_entries(const OrcTail& tail, const OrcSplit& split) {
  std::vector<OrcIndexEntry> entries;
  const std::uint64_t stride = tail.index_stride;
  for (std::uint64_t row = 0; row < split.size(); row += stride)
    entries.push_back({(split.rows.begin + row) / stride, {row, std::min(row + stride, split.size())}});
  return entries;
}

}  // namespace jaldi
