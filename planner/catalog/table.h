#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runtime/types/value.h"

namespace jaldi {

struct Bucketing {
  struct SortColumn {
    std::string name;
    bool descending = false;

    bool operator==(const SortColumn&) const = default;
  };

  std::vector<std::string> columns;
  std::uint32_t buckets = 0;
  /// Of Hive's bucket hash: 1 or 2.
  std::uint32_t version = 2;
  std::vector<SortColumn> sorted_by;

  bool operator==(const Bucketing&) const = default;
};

/// SKEWED BY: the keys that are said to be frequent.
struct Skew {
  std::vector<std::string> columns;
  /// Each has one text for each column, which a CAST turns into its type.
  std::vector<std::vector<std::string>> keys;
};

struct Constraint {
  enum class Kind { kPrimaryKey, kForeignKey, kUnique, kNotNull, kDefault, kCheck };

  Kind kind = Kind::kNotNull;
  std::string name;
  /// None for a CHECK of the whole table.
  std::vector<std::string> columns;
  /// As SQL, for DEFAULT and CHECK.
  std::string expression;
  /// What a foreign key refers to.
  std::string parent_database;
  std::string parent_table;
  std::vector<std::string> parent_columns;
  /// Inserts honour it. Keys never are.
  bool enabled = false;
  bool relied_on = false;
};

/// A table, a view, or files that are queried by path. Names are in lower case.
struct Table {
  std::string database;
  std::string name;
  Schema columns;
  Schema partition_columns;
  std::optional<Bucketing> bucketing;
  /// As find_format knows it, or the class that a plug-in stands in for.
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

  /// Which of the properties are the SerDe's.
  std::set<std::string> serde_keys;
  Skew skew;
  std::vector<Constraint> constraints;
  /// It has no partitions, and its bucketing was altered while it held files, so a scan cannot rely on that.
  bool files_predate_bucketing = false;
  /// Only the session that made it sees it, in place of any other of its name.
  bool temporary = false;
  /// For a view: the columns that each table of its query had then, by full name. It sees no others.
  std::map<std::string, std::vector<std::string>> visible_columns;
  std::string owner;
  /// Seconds since 1970.
  std::int64_t created = 0;
  std::int64_t altered = 0;

  [[nodiscard]] std::string full_name() const { return database.empty() ? name : database + "." + name; }
  /// The stored ones, and then those of the partitions.
  [[nodiscard]] Schema all_columns() const {
    Schema all = columns;
    all.insert(all.end(), partition_columns.begin(), partition_columns.end());
    return all;
  }
};

struct Partition {
  /// One for each partition column, of its type.
  std::vector<Value> values;
  std::string location;
  /// The table with the columns, format, SerDe properties and bucketing that this partition was made or last
  /// altered with; null if those are the table's. Partitions of one listing that are alike share it.
  std::shared_ptr<const Table> layout;
};

}  // namespace jaldi
