#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "operators/formats/parquet/value_layout.h"

namespace jaldi {

/// How a column, or a field or element at any depth in one, is stored. Each of a leaf's slots has a
/// repetition and a definition level, which say what begins there and how much of it is not NULL.
struct StoredField {
  Type type;
  /// One of these begins at each slot whose repetition level is at most `repetition` and whose definition
  /// level is at least `exists`. It is not NULL if that is at least `defined`, and a list has elements if it
  /// is more.
  std::uint8_t repetition = 0;
  std::uint8_t exists = 0;
  std::uint8_t defined = 0;
  /// A struct's fields, or a list's element.
  std::vector<StoredField> children;
  /// Its chunk in a row group, or that of the first leaf under it.
  std::size_t leaf = 0;
  /// Only for a leaf.
  ValueLayout layout;
};

/// A top-level column of a file.
struct FileColumn {
  std::string name;
  std::size_t first_leaf = 0;
  /// It has one of these three: it is flat, or nested, or Hive has no type for it.
  std::optional<ValueLayout> layout;
  std::optional<StoredField> nested;
  std::string refusal;
  bool has_int96 = false;
  /// Whether it has INT64 timestamps that are marked as UTC.
  bool has_instants = false;
  /// Whether ChunkStatistics::bounds can be believed.
  bool has_ordered_bounds = false;

  /// Throws kUnsupported with the refusal.
  [[nodiscard]] const Type& type() const;
};

struct FileDescription {
  std::vector<FileColumn> columns;
  /// Whether Parquet's Java library wrote it, as for Hive and Spark.
  bool is_from_java = false;
  /// What the writer noted in the footer.
  std::map<std::string, std::string> notes;
};

/// Throws Damage.
FileDescription describe_file(const Footer& footer);

}  // namespace jaldi
