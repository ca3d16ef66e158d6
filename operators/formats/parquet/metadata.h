#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "operators/formats/codecs/decompressor.h"
#include "runtime/io/file_system.h"
#include "runtime/memory/buffer.h"

// The parts of parquet.thrift that come once for each row group or page, parsed when they are needed.
// Enumerators have the format's numbers. Everything throws Damage.

namespace jaldi {

inline constexpr std::string_view kParquetMagic = "PAR1";
/// INT96 timestamps count Julian days.
inline constexpr std::int32_t kJulianDayOf1970 = 2'440'588;

enum class PhysicalType { kBoolean, kInt32, kInt64, kInt96, kFloat, kDouble, kByteArray, kFixedByteArray };
enum class PageCodec { kNone, kSnappy, kGzip, kLzo, kBrotli, kHadoopLz4, kZstd, kLz4 };
enum class PageKind { kData, kIndex, kDictionary, kDataV2 };
enum class PageEncoding {
  kPlain,
  kPlainDictionary = 2,
  kRle,
  kBitPacked,
  kDeltaBinaryPacked,
  kDeltaLengthByteArray,
  kDeltaByteArray,
  kRleDictionary,
  kByteStreamSplit
};

/// Nothing for kNone. Throws kUnsupported for LZO, and for numbers that the format does not define yet.
std::optional<Codec> codec_of(PageCodec codec);

constexpr bool is_dictionary(PageEncoding encoding) {
  return encoding == PageEncoding::kPlainDictionary || encoding == PageEncoding::kRleDictionary;
}

/// Some of a file's bytes; none if `size` is 0.
struct FileRange {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

struct ChunkStatistics {
  /// In PLAIN encoding, but strings without their length.
  struct Bounds {
    std::optional<std::string_view> min;
    std::optional<std::string_view> max;
  };
  /// In the order of the column's type.
  Bounds bounds;
  /// From older writers, which compared everything as signed.
  Bounds signed_bounds;
  std::optional<std::uint64_t> null_count;
  std::optional<std::uint64_t> distinct_count;
};

/// One leaf column of one row group. It borrows from the Footer.
struct ChunkMetadata {
  PageCodec codec = PageCodec::kNone;
  /// NULLs included.
  std::uint64_t values = 0;
  /// Where its first page begins, and the size of all pages with their headers.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint64_t inflated_size = 0;
  /// With its header; 0 if there is none or the writer did not say.
  std::uint64_t dictionary_size = 0;
  /// Whether some data page is known not to use the dictionary.
  bool has_plain_pages = false;
  bool is_encrypted = false;
  bool is_in_other_file = false;
  ChunkStatistics statistics;
  /// 0 if there is none.
  std::uint64_t bloom_filter_offset = 0;
  FileRange column_index;
  FileRange offset_index;
};

class Footer {
 public:
  explicit Footer(const InputFile& file);
  /// The same, or the one that was kept warm.
  static std::shared_ptr<const Footer> of(const InputFile& file);

  [[nodiscard]] std::size_t row_groups() const { return row_groups_.size(); }
  [[nodiscard]] std::uint64_t rows(std::size_t row_group) const { return row_groups_[row_group].rows; }
  [[nodiscard]] ChunkMetadata chunk(std::size_t row_group, std::size_t leaf) const;

  /// The serialised footer as if the file had no row groups.
  [[nodiscard]] std::string without_row_groups() const;

 private:
  struct RowGroup {
    std::uint64_t rows = 0;
    std::vector<std::string_view> chunks;
  };

  Buffer bytes_;
  std::string_view before_row_groups_;
  std::string_view after_row_groups_;
  std::vector<RowGroup> row_groups_;
};

struct PageHeader {
  PageKind kind = PageKind::kIndex;
  /// Of the header itself, and of what follows it.
  std::size_t header_size = 0;
  std::size_t stored_size = 0;
  std::size_t inflated_size = 0;
  /// NULLs included.
  std::uint32_t values = 0;
  PageEncoding encoding = PageEncoding::kPlain;
  PageEncoding definition_encoding = PageEncoding::kRle;
  PageEncoding repetition_encoding = PageEncoding::kRle;
  /// In a version 2 page the levels come first, and are never compressed.
  std::size_t repetition_size = 0;
  std::size_t definition_size = 0;
  bool is_compressed = true;
};

/// Nothing if `bytes` end before the header does.
std::optional<PageHeader> parse_page_header(std::string_view bytes);

}  // namespace jaldi
