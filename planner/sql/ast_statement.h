#pragma once

#include "planner/sql/ast_alteration.h"
#include "planner/sql/ast_show.h"

namespace jaldi::ast {

struct Use {
  Identifier database;
};

struct Directory {
  bool local = false;
  Text path;
  StorageClauses storage;
};

struct Insert {
  std::vector<CommonTable> with;
  TableName table;
  /// In place of a table.
  std::optional<Directory> directory;
  bool overwrite = false;
  PartitionSpec partition;
  /// Leaves the partition alone if it exists.
  bool if_not_exists = false;
  std::vector<Identifier> columns;
  QueryPointer query;
  /// The other branches of a multi-insert, for which `with` holds too.
  std::vector<Insert> further;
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
  std::variant<QueryPointer, Insert, Explain, CreateTable, CreateView, DropTable, AlterTable, RenameTable,
               Truncate, LoadData, CreateDatabase, AlterDatabase, DropDatabase, Use, AddPartitions,
               DropPartitions, RenamePartition, ExchangePartitions, RepairTable, Analyze, UpdateStatistics,
               Concatenate, ShowDatabases, ShowTables, ShowPartitions, ShowColumns, ShowProperties,
               ShowCreateTable, ShowCreateDatabase, Describe, DescribeDatabase, ShowFunctions,
               DescribeFunction>
      node;
};

}  // namespace jaldi::ast
