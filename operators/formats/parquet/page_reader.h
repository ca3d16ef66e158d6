#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "operators/formats/codecs/decompressor.h"
#include "operators/formats/parquet/metadata.h"

namespace jaldi {

/// An inflated page of a column that does not repeat.
struct ParquetPage {
  PageHeader header;
  /// Where the bytes after the header are in the file.
  std::uint64_t offset = 0;
  /// In the row group.
  std::uint64_t first_row = 0;
  /// Empty for a required column.
  Buffer definition_levels;
  Buffer values;

  [[nodiscard]] std::uint64_t end_row() const { return first_row + header.values; }
};

/// Goes forward through a column chunk. Of a page that nobody asks for, it reads only the header.
/// Throws Damage.
class PageReader {
 public:
  static bool can_inflate(PageCodec codec);

  PageReader(const InputFile& file, const ChunkMetadata& chunk, std::uint64_t rows, bool is_optional);

  /// The data page that holds `row`, which comes after all pages returned so far.
  ParquetPage page_of(std::uint64_t row);
  /// Call it after page_of().
  ParquetPage dictionary_page();

 private:
  PageHeader read_header();
  ParquetPage next_data_page();
  void read(std::uint64_t offset, std::size_t bytes, std::uint8_t* out) const;
  void read_ahead(std::vector<ParquetPage>& pages);
  void inflate(std::span<ParquetPage> pages);
  [[nodiscard]] Buffer allocate_body(const PageHeader& header) const;
  void split_body(ParquetPage& page, const Buffer& body) const;

  const InputFile& file_;
  std::uint64_t rows_;
  bool is_optional_;
  PageCodec codec_;
  std::unique_ptr<Decompressor> decompressor_;

  std::uint64_t next_offset_;
  std::uint64_t end_offset_;
  std::uint64_t next_row_ = 0;
  /// The last header that was read, and some bytes after it.
  std::string peeked_;
  std::uint64_t peeked_offset_ = 0;
  std::optional<ParquetPage> dictionary_;
  std::deque<ParquetPage> inflated_;
};

}  // namespace jaldi
