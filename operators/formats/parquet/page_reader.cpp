#include "operators/formats/parquet/page_reader.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "operators/formats/damage.h"
#include "operators/formats/parquet/warm_parts.h"
#include "runtime/columns/bitmap.h"
#include "runtime/error.h"

namespace jaldi {
namespace {

constexpr std::size_t kUsualHeaderSize = 512;
/// Snappy may be faster on several streams at once, and finds them inside one page only if that is large.
constexpr std::size_t kEnoughBytesAtOnce = 384 * 1024;

std::size_t level_size(const PageHeader& header) { return header.repetition_size + header.definition_size; }

/// The size of the levels of a version 1 page without NULLs: their length, then one run.
std::size_t single_run_size(std::uint32_t values) {
  return sizeof(std::uint32_t) + (std::bit_width(2ULL * values) + 6) / 7 + 1;
}

Buffer take_front(Buffer& body, std::size_t bytes) {
  if (bytes > body.size()) throw Damage("a page's levels overrun it");
  return std::exchange(body, body.slice(bytes, body.size() - bytes)).slice(0, bytes);
}

/// The oldest writers packed levels from the highest bit down.
Buffer repack_old_levels(const Buffer& old, std::uint32_t width, std::size_t count) {
  Buffer packed = Buffer::zeroed(old.size());
  for (std::size_t bit = 0; bit < count * width; ++bit) {
    if (old.data<std::uint8_t>()[bit / 8] >> (7 - bit % 8) & 1)
      set_bit(packed.data<std::uint64_t>(), bit - bit % width + (width - 1 - bit % width));
  }
  return packed;
}

/// Takes one kind of levels from the front of a version 1 page.
HybridDecoder take_levels(Buffer& body, PageEncoding encoding, std::uint8_t highest, std::size_t count) {
  const std::uint32_t width = std::bit_width(highest);
  if (width == 0) return {};
  if (encoding == PageEncoding::kBitPacked) {
    return HybridDecoder::of_bare_bits(
        repack_old_levels(take_front(body, (count * width + 7) / 8), width, count), width);
  }
  if (encoding != PageEncoding::kRle) throw Damage("a page's levels have an unknown encoding");
  std::uint32_t length = 0;
  std::memcpy(&length, take_front(body, sizeof length).data(), sizeof length);
  return {take_front(body, length), width};
}

}  // namespace

PageReader::PageReader(const ChunkSource& chunk, LevelLimits limits)
    : file_(chunk.file),
      warm_(file_.warm()),
      slots_(limits.repetition > 0 ? chunk.metadata.values : chunk.rows),
      limits_(limits),
      marks_(limits.repetition > 0 ? nullptr : chunk.marks),
      codec_(chunk.metadata.codec),
      next_offset_(chunk.metadata.offset),
      end_offset_(next_offset_ + chunk.metadata.size) {
  if (chunk.metadata.is_encrypted)
    throw Error(ErrorCode::kUnsupported, "encrypted columns are not supported");
  if (chunk.metadata.is_in_other_file) throw Error(ErrorCode::kUnsupported, "its pages are in another file");
  if (end_offset_ > file_.size()) throw Damage("its pages lie past the end of the file");
  if (const auto codec = codec_of(codec_)) decompressor_ = make_decompressor(*codec);
}

void PageReader::jump_to(const PageMark& mark) {
  next_data_page();  // The dictionary comes before it.
  next_offset_ = mark.offset;
  next_slot_ = mark.slots_before;
}

ParquetPage PageReader::page_of(std::uint64_t slot) {
  if (const auto mark = marks_ && next_slot_ == 0 ? marks_->before(slot) : std::nullopt) jump_to(*mark);
  while (!inflated_.empty() && inflated_.front().end_slot() <= slot) inflated_.pop_front();
  if (inflated_.empty()) {
    std::vector<ParquetPage> pages{next_data_page()};
    // A reader that needs two pages in a row is likely to need the next ones too.
    const bool is_steady = pages[0].first_slot > 0 && pages[0].end_slot() > slot;
    while (pages[0].end_slot() <= slot) pages[0] = next_data_page();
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
  const auto fits = [&](const PageHeader& header) { return header.header_size + header.stored_size <= left; };
  const std::uint64_t part = warm_page_header(next_offset_);
  if (const auto kept = warm_ ? warm_->find<PageHeader>(part) : nullptr; kept && fits(*kept)) return *kept;
  peeked_offset_ = next_offset_;
  for (std::uint64_t size = kUsualHeaderSize;; size *= 16) {
    peeked_.resize(std::min(size, left));
    file_.read_at(peeked_offset_, peeked_.size(), peeked_.data());
    const auto header = parse_page_header(peeked_);
    if (header && fits(*header)) {
      if (warm_) warm_->offer(part, std::make_shared<PageHeader>(*header), sizeof *header);
      return *header;
    }
    if (header || size >= left) throw Damage("its pages end before its rows do");
  }
}

ParquetPage PageReader::next_data_page() {
  while (true) {
    ParquetPage page{.header = read_header(), .first_slot = next_slot_};
    page.offset = next_offset_ + page.header.header_size;
    next_offset_ = page.offset + page.header.stored_size;
    if (page.header.kind == PageKind::kDictionary) {
      if (dictionary_) throw Damage("it has two dictionaries");
      dictionary_ = page;
    } else if (page.header.kind == PageKind::kData || page.header.kind == PageKind::kDataV2) {
      next_slot_ = page.end_slot();
      if (next_slot_ > slots_) throw Damage("it has more values than its footer says");
      if (page.header.values == 0) continue;
      if (marks_) marks_->add(page.mark(page.first_slot));
      return page;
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
  while (pages.size() < decompressor_->blocks_at_once() && bytes < kEnoughBytesAtOnce &&
         next_slot_ < slots_) {
    pages.push_back(next_data_page());
    bytes += pages.back().header.inflated_size;
  }
}

void PageReader::inflate(std::span<ParquetPage> pages) {
  std::vector<std::pair<ParquetPage*, Buffer>> bodies;
  std::vector<Buffer> inputs;
  std::vector<CompressedBlock> blocks;
  for (ParquetPage& page : pages) {
    if (const auto kept = warm_ ? warm_->find<Buffer>(warm_page_body(page.offset)) : nullptr) {
      split_body(page, *kept);
      continue;
    }
    const PageHeader& header = page.header;
    const std::size_t levels = level_size(header);
    if (levels > std::min(header.stored_size, header.inflated_size))
      throw Damage("a page's levels overrun it");
    auto* body = bodies.emplace_back(&page, allocate_body(header)).second.data<std::uint8_t>();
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
  for (auto& [page, body] : bodies) {
    if (warm_)
      warm_->offer(warm_page_body(page->offset), std::make_shared<Buffer>(body), body.allocated_bytes());
    split_body(*page, std::move(body));
  }
}

/// Placed so that the values are aligned, and can be used where they lie, at least if there are no NULLs.
Buffer PageReader::allocate_body(const PageHeader& header) const {
  const bool has_inline_levels = limits_.definition > 0 && header.kind == PageKind::kData;
  const std::size_t shift = -(has_inline_levels ? single_run_size(header.values) : level_size(header)) % 64;
  return Buffer::allocate(shift + header.inflated_size).slice(shift, header.inflated_size);
}

void PageReader::split_body(ParquetPage& page, Buffer body) const {
  const PageHeader& header = page.header;
  if (header.kind == PageKind::kData) {
    page.repetition_levels = take_levels(body, header.repetition_encoding, limits_.repetition, header.values);
    page.definition_levels = take_levels(body, header.definition_encoding, limits_.definition, header.values);
  } else {
    page.repetition_levels =
        HybridDecoder(take_front(body, header.repetition_size), std::bit_width(limits_.repetition));
    page.definition_levels =
        HybridDecoder(take_front(body, header.definition_size), std::bit_width(limits_.definition));
  }
  page.values = std::move(body);
}

}  // namespace jaldi
