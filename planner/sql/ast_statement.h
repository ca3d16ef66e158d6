#pragma once

#include "planner/sql/ast_alteration.h"
#include "planner/sql/ast_show.h"

namespace jaldi::ast {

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
