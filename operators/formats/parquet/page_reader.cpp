#include "operators/formats/parquet/page_reader.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "operators/formats/parquet/damage.h"

namespace jaldi {
namespace {

constexpr std::size_t kUsualHeaderSize = 512;
/// Snappy is fastest on four streams at once, and finds them inside one page only if that is large.
constexpr std::size_t kMostPagesAtOnce = 4;
constexpr std::size_t kEnoughBytesAtOnce = 384 * 1024;

std::optional<Codec> codec_of(PageCodec codec) {
  switch (codec) {
    case PageCodec::kSnappy: return Codec::kSnappy;
    case PageCodec::kGzip: return Codec::kGzip;
    case PageCodec::kHadoopLz4: return Codec::kHadoopLz4;
    case PageCodec::kZstd: return Codec::kZstd;
    case PageCodec::kLz4: return Codec::kLz4;
    default: return std::nullopt;
  }
}

std::size_t level_size(const PageHeader& header) { return header.repetition_size + header.definition_size; }

/// The size of the levels of a version 1 page without NULLs: their length, then one run.
std::size_t single_run_size(std::uint32_t values) {
  return sizeof(std::uint32_t) + (std::bit_width(2ULL * values) + 6) / 7 + 1;
}

}  // namespace

bool PageReader::can_inflate(PageCodec codec) { return codec == PageCodec::kNone || codec_of(codec); }

PageReader::PageReader(const InputFile& file, const ChunkMetadata& chunk, std::uint64_t rows,
                       bool is_optional)
    : file_(file),
      rows_(rows),
      is_optional_(is_optional),
      codec_(chunk.codec),
      next_offset_(chunk.offset),
      end_offset_(chunk.offset + chunk.size) {
  if (end_offset_ > file.size()) throw Damage("its pages lie past the end of the file");
  if (const auto codec = codec_of(codec_)) decompressor_ = make_decompressor(*codec);
}

ParquetPage PageReader::page_of(std::uint64_t row) {
  while (!inflated_.empty() && inflated_.front().end_row() <= row) inflated_.pop_front();
  if (inflated_.empty()) {
    std::vector<ParquetPage> pages{next_data_page()};
    // A reader that needs two pages in a row is likely to need the next ones too.
    const bool is_steady = pages[0].first_row > 0 && pages[0].end_row() > row;
    while (pages[0].end_row() <= row) pages[0] = next_data_page();
    if (is_steady) read_ahead(pages);
    inflate(pages);
    inflated_.assign(std::move_iterator(pages.begin()), std::move_iterator(pages.end()));
  }
  ParquetPage page = std::move(inflated_.front());
  inflated_.pop_front();
  return page;
}

ParquetPage PageReader::dictionary_page() {
  if (!dictionary_) throw Damage("its dictionary is missing");
  ParquetPage page = *dictionary_;
  inflate({&page, 1});
  return page;
}

PageHeader PageReader::read_header() {
  const std::uint64_t left = end_offset_ - next_offset_;
  peeked_offset_ = next_offset_;
  for (std::uint64_t size = kUsualHeaderSize;; size *= 16) {
    peeked_.resize(std::min(size, left));
    file_.read_at(peeked_offset_, peeked_.size(), peeked_.data());
    const auto header = parse_page_header(peeked_);
    if (header && header->header_size + header->stored_size <= left) return *header;
    if (header || size >= left) throw Damage("its pages end before its rows do");
  }
}

ParquetPage PageReader::next_data_page() {
  while (true) {
    ParquetPage page{.header = read_header(), .first_row = next_row_};
    page.offset = next_offset_ + page.header.header_size;
    next_offset_ = page.offset + page.header.stored_size;
    if (page.header.kind == PageKind::kDictionary) {
      if (dictionary_) throw Damage("it has two dictionaries");
      dictionary_ = page;
    } else if (page.header.kind == PageKind::kData || page.header.kind == PageKind::kDataV2) {
      next_row_ = page.end_row();
      if (next_row_ > rows_) throw Damage("it has more values than its row group has rows");
      if (page.header.values > 0) return page;
    }
  }
}

void PageReader::read(std::uint64_t offset, std::size_t bytes, std::uint8_t* out) const {
  if (offset >= peeked_offset_ && offset + bytes <= peeked_offset_ + peeked_.size()) {
    std::memcpy(out, peeked_.data() + (offset - peeked_offset_), bytes);
  } else {
    file_.read_at(offset, bytes, out);
  }
}

void PageReader::read_ahead(std::vector<ParquetPage>& pages) {
  std::size_t bytes = pages[0].header.inflated_size;
  const bool is_mostly_literals = pages[0].header.stored_size > bytes - bytes / 16;
  if (codec_ != PageCodec::kSnappy || is_mostly_literals) return;
  while (pages.size() < kMostPagesAtOnce && bytes < kEnoughBytesAtOnce && next_row_ < rows_) {
    pages.push_back(next_data_page());
    bytes += pages.back().header.inflated_size;
  }
}

void PageReader::inflate(std::span<ParquetPage> pages) {
  std::vector<Buffer> bodies;
  std::vector<Buffer> inputs;
  std::vector<CompressedBlock> blocks;
  for (const ParquetPage& page : pages) {
    const PageHeader& header = page.header;
    const std::size_t levels = level_size(header);
    if (levels > std::min(header.stored_size, header.inflated_size))
      throw Damage("a page's levels overrun it");
    auto* body = bodies.emplace_back(allocate_body(header)).data<std::uint8_t>();
    if (!decompressor_ || !header.is_compressed) {
      if (header.stored_size != header.inflated_size) throw Damage("an uncompressed page has two sizes");
      read(page.offset, header.stored_size, body);
      continue;
    }
    auto* input = inputs.emplace_back(Buffer::allocate(header.stored_size)).data<std::uint8_t>();
    read(page.offset, header.stored_size, input);
    std::memcpy(body, input, levels);
    if (header.inflated_size == levels) continue;
    blocks.push_back(
        {{input + levels, input + header.stored_size}, {body + levels, body + header.inflated_size}});
  }
  if (!blocks.empty() && !decompressor_->inflate(blocks)) throw Damage("a page cannot be decompressed");
  for (std::size_t i = 0; i < pages.size(); ++i) split_body(pages[i], bodies[i]);
}

/// Placed so that the values are aligned, and can be used where they lie, at least if there are no NULLs.
Buffer PageReader::allocate_body(const PageHeader& header) const {
  const bool has_inline_levels = is_optional_ && header.kind == PageKind::kData;
  const std::size_t shift = -(has_inline_levels ? single_run_size(header.values) : level_size(header)) % 64;
  return Buffer::allocate(shift + header.inflated_size).slice(shift, header.inflated_size);
}

void PageReader::split_body(ParquetPage& page, const Buffer& body) const {
  std::size_t begin = page.header.repetition_size;
  std::size_t size = page.header.definition_size;
  if (is_optional_ && page.header.kind == PageKind::kData) {
    if (page.header.level_encoding != PageEncoding::kRle)
      throw Damage("a page's levels have an unlisted encoding");
    std::uint32_t length = 0;
    std::memcpy(&length, body.data(), sizeof length);
    begin = sizeof length;
    size = length;
    if (begin + size > body.size()) throw Damage("a page's levels overrun it");
  }
  page.definition_levels = body.slice(begin, size);
  page.values = body.slice(begin + size, body.size() - begin - size);
}

}  // namespace jaldi
