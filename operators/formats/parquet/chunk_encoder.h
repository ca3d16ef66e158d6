#pragma once

#include <optional>

#include "operators/formats/parquet/bloom_filter.h"
#include "operators/formats/parquet/page_compressor.h"
#include "operators/formats/parquet/parquet_shredding.h"
#include "operators/formats/parquet/value_encoder.h"

namespace jaldi {

/// What the columns of one file share.
struct PageSettings {
  explicit PageSettings(const FormatProperties& properties);

  std::size_t page_bytes;
  std::size_t page_rows;
  /// 0 for no dictionaries.
  std::size_t dictionary_bytes;
  PageCompressor compressor;
};

struct EncodedPage {
  /// With its header.
  Buffer bytes;
  std::size_t inflated_size = 0;
  PageEncoding encoding = PageEncoding::kPlain;
  std::uint64_t first_row = 0;
  /// NULLs included.
  std::uint64_t values = 0;
  std::uint64_t nulls = 0;
  ValueBounds bounds;
};

struct EncodedChunk {
  std::optional<EncodedPage> dictionary;
  std::vector<EncodedPage> pages;
  /// Empty if there is none.
  ByteBuffer bloom_filter;
};

/// Turns one leaf of one row group into compressed pages, each of which begins with a row.
class ChunkEncoder {
 public:
  /// `leaf` and `settings` outlive it.
  ChunkEncoder(const WrittenLeaf& leaf, PageSettings& settings, std::optional<BloomSizing> bloom);

  void add(const ShreddedLeaf& leaf, std::size_t rows);
  EncodedChunk finish();

  /// The size of the finished pages.
  [[nodiscard]] std::size_t encoded_bytes() const { return encoded_bytes_ + values_->dictionary().size(); }
  [[nodiscard]] std::size_t allocated_bytes() const;

 private:
  void finish_page();
  void compress(std::string_view body, PageKind kind, EncodedPage& page);
  void note_hashes(std::string_view plain);

  const WrittenLeaf& leaf_;
  PageSettings& settings_;
  std::optional<BloomSizing> bloom_;
  std::vector<std::uint64_t> hashes_;
  std::unique_ptr<ValueEncoder> values_;
  EncodedChunk chunk_;
  std::size_t encoded_bytes_ = 0;
  std::uint64_t rows_ = 0;

  EncodedPage page_;
  /// Empty while the page has no NULL.
  std::vector<std::int16_t> definitions_;
  std::vector<std::int16_t> repetitions_;
};

}  // namespace jaldi
