#include "operators/formats/parquet/metadata.h"

#include <algorithm>
#include <cstring>

#include "operators/formats/parquet/thrift_reader.h"
#include "operators/formats/parquet/warm_parts.h"
#include "runtime/error.h"

namespace jaldi {
namespace {

constexpr std::string_view kEncryptedMagic = "PARE";

Buffer read_footer_bytes(const InputFile& file) {
  struct {
    std::uint32_t footer_size;
    char magic[4];
  } tail{};
  const std::uint64_t frame = kParquetMagic.size() + sizeof tail;
  if (file.size() == 0) throw Damage("it is empty");
  if (file.size() < frame) throw Damage("it is too short to be Parquet");
  file.read_at(file.size() - sizeof tail, sizeof tail, &tail);
  const std::string_view magic(tail.magic, sizeof tail.magic);
  if (magic == kEncryptedMagic) {
    throw Error(ErrorCode::kUnsupported, "encrypted Parquet is not supported: " + file.path());
  }
  if (magic != kParquetMagic) {
    std::string head(kParquetMagic.size(), 0);
    file.read_at(0, head.size(), head.data());
    throw Damage(head == kParquetMagic ? "it is truncated: its footer is missing"
                                       : "it is not in Parquet format");
  }
  if (tail.footer_size > file.size() - frame) throw Damage("its footer claims to be longer than the file");
  Buffer bytes = Buffer::allocate(tail.footer_size);
  file.read_at(file.size() - sizeof tail - bytes.size(), bytes.size(), bytes.data());
  return bytes;
}

std::uint32_t read_int32_size(ThriftReader& reader) {
  const std::uint64_t size = reader.read_size();
  if (size > INT32_MAX) throw Damage("a page's header is malformed");
  return size;
}

/// Numbers that the format does not define yet all become one.
template <typename Enum>
Enum read_enum(ThriftReader& reader) {
  return static_cast<Enum>(std::min<std::uint64_t>(reader.read_size(), 63));
}

/// Some writers say -1 for a count that they do not know.
std::optional<std::uint64_t> read_count(ThriftReader& reader) {
  const std::int64_t count = reader.read_integer();
  return count < 0 ? std::nullopt : std::optional<std::uint64_t>(count);
}

void read_statistics(ThriftReader& reader, ChunkStatistics& statistics) {
  reader.read_struct([&](int field) {
    switch (field) {
      case 1: statistics.signed_bounds.max = reader.read_binary(); break;
      case 2: statistics.signed_bounds.min = reader.read_binary(); break;
      case 3: statistics.null_count = read_count(reader); break;
      case 4: statistics.distinct_count = read_count(reader); break;
      case 5: statistics.bounds.max = reader.read_binary(); break;
      case 6: statistics.bounds.min = reader.read_binary(); break;
      default: break;
    }
  });
}

bool counts_plain_pages(ThriftReader& reader) {
  PageKind kind{};
  PageEncoding encoding{};
  reader.read_struct([&](int field) {
    if (field == 1) kind = read_enum<PageKind>(reader);
    if (field == 2) encoding = read_enum<PageEncoding>(reader);
  });
  return kind != PageKind::kDictionary && !is_dictionary(encoding);
}

void read_column_metadata(ThriftReader& reader, ChunkMetadata& chunk) {
  std::uint64_t data_offset = 0;
  std::uint64_t dictionary_offset = 0;
  reader.read_struct([&](int field) {
    switch (field) {
      case 4: chunk.codec = read_enum<PageCodec>(reader); break;
      case 5: chunk.values = reader.read_size(); break;
      case 6: chunk.inflated_size = reader.read_size(); break;
      case 7: chunk.size = reader.read_size(); break;
      case 9: data_offset = reader.read_size(); break;
      case 11: dictionary_offset = read_count(reader).value_or(0); break;
      case 12: read_statistics(reader, chunk.statistics); break;
      case 13: reader.read_list([&] { chunk.has_plain_pages |= counts_plain_pages(reader); }); break;
      case 14: chunk.bloom_filter_offset = read_count(reader).value_or(0); break;
      default: break;
    }
  });
  chunk.offset = dictionary_offset > 0 ? std::min(dictionary_offset, data_offset) : data_offset;
  chunk.dictionary_size = data_offset - chunk.offset;
}

void read_data_header(ThriftReader& reader, PageHeader& header) {
  reader.read_struct([&](int field) {
    if (field == 1) header.values = read_int32_size(reader);
    if (field == 2) header.encoding = read_enum<PageEncoding>(reader);
    if (field == 3) header.definition_encoding = read_enum<PageEncoding>(reader);
    if (field == 4) header.repetition_encoding = read_enum<PageEncoding>(reader);
  });
}

void read_dictionary_header(ThriftReader& reader, PageHeader& header) {
  reader.read_struct([&](int field) {
    if (field == 1) header.values = read_int32_size(reader);
    if (field == 2) header.encoding = read_enum<PageEncoding>(reader);
  });
}

void read_data_v2_header(ThriftReader& reader, PageHeader& header) {
  reader.read_struct([&](int field) {
    if (field == 1) header.values = read_int32_size(reader);
    if (field == 4) header.encoding = read_enum<PageEncoding>(reader);
    if (field == 5) header.definition_size = read_int32_size(reader);
    if (field == 6) header.repetition_size = read_int32_size(reader);
    if (field == 7) header.is_compressed = reader.read_bool();
  });
}

}  // namespace

std::optional<Codec> codec_of(PageCodec codec) {
  switch (codec) {
    case PageCodec::kNone: return std::nullopt;
    case PageCodec::kSnappy: return Codec::kSnappy;
    case PageCodec::kGzip: return Codec::kGzip;
    case PageCodec::kBrotli: return Codec::kBrotli;
    case PageCodec::kHadoopLz4: return Codec::kHadoopLz4;
    case PageCodec::kZstd: return Codec::kZstd;
    case PageCodec::kLz4: return Codec::kLz4;
    case PageCodec::kLzo: throw Error(ErrorCode::kUnsupported, "the codec LZO is not supported");
  }
  throw Error(ErrorCode::kUnsupported, "its codec is unknown");
}

Footer::Footer(const InputFile& file) : bytes_(read_footer_bytes(file)) {
  const std::string_view bytes(bytes_.data<char>(), bytes_.size());
  ThriftReader reader(bytes);
  const auto read_row_group = [&] {
    RowGroup& group = row_groups_.emplace_back();
    group.chunks.reserve(row_groups_.front().chunks.size());
    reader.read_struct([&](int field) {
      if (field == 1) reader.read_list([&] { group.chunks.push_back(reader.skip_struct()); });
      if (field == 3) group.rows = reader.read_size();
    });
  };
  reader.read_struct([&](int field) {
    if (field != 4) return;
    before_row_groups_ = {bytes.begin(), reader.position()};
    reader.read_list(read_row_group);
    after_row_groups_ = {reader.position(), bytes.end()};
  });
  if (before_row_groups_.empty()) throw Damage("its footer has no list of row groups");
}

std::shared_ptr<const Footer> Footer::of(const InputFile& file) {
  const WarmFile* warm = file.warm();
  if (auto kept = warm ? warm->find<Footer>(kWarmFooter) : nullptr) return kept;
  auto footer = std::make_shared<Footer>(file);
  if (warm) warm->offer(kWarmFooter, footer, 2 * footer->bytes_.size());
  return footer;
}

ChunkMetadata Footer::chunk(std::size_t row_group, std::size_t leaf) const {
  const auto& chunks = row_groups_[row_group].chunks;
  if (leaf >= chunks.size()) throw Damage("a row group has fewer columns than the schema");
  ChunkMetadata chunk;
  ThriftReader reader(chunks[leaf]);
  reader.read_struct([&](int field) {
    if (field == 1) chunk.is_in_other_file = !reader.read_binary().empty();
    if (field == 3) read_column_metadata(reader, chunk);
    if (field == 4) chunk.offset_index.offset = read_count(reader).value_or(0);
    if (field == 5) chunk.offset_index.size = read_count(reader).value_or(0);
    if (field == 6) chunk.column_index.offset = read_count(reader).value_or(0);
    if (field == 7) chunk.column_index.size = read_count(reader).value_or(0);
    if (field == 8) chunk.is_encrypted = true;
  });
  return chunk;
}

std::string Footer::without_row_groups() const {
  constexpr char kListOfNoStructs = 0x0C;
  return (std::string(before_row_groups_) += kListOfNoStructs) += after_row_groups_;
}

std::optional<PageHeader> parse_page_header(std::string_view bytes) {
  PageHeader header;
  ThriftReader reader(bytes);
  try {
    reader.read_struct([&](int field) {
      switch (field) {
        case 1: header.kind = read_enum<PageKind>(reader); break;
        case 2: header.inflated_size = read_int32_size(reader); break;
        case 3: header.stored_size = read_int32_size(reader); break;
        case 5: read_data_header(reader, header); break;
        case 7: read_dictionary_header(reader, header); break;
        case 8: read_data_v2_header(reader, header); break;
        default: break;
      }
    });
  } catch (const ThriftReader::Truncated&) {
    return std::nullopt;
  }
  header.header_size = reader.position() - bytes.data();
  return header;
}

}  // namespace jaldi
