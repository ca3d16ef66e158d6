#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "operators/formats/parquet/hybrid_decoder.h"
#include "operators/formats/parquet/metadata.h"
#include "operators/formats/parquet/page_marks.h"

namespace jaldi {

/// One leaf of one row group.
struct ChunkSource {
  const InputFile& file;
  ChunkMetadata metadata;
  std::uint64_t rows;
  /// Shared by the readers of a row group that may be read in parts; else null.
  PageMarks* marks = nullptr;
};

/// The highest levels that a leaf's slots can have.
struct LevelLimits {
  std::uint8_t repetition = 0;
  std::uint8_t definition = 0;
};

/// An inflated page. It has a slot for each value, NULL and empty list: for each row, if it does not repeat.
struct ParquetPage {
  PageHeader header;
  /// Where the bytes after the header are in the file.
  std::uint64_t offset = 0;
  /// In the chunk.
  std::uint64_t first_slot = 0;
  /// Each is empty if all its levels are 0.
  HybridDecoder repetition_levels;
  HybridDecoder definition_levels;
  Buffer values;

  [[nodiscard]] std::uint64_t end_slot() const { return first_slot + header.values; }
  [[nodiscard]] PageMark mark(std::uint64_t rows_before) const {
    return {offset - header.header_size, first_slot, rows_before};
  }
};

/// Goes forward through a column chunk. Of a page that nobody asks for, it reads only the header.
/// Throws Damage, or kUnsupported.
class PageReader {
 public:
  PageReader(const ChunkSource& chunk, LevelLimits limits);

  [[nodiscard]] std::uint64_t slots() const { return slots_; }
  /// The data page that holds `slot`, which comes after all pages returned so far.
  ParquetPage page_of(std::uint64_t slot);
  /// Call it before page_of(), if at all.
  void jump_to(const PageMark& mark);
  /// Call it after page_of().
  ParquetPage dictionary_page();

 private:
  PageHeader read_header();
  ParquetPage next_data_page();
  void read(std::uint64_t offset, std::size_t bytes, std::uint8_t* out) const;
  void read_ahead(std::vector<ParquetPage>& pages);
  void inflate(std::span<ParquetPage> pages);
  [[nodiscard]] Buffer allocate_body(const PageHeader& header) const;
  void split_body(ParquetPage& page, Buffer body) const;

  const InputFile& file_;
  const WarmFile* warm_;
  std::uint64_t slots_;
  LevelLimits limits_;
  /// Null for a repeated leaf, whose reader alone knows a page's rows.
  PageMarks* marks_;
  PageCodec codec_;
  std::unique_ptr<Decompressor> decompressor_;

  std::uint64_t next_offset_;
  std::uint64_t end_offset_;
  std::uint64_t next_slot_ = 0;
  /// The last header that was read, and some bytes after it.
  std::string peeked_;
  std::uint64_t peeked_offset_ = 0;
  std::optional<ParquetPage> dictionary_;
  std::deque<ParquetPage> inflated_;
};

}  // namespace jaldi
