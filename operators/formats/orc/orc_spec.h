#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

// The numbers that ORC's specification gives to the fields of its messages, and to their choices.

namespace jaldi::orc_spec {

namespace postscript {
enum {
  kFooterLength = 1,
  kCompression,
  kChunkBytes,
  kVersion,
  kMetadataLength,
  kWriterVersion,
  kMagicName = 8000
};
}
namespace footer {
enum {
  kHeaderLength = 1,
  kContentLength,
  kStripes,
  kTypes,
  kNotes,
  kRows,
  kStatistics,
  kIndexStride,
  kWriter
};
enum { kCalendar = 11, kSoftwareVersion };
}  // namespace footer
namespace type {
enum { kKind = 1, kChildren, kFieldNames, kLength, kPrecision, kScale };
}
namespace stripe {
enum { kOffset = 1, kIndexLength, kDataLength, kFooterLength, kRows };
}
namespace stripe_footer {
enum { kStreams = 1, kEncodings, kWriterZone };
}
namespace stream {
enum { kKind = 1, kColumn, kLength };
}
namespace encoding {
enum { kKind = 1, kDictionarySize, kBloomEncoding };
inline constexpr int kUtf8Bloom = 1;
}  // namespace encoding
namespace index_entry {
enum { kPositions = 1, kStatistics };
}
namespace bloom_filter {
enum { kHashCount = 1, kBits = 3 };
}
namespace statistics {
enum {
  kValues = 1,
  kIntegers,
  kDoubles,
  kStrings,
  kBooleans,
  kDecimals,
  kDates,
  kBinaries,
  kTimestamps,
  kHasNull
};
/// Of the message for each kind of value.
enum { kMinimum = 1, kMaximum, kSum };
/// The only field for booleans and for bytes.
enum { kTotal = 1 };
}  // namespace statistics

/// The only field of an index, of a list of Bloom filters, and of the metadata and its part for a stripe.
inline constexpr int kEntries = 1;

enum class Compression : std::uint8_t { kNone, kZlib, kSnappy, kLzo, kLz4, kZstd, kBrotli };
enum class Calendar : std::uint8_t { kUnknown, kHybrid, kProleptic };
/// The ORC project has given jaldi no number. Readers take one that they do not know for a writer without
/// faults.
enum class Writer : std::uint8_t { kJava, kCpp, kJaldi = 106 };
enum class Encoding : std::uint8_t { kDirect, kDictionary, kDirectV2, kDictionaryV2 };

enum class Stream : std::uint8_t {
  kPresent,
  kData,
  kLength,
  kDictionaryData,
  kSecondary = 5,
  kRowIndex,
  kBloomFilter = 8,
};
inline constexpr std::size_t kStreamKinds = 9;

enum class Kind : std::uint8_t {
  kBoolean,
  kByte,
  kShort,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kString,
  kBinary,
  kTimestamp,
  kList,
  kMap,
  kStruct,
  kUnion,
  kDecimal,
  kDate,
  kVarchar,
  kChar,
  kInstant,
  kUnknown,
};

inline constexpr std::string_view kMagic = "ORC";
/// A chunk's header has 23 bits for its size.
inline constexpr std::size_t kMostChunkBytes = (1 << 23) - 1;
inline constexpr std::size_t kChunkHeaderBytes = 3;
/// 2015-01-01, from which timestamps count their seconds.
inline constexpr std::int64_t kEpochSeconds = 1'420'070'400;

/// Whether a time is stored with the next second, since Java divides its milliseconds towards 1970.
constexpr bool is_rounded_up(std::int64_t seconds, std::int64_t nanos) {
  return seconds < 0 && nanos >= 1'000'000;
}

}  // namespace jaldi::orc_spec
