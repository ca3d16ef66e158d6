#pragma once

#include <map>

#include "planner/sql/ast_query.h"

namespace jaldi::ast {

/// A string literal.
struct Text {
  std::string value;
  Span span;
};

using Properties = std::map<std::string, std::string>;

struct ColumnDefinition {
  Identifier name;
  /// None where a query supplies it.
  std::optional<Type> type;
  std::string comment;
};

struct PartitionSpec {
  struct Column {
    Identifier name;
    /// None for a dynamic partition column.
    std::optional<Expression> value;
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

struct StorageClauses {
  /// What follows STORED AS, or else the two class names.
  std::optional<Identifier> format;
  std::optional<Text> input_format;
  std::optional<Text> output_format;
  std::optional<Text> serde;
  /// Those of ROW FORMAT DELIMITED too, under their SerDe names.
  Properties serde_properties;
};

struct CreateTable {
  TableName name;
  bool external = false;
  bool if_not_exists = false;
  std::vector<ColumnDefinition> columns;
  std::vector<ColumnDefinition> partition_columns;
  std::optional<Buckets> buckets;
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
  std::vector<ColumnDefinition> columns;
  Properties properties;
  QueryPointer query;
  std::string query_text;
};

struct DropTable {
  TableName name;
  bool is_view = false;
  bool if_exists = false;
};

struct CreateDatabase {
  Identifier name;
  bool if_not_exists = false;
  std::string comment;
  std::optional<Text> location;
};

struct DropDatabase {
  Identifier name;
  bool if_exists = false;
  bool cascade = false;
};

struct Use {
  Identifier database;
};

struct Insert {
  std::vector<CommonTable> with;
  TableName table;
  bool overwrite = false;
  PartitionSpec partition;
  std::vector<Identifier> columns;
  QueryPointer query;
};

struct LoadData {
  bool local = false;
  Text path;
  bool overwrite = false;
  TableName table;
  PartitionSpec partition;
  /// The classes that read the files, if they are not in the table's format.
  std::optional<StorageClauses> source_format;
};

struct AddPartitions {
  struct Partition {
    PartitionSpec spec;
    std::optional<Text> location;
  };
  TableName table;
  bool if_not_exists = false;
  std::vector<Partition> partitions;
};

struct RepairTable {
  TableName table;
};

struct ShowDatabases {
  std::optional<Text> pattern;
};

struct ShowTables {
  std::optional<Identifier> database;
  std::optional<Text> pattern;
};

struct ShowPartitions {
  TableName table;
  PartitionSpec partition;
};

struct Describe {
  TableName table;
};

struct ShowFunctions {
  std::optional<Text> pattern;
};

struct DescribeFunction {
  std::string name;
  bool extended = false;
};

struct Statement;

struct Explain {
  enum class Mode { kPlan, kDot, kAnalyze };
  Mode mode = Mode::kPlan;
  std::shared_ptr<const Statement> statement;
};

struct Statement {
  std::variant<QueryPointer, Insert, Explain, CreateTable, CreateView, DropTable, CreateDatabase,
               DropDatabase, Use, LoadData, AddPartitions, RepairTable, ShowDatabases, ShowTables,
               ShowPartitions, Describe, ShowFunctions, DescribeFunction>
      node;
};

}  // namespace jaldi::ast
