#pragma once

#include <optional>
#include <vector>

#include "operators/formats/conform.h"
#include "operators/formats/format.h"
#include "operators/formats/orc/orc_library.h"

namespace jaldi {

struct OrcStripe {
  std::uint64_t offset = 0;
  std::uint64_t first_row = 0;
  std::uint64_t rows = 0;
};

/// An open ORC file, and what its last bytes say of it.
struct OrcTail {
  /// Throws kData if the file is not ORC or is cut short, and kUnsupported if it belongs to an ACID table.
  OrcTail(std::unique_ptr<InputFile> file, const FormatProperties& properties);

  /// A file may hold bare values instead of rows. They read as one column, _col0.
  [[nodiscard]] bool holds_rows() const { return reader->getType().getKind() == orc::STRUCT; }
  [[nodiscard]] std::vector<std::string> column_names() const;
  [[nodiscard]] const orc::Type& column_type(std::size_t column) const;

  /// The rows that each entry of a stripe's index stands for; none if it has no index.
  [[nodiscard]] std::vector<SplitRows> index_entries(std::size_t stripe) const;

  /// For each declared column, the file's column that Hive would read, if any.
  [[nodiscard]] std::vector<std::optional<std::size_t>> match_columns(const Schema& declared) const;

  /// How messages about the file begin.
  std::string error_context;
  OrcMemory memory;
  /// Null for a file of no bytes, which is how Hive has written empty buckets.
  std::unique_ptr<orc::Reader> reader;
  std::vector<OrcStripe> stripes;
  /// Whether old dates are Julian, as Hive assumes unless the file says otherwise.
  bool hybrid_calendar = true;
  bool matches_by_position = true;
  bool is_case_sensitive = true;
  Conformance conformance{.follows_orc = true};
};

}  // namespace jaldi
