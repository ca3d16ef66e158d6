#include <algorithm>
#include <array>

#include "operators/expression/expr_text.h"
#include "operators/expression/value_text.h"
#include "operators/write/partition_path.h"
#include "planner/catalog/partitions.h"
#include "planner/session/ddl/lookup.h"
#include "planner/session/ddl/table_statistics.h"
#include "planner/session/ddl/table_text.h"
#include "planner/session/statements.h"
#include "planner/session/table_definition.h"
#include "planner/session/transaction.h"
#include "planner/sql/parser.h"
#include "runtime/text.h"

// ANALYZE and CONCATENATE, each of which is a query in disguise, and UPDATE STATISTICS.

namespace jaldi {
namespace {

using PartitionValues = std::vector<Value>;

/// A figure's name, and the aggregate that gives it.
using Measures = std::vector<std::pair<std::string, std::string>>;

/// The names that UPDATE STATISTICS takes, and those that DESCRIBE shows.
constexpr auto kColumnFigures =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"lowValue", "min"},
                                                                  {"highValue", "max"},
                                                                  {"numNulls", "num_nulls"},
                                                                  {"numDVs", "distinct_count"},
                                                                  {"avgColLen", "avg_col_len"},
                                                                  {"maxColLen", "max_col_len"},
                                                                  {"numTrues", "num_trues"},
                                                                  {"numFalses", "num_falses"}});

Measures column_measures(const Field& column) {
  const std::string name = in_backticks(column.name);
  const auto of = [&](const std::string& function) { return function + "(" + name + ")"; };
  Measures measures{{"num_nulls", "count(*) - " + of("count")}};
  if (column.type == TypeKind::kBoolean) {
    measures.emplace_back("num_trues", "count(if(" + name + ", 1, NULL))");
    measures.emplace_back("num_falses", "count(if(NOT " + name + ", 1, NULL))");
    return measures;
  }
  if (column.type != TypeKind::kBinary)
    measures.emplace_back("distinct_count", "count(DISTINCT " + name + ")");
  if (column.type.is_text() || column.type == TypeKind::kBinary) {
    measures.emplace_back("avg_col_len", "avg(coalesce(" + of("length") + ", 0))");
    measures.emplace_back("max_col_len", "max(" + of("length") + ")");
  } else {
    measures.emplace_back("min", of("min"));
    measures.emplace_back("max", of("max"));
  }
  return measures;
}

std::string column_list_sql(const Schema& columns) {
  return spelled_list(columns, [](const Field& column) { return in_backticks(column.name); });
}

std::string from_partitions_sql(const Table& table, const ast::PartitionSpec& spec, SessionState& session) {
  std::string sql = " FROM " + name_sql(table) + " WHERE TRUE";
  const auto folders = bind_partition_spec(spec, table, session.bind_context());
  for (std::size_t i = 0; i < folders.size(); ++i) {
    if (!folders[i]) continue;
    const Field& column = table.partition_columns[i];
    const Expr value = Expr::literal(parse_partition_folder(column, *folders[i]).value(), column.type);
    sql += " AND " + in_backticks(column.name) + " <=> " + to_sql(value, {});
  }
  return sql;
}

/// Runs a statement that the user never saw, so its errors have no place.
template <typename Run>
void without_spans(Run run) {
  try {
    run();
  } catch (const Error& error) {
    throw Error(error.code(), error.what(), {}, error.hint());
  }
}

/// Takes rows of partition values and then figures.
struct FigureCollector final : StatementListener {
  void on_rows(const Batch& rows) override {
    const std::size_t keys = rows.columns.size() - measures.size();
    for (std::size_t row = 0; row < rows.rows; ++row) {
      PartitionValues values;
      for (std::size_t i = 0; i < keys; ++i) values.push_back(rows.columns[i].value_at(row));
      for (std::size_t i = 0; i < measures.size(); ++i) {
        std::string& text = found[values][column][measures[i].first];
        if (!rows.columns[keys + i].value_at(row).is_null())
          append_display_text(rows.columns[keys + i], row, text);
      }
    }
  }

  std::string column;
  Measures measures;
  std::map<PartitionValues, RecordedStatistics> found;
};

Schema analyzed_columns(const ast::Analyze& analyze, const Table& table) {
  Schema columns = analyze.for_columns && analyze.columns.empty() ? table.columns : Schema();
  for (const ast::Identifier& name : analyze.columns) {
    const Field& column = table.columns[require_column(table.columns, name)];
    if (std::ranges::count(columns, column) == 0) columns.push_back(column);
  }
  std::erase_if(columns, [](const Field& column) { return column.type.is_nested(); });
  return columns;
}

