#pragma once

#include <map>

#include "planner/catalog/table.h"
#include "planner/sql/ast_query.h"

// The statements that create and drop tables, views and databases, and the clauses that others share.

namespace jaldi::ast {

/// A string literal, or a piece of the statement as it was written.
struct Text {
  std::string value;
  Span span;
};

using Properties = std::map<std::string, std::string>;

struct ColumnDefinition {
  Identifier name;
  /// None where a query supplies it.
  std::optional<Type> type;
  std::optional<std::string> comment;
};

/// Its names are not checked yet, and it may have none of its own.
struct ConstraintDefinition {
  Constraint constraint;
  Span span;
};

struct PartitionSpec {
  struct Column {
    Identifier name;
    /// None for a dynamic partition column.
    std::optional<Expression> value;
    /// Only DROP PARTITION and MSCK have others: "!=", "<", "<=", ">", ">=" and "like".
    std::string comparison = "=";
  };
  std::vector<Column> columns;
  Span span;
};

struct Buckets {
  struct SortColumn {
    Identifier name;
    bool descending = false;
  };
  std::vector<Identifier> columns;
  std::vector<SortColumn> sorted_by;
  std::uint64_t count = 0;
  Span span;
};

struct SkewedBy {
  Skew skew;
  Span span;
};

struct StorageClauses {
  /// What follows STORED AS, or else the two class names.
  std::optional<Identifier> format;
  std::optional<Text> input_format;
  std::optional<Text> output_format;
  std::optional<Text> serde;
  /// Those of ROW FORMAT DELIMITED too, under their SerDe names.
  Properties serde_properties;

  [[nodiscard]] bool names_format() const { return format || input_format || serde; }
};

/// USING 'command', with the clauses around it.
struct Script {
  Text command;
  /// None for key and value.
  std::vector<ColumnDefinition> columns;
  std::optional<StorageClauses> input_format;
  std::optional<StorageClauses> output_format;
};

struct CreateTable {
  struct LikeFile {
    Identifier format;
    Text path;
  };

  TableName name;
  bool external = false;
  bool temporary = false;
  bool if_not_exists = false;
  std::optional<TableName> like_table;
  std::optional<LikeFile> like_file;
  std::vector<ColumnDefinition> columns;
  std::vector<ColumnDefinition> partition_columns;
  std::vector<ConstraintDefinition> constraints;
  std::optional<Buckets> buckets;
  SkewedBy skewed_by;
  StorageClauses storage;
  std::optional<Text> location;
  /// The table's comment is "comment".
  Properties properties;
  /// For CREATE TABLE AS.
  QueryPointer query;
};

struct CreateView {
  TableName name;
  bool or_replace = false;
  bool if_not_exists = false;
  /// For ALTER VIEW AS.
  bool must_exist = false;
  std::vector<ColumnDefinition> columns;
  std::vector<Identifier> partition_columns;
  Properties properties;
  QueryPointer query;
  std::string query_text;
};

struct DropTable {
  TableName name;
  bool is_view = false;
  bool if_exists = false;
};

/// What CREATE DATABASE and ALTER DATABASE can set.
struct DatabaseClauses {
  std::optional<std::string> comment;
  std::optional<Text> location;
  std::optional<Text> managed_location;
  std::optional<std::string> owner;
  Properties properties;
};

struct CreateDatabase {
  Identifier name;
  bool if_not_exists = false;
  DatabaseClauses clauses;
};

struct AlterDatabase {
  Identifier name;
  DatabaseClauses clauses;
};

struct DropDatabase {
  Identifier name;
  bool if_exists = false;
  bool cascade = false;
};

}  // namespace jaldi::ast
