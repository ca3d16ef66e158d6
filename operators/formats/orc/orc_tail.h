#pragma once

#include <optional>
#include <vector>

#include "operators/formats/conform.h"
#include "operators/formats/format.h"
#include "operators/formats/orc/orc_chunks.h"
#include "operators/formats/orc/orc_types.h"

namespace jaldi {

struct OrcStripeInfo {
  /// The streams of its index, and then of its data. Its footer follows them.
  ByteExtent streams;
  std::uint64_t footer_size = 0;
  std::uint64_t rows = 0;
  /// How many entries each column's index has, if it has one.
  std::uint64_t index_entries = 0;
};

/// What wrote a file, which says what faults it may have.
struct OrcWriterInfo {
  std::uint64_t id = 0;
  std::uint64_t version = 0;
  std::string_view software;

  [[nodiscard]] bool is(orc_spec::Writer writer) const { return id == static_cast<std::uint64_t>(writer); }
};

/// An open ORC file, and what its last bytes say of it. Thread-safe.
class OrcTail {
 public:
  /// Throws kData if the file is not ORC or is cut short, and kUnsupported if it belongs to an ACID table.
  OrcTail(std::unique_ptr<InputFile> file, const FormatProperties& properties);

  /// A file may hold bare values instead of rows. They read as one column, _col0.
  [[nodiscard]] bool holds_rows() const { return types[0].kind == orc_spec::Kind::kStruct; }
  [[nodiscard]] std::vector<std::string_view> column_names() const;
  [[nodiscard]] OrcColumnId column_id(std::size_t column) const {
    return holds_rows() ? types[0].children[column] : 0;
  }

  /// For each declared column, the file's column that Hive would read, if any.
  [[nodiscard]] std::vector<std::optional<OrcColumnId>> match_columns(const Schema& declared) const;

  /// A whole stream of metadata.
  [[nodiscard]] Buffer inflate(ByteExtent extent) const;
  /// The message that holds a column's statistics in a stripe, or no bytes.
  [[nodiscard]] std::string_view stripe_statistics(std::size_t stripe, OrcColumnId column) const;

  /// How messages about the file begin.
  std::string error_context;
  OrcSource source;
  /// None for a file of no bytes, which is how Hive has written empty buckets.
  std::vector<OrcType> types;
  std::vector<OrcStripeInfo> stripes;
  std::uint64_t index_stride = 0;
  OrcWriterInfo writer;
  /// A draft of ORC 2 stores short decimals as integers.
  bool has_integer_decimals = false;
  /// Whether old dates are Julian, as Hive assumes unless the file says otherwise.
  bool hybrid_calendar = true;
  Conformance conformance{.follows_orc = true};

 private:
  void read_postscript();
  void read_footer(const FormatProperties& properties);

  Buffer footer_;
  bool matches_by_position_ = true;
  bool is_case_sensitive_ = true;

  mutable std::mutex inflater_mutex_;
  mutable std::optional<OrcInflater> inflater_;

  ByteExtent statistics_extent_;
  mutable std::mutex statistics_mutex_;
  mutable Buffer statistics_;
  mutable std::vector<std::string_view> statistics_of_stripes_;
  /// Of the stripe that was asked about last.
  mutable std::vector<std::string_view> statistics_of_columns_;
  mutable std::optional<std::size_t> parsed_stripe_;
};

}  // namespace jaldi
