#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/types/value.h"

namespace jaldi {

struct Bucketing {
  struct SortColumn {
    std::string name;
    bool descending = false;
  };

  std::vector<std::string> columns;
  std::uint32_t buckets = 0;
  /// Of Hive's bucket hash: 1 or 2.
  std::uint32_t version = 2;
  std::vector<SortColumn> sorted_by;
};

/// A table, a view, or files that are queried by path. Names are in lower case.
struct Table {
  std::string database;
  std::string name;
  Schema columns;
  Schema partition_columns;
  std::optional<Bucketing> bucketing;
  /// As find_format knows it.
  std::string format;
  /// SerDe and table properties together.
  std::map<std::string, std::string> properties;
  /// An absolute path.
  std::string location;
  /// Dropping it keeps its files.
  bool external = false;
  /// The query, if this is a view.
  std::optional<std::string> view_text;
  /// The database in which a view's unqualified table names are looked up.
  std::string view_database;
  /// By column name.
  std::map<std::string, std::string> comments;

  [[nodiscard]] std::string full_name() const { return database.empty() ? name : database + "." + name; }
};

struct Partition {
  /// One for each partition column, of its type.
  std::vector<Value> values;
  std::string location;
};

}  // namespace jaldi