/// A query for each column, since the cost of one with many DISTINCT counts is quadratic in their number.
std::map<PartitionValues, RecordedStatistics> measure(const Schema& columns, const Schema& keys,
                                                      const std::string& from,
                                                      const StatementContext& context) {
  FigureCollector collector;
  const auto run = [&](const std::string& column, const Measures& measures) {
    collector.column = column;
    collector.measures = measures;
    const std::string aggregates = spelled_list(measures, [](const auto& measure) { return measure.second; });
    const std::string groups = column_list_sql(keys);
    const std::string sql = keys.empty()
                                ? "SELECT " + aggregates + from
                                : "SELECT " + groups + ", " + aggregates + from + " GROUP BY " + groups;
    without_spans([&] { execute(parse_query(sql), {context.session, collector, context.warn}); });
  };
  run("", {{"numRows", "count(*)"}});
  for (const Field& column : columns) run(column.name, column_measures(column));
  return std::move(collector.found);
}

}  // namespace

void execute(const ast::Analyze& analyze, const StatementContext& context) {
  SessionState& session = context.session;
  const Table table = require_table(session.catalog(), analyze.table, session.database);
  check_has_files(table, "analyze", analyze.table.span);
  session.transaction().lock_to_read(table.location);
  const std::vector<PartitionRecord> partitions = require_folders(analyze.partition, table, session);
  const Schema columns = analyzed_columns(analyze, table);
  if (analyze.no_scan) return;  // What needs no scan is found whenever it is shown.
  const std::string from = from_partitions_sql(table, analyze.partition, session);
  auto found = measure(columns, table.partition_columns, from, context);
  const bool wants_totals = !table.partition_columns.empty() && !columns.empty() &&
                            partitions.size() == session.catalog().partitions(table).size();
  if (wants_totals) found.merge(measure(columns, {}, from, context));

  const std::vector<Partition> typed = typed_partitions(table, partitions);
  std::map<PartitionValues, int> spellings;
  for (const Partition& partition : typed) ++spellings[partition.values];
  // No commit, which would give up the lock that keeps the files as they were measured.
  session.catalog().change_atomically("", [&] {
    for (std::size_t i = 0; i < partitions.size(); ++i) {
      if (spellings[typed[i].values] > 1) continue;  // The query counted "month=1" and "month=01" as one.
      RecordedStatistics& statistics = found[typed[i].values];
      statistics[""].emplace("numRows", "0");
      record_statistics(table, partitions[i].name, files_of({&partitions[i], 1}, session.files()), statistics,
                        session.catalog());
    }
    if (wants_totals)
      record_statistics(table, "", files_of(partitions, session.files()), found[{}], session.catalog());
  });
}

void execute(const ast::UpdateStatistics& update, const StatementContext& context) {
  SessionState& session = context.session;
  const Table table = require_table_to_alter(update.table, session);
  check_has_files(table, "set the statistics of", update.table.span);
  const bool of_partition = !table.partition_columns.empty() || !update.partition.columns.empty();
  const PartitionRecord partition = of_partition ? require_partition(update.partition, table, session)
                                                 : PartitionRecord{"", table.location};
  if (update.column) require_column(table.columns, *update.column);
  RecordedStatistics statistics;
  for (const auto& [key, value] : update.figures) {
    const auto figure = std::ranges::find_if(
        kColumnFigures, [&](const auto& names) { return equals_ignoring_case(names.first, key); });
    if (update.column ? figure == kColumnFigures.end() : key != "numRows" && key != "rawDataSize")
      throw Error(ErrorCode::kUnknownName, "unknown statistic '" + key + "'");
    statistics[update.column ? update.column->text : ""][update.column ? std::string(figure->second) : key] =
        value;
  }
  const std::vector<FileStatus> files = files_of({&partition, 1}, session.files());
  session.transaction().commit(
      [&] { record_statistics(table, partition.name, files, statistics, session.catalog()); });
}

void execute(const ast::Concatenate& concatenate, const StatementContext& context) {
  SessionState& session = context.session;
  const Table table = require_table_to_alter(concatenate.table, session);
  check_has_files(table, "concatenate", concatenate.table.span);
  if (table.external || (table.format != "orc" && table.format != "parquet")) {
    throw Error(ErrorCode::kInvalid, "CONCATENATE needs an ORC or Parquet table that owns its files",
                concatenate.table.span);
  }
  const bool of_partition = !table.partition_columns.empty() || !concatenate.partition.columns.empty();
  if (of_partition) require_partition(concatenate.partition, table, session);
  const std::string rows =
      "SELECT " + column_list_sql(table.columns) + from_partitions_sql(table, concatenate.partition, session);
  without_spans([&] {
    execute(ast::Insert{.table = concatenate.table,
                        .overwrite = true,
                        .partition = concatenate.partition,
                        .query = parse_query(rows)},
            context);
  });
}

}  // namespace jaldi
