#pragma once

#include "planner/sql/ast_definition.h"

// The statements that change a table that exists, other than by a query.

namespace jaldi::ast {

namespace alter {

struct SetProperties {
  Properties properties;
};

struct UnsetProperties {
  std::vector<Text> keys;
  bool of_serde = false;
  bool if_exists = false;
};

struct SetLocation {
  Text location;
};

struct SetOwner {
  std::string name;
};

struct AddColumns {
  std::vector<ColumnDefinition> columns;
  bool replace = false;
};

struct ChangeColumn {
  Identifier name;
  ColumnDefinition column;
  std::vector<ConstraintDefinition> constraints;
  bool first = false;
  std::optional<Identifier> after;
};

struct DropColumn {
  Identifier name;
  bool if_exists = false;
};

struct ChangePartitionColumn {
  ColumnDefinition column;
};

struct DropBuckets {
  bool only_order = false;
};

struct DropConstraint {
  Identifier name;
};

struct Touch {};

}  // namespace alter

/// Changes a definition, and no file.
struct AlterTable {
  /// Buckets without columns change only their number.
  using Action = std::variant<alter::Touch, alter::SetProperties, alter::UnsetProperties, StorageClauses,
                              alter::SetLocation, alter::SetOwner, alter::AddColumns, alter::ChangeColumn,
                              alter::DropColumn, alter::ChangePartitionColumn, Buckets, alter::DropBuckets,
                              SkewedBy, ConstraintDefinition, alter::DropConstraint>;

  TableName table;
  bool is_view = false;
  PartitionSpec partition;
  Action action;
  bool cascade = false;
  /// Of the action.
  Span span;
};

struct RenameTable {
  TableName table;
  bool is_view = false;
  TableName to;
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

struct DropPartitions {
  TableName table;
  bool if_exists = false;
  std::vector<PartitionSpec> partitions;
};

struct RenamePartition {
  TableName table;
  PartitionSpec partition;
  PartitionSpec to;
};

struct ExchangePartitions {
  TableName table;
  PartitionSpec partition;
  TableName source;
};

struct RepairTable {
  TableName table;
  PartitionSpec partition;
  /// Otherwise it only reports.
  bool repairs = false;
  bool adds = true;
  bool drops = false;
};

struct Truncate {
  TableName table;
  PartitionSpec partition;
  bool force = false;
};

struct Concatenate {
  TableName table;
  PartitionSpec partition;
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

struct Analyze {
  TableName table;
  PartitionSpec partition;
  bool no_scan = false;
  bool for_columns = false;
  /// None for all.
  std::vector<Identifier> columns;
};

struct UpdateStatistics {
  TableName table;
  PartitionSpec partition;
  std::optional<Identifier> column;
  Properties figures;
};

}  // namespace jaldi::ast
