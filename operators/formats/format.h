#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/columns/batch.h"
#include "runtime/io/file_system.h"

// The one interface behind which every file format is read and written.
// Damage is reported as kData, with the file's path and the cause.

namespace jaldi {

/// Hive's SerDe and table properties.
using FormatProperties = std::map<std::string, std::string>;

/// What a file's metadata says of one column. Values have the declared type.
struct ColumnStatistics {
  /// Bounds of the values that are neither NULL nor NaN, only where the format promises them; else NULL.
  Value min;
  Value max;
  std::optional<std::uint64_t> null_count;
  /// A guess, for planning only.
  std::optional<std::uint64_t> distinct_estimate;
};

/// A range of a split's rows.
struct SplitRows {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

/// Rows for which a column has statistics of their own: a page or an index entry.
struct Zone {
  SplitRows rows;
  ColumnStatistics statistics;
};

/// Reads one split, a window of rows at a time. One driver owns it.
/// Columns are positions in the declared schema, and come back with the declared types.
class SplitReader {
 public:
  virtual ~SplitReader() = default;
  /// Moves on to the next window and returns its number of rows: at most `max_rows`, and 0 at the end.
  virtual std::size_t next_window(std::size_t max_rows) = 0;
  /// Some of the window's rows: `rows` ascends and is not empty, and is all of them if it is as long as the
  /// window. A column is read at most once in a window; one that is not read should cost next to nothing.
  /// Consecutive dictionary columns should share their base, so that work on it can be kept.
  virtual Column read(std::size_t column, RowIds rows) = 0;
  /// Passes over that many rows after the window, which the split has.
  virtual void skip(std::uint64_t rows) {
    while (rows > 0) rows -= next_window(rows);
  }
  /// Where in the file one of the window's rows begins, or else the block that holds it.
  [[nodiscard]] virtual std::uint64_t offset_of(RowId /*row*/) const { return 0; }
};

/// An open file, cut into splits that can be read independently: row groups, stripes or byte ranges.
/// Thread-safe, and it outlives its readers.
class FormatFile {
 public:
  virtual ~FormatFile() = default;
  [[nodiscard]] virtual std::size_t split_count() const = 0;
  /// Exact where the metadata holds it; else an estimate, for planning only.
  [[nodiscard]] virtual std::uint64_t estimated_rows(std::size_t split) const = 0;
  [[nodiscard]] virtual ColumnStatistics statistics(std::size_t /*split*/, std::size_t /*column*/) const {
    return {};
  }
  /// Ascending. It may read from the file.
  [[nodiscard]] virtual std::vector<Zone> zones(std::size_t /*split*/, std::size_t /*column*/) const {
    return {};
  }
  /// Where Bloom filters show that the column holds none of `values`, which are not NULL. Ascending.
  [[nodiscard]] virtual std::vector<SplitRows> rows_without(std::size_t /*split*/, std::size_t /*column*/,
                                                            std::span<const Value> /*values*/) const {
    return {};
  }
  /// `columns` are those that may be read.
  [[nodiscard]] virtual std::unique_ptr<SplitReader> read_split(
      std::size_t split, std::span<const std::size_t> columns) const = 0;
};

/// Writes one file. Not thread-safe.
class FormatWriter {
 public:
  virtual ~FormatWriter() = default;
  virtual void write(const Batch& batch) = 0;
  /// The memory that it holds for rows not yet in the file.
  [[nodiscard]] virtual std::size_t buffered_bytes() const = 0;
  /// Moves those rows to the file, at the price of a smaller row group or stripe.
  virtual void flush() = 0;
  virtual void close() = 0;
};

class Format {
 public:
  virtual ~Format() = default;
  /// Matches the file's columns to `declared` as Hive does; those that it lacks read as NULL.
  [[nodiscard]] virtual std::unique_ptr<FormatFile> open(std::unique_ptr<InputFile> file,
                                                         const Schema& declared,
                                                         const FormatProperties& properties) const = 0;
  /// The file's own columns. Throws kInvalid for a format that does not record them.
  [[nodiscard]] virtual Schema infer_schema(std::unique_ptr<InputFile> file) const;
  /// The columns of a table made of `data`, which is not empty: by default those of its first file with any
  /// bytes. A format that has to guess adds to `properties` what its readers must know of the guess.
  [[nodiscard]] virtual Schema infer_table(FileSystem& files, std::span<const FileStatus> data,
                                           FormatProperties& properties) const;
  [[nodiscard]] virtual std::unique_ptr<FormatWriter> create(std::unique_ptr<OutputFile> file,
                                                             const Schema& schema,
                                                             const FormatProperties& properties) const = 0;
  /// How the name of a file that create() writes must end, such as ".gz". It follows any "_copy_1".
  [[nodiscard]] virtual std::string file_suffix(const FormatProperties& /*properties*/) const { return {}; }
};

bool is_builtin_format(std::string_view name);
/// Such as "parquet", "orc" or "text". Throws kUnsupported, listing the formats, for an unknown name.
const Format& find_format(std::string_view name);

const Format& parquet_format();
const Format& orc_format();
const Format& text_format();

}  // namespace jaldi
