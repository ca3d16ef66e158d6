#pragma once

#include "planner/sql/ast_definition.h"

// The statements that report what the metastore holds.

namespace jaldi::ast {

struct ShowDatabases {
  std::optional<Text> pattern;
};

struct ShowTables {
  enum class Detail { kName, kType, kStatus };
  Detail detail = Detail::kName;
  std::optional<Identifier> database;
  std::optional<Text> pattern;
  /// Such as "VIRTUAL_VIEW"; empty for all.
  std::string type;
  PartitionSpec partition;
};

struct ShowPartitions {
  struct Key {
    Text expression;
    bool descending = false;
    std::optional<bool> nulls_first;
  };
  TableName table;
  PartitionSpec partition;
  std::optional<Text> where;
  std::vector<Key> order_by;
  std::optional<std::uint64_t> limit;
};

struct ShowColumns {
  TableName table;
  bool sorted = false;
  std::optional<Text> pattern;
};

struct ShowProperties {
  TableName table;
  std::optional<Text> key;
};

struct ShowCreateTable {
  TableName table;
};

struct ShowCreateDatabase {
  Identifier name;
};

struct Describe {
  enum class Style { kPlain, kExtended, kFormatted };
  Style style = Style::kPlain;
  TableName table;
  /// In place of the table.
  std::optional<FilesByPath> files;
  PartitionSpec partition;
  /// A column, and then its fields.
  std::vector<Identifier> column;
};

struct DescribeDatabase {
  Identifier name;
  bool extended = false;
};

}  // namespace jaldi::ast
