#include <algorithm>

#include "engine/dag_text.h"
#include "planner/catalog/storage_format.h"
#include "planner/compiler/compiler.h"
#include "planner/dag_file/explain.h"
#include "planner/session/dag_commit.h"
#include "planner/session/dag_execution.h"
#include "planner/session/statements.h"
#include "planner/session/table_definition.h"

namespace jaldi {
namespace {

proto::DagFile compile_write(BoundQuery query, const std::string& create, SessionState& session) {
  std::map<std::string, std::shared_ptr<const Table>> tables;
  for (const PlanOutput& output : query.branches.empty() ? std::vector<PlanOutput>{query} : query.branches) {
    if (!output.target->table->name.empty()) tables[output.target->table->full_name()] = output.target->table;
  }
  proto::DagFile dag = compile_query(std::move(query), session.functions, session.resources());
  for (const auto& [name, table] : tables) {
    proto::DagFile::TableCommit& commit = *dag.add_commit();
    commit.set_database(table->database);
    commit.set_table(table->name);
    commit.set_create(create);
  }
  return dag;
}

Table describe_directory(const ast::Directory& directory, const SessionState& session) {
  // hive.default.fileformat is for tables only.
  Table folder{.format = storage_format(directory.storage, Settings(), session.functions),
               .location = bind_location(directory.path, session.settings, directory.local)};
  set_serde_properties(directory.storage.serde_properties, folder);
  return folder;
}

std::optional<proto::DagFile> plan_insert(const ast::Insert& insert, SessionState& session) {
  std::optional<BoundQuery> bound =
      bind_insert(insert, session.bind_context(),
                  [&](const ast::Directory& directory) { return describe_directory(directory, session); });
  return bound ? std::optional(compile_write(std::move(*bound), "", session)) : std::nullopt;
}

/// The query's outputs in the order in which the table stores them: partition columns last.
ColumnIds outputs_in_table_order(const BoundQuery& query, const Table& table) {
  ColumnIds stored;
  ColumnIds partitions(table.partition_columns.size());
  for (std::size_t i = 0; i < query.outputs.size(); ++i) {
    const auto partition = std::ranges::find(table.partition_columns, query.output_names[i], &Field::name);
    if (partition == table.partition_columns.end()) {
      stored.push_back(query.outputs[i]);
    } else {
      partitions[partition - table.partition_columns.begin()] = query.outputs[i];
    }
  }
  stored.insert(stored.end(), partitions.begin(), partitions.end());
  return stored;
}

proto::DagFile plan_create_table(const ast::CreateTable& create, SessionState& session) {
  BoundQuery query = bind_query(*create.query, session.bind_context());
  const auto table = std::make_shared<const Table>(define_table(create, session, result_schema(query)));
  check_new_table(*table, create.name.span, session);
  query.outputs = outputs_in_table_order(query, *table);
  write_to({.table = table, .dynamic_partition_columns = table->partition_columns.size()}, query,
           create.name.span);
  return compile_write(std::move(query), create_table_sql(*table), session);
}

/// Nothing if it moves no rows.
std::optional<proto::DagFile> compile_statement(const ast::Statement& statement, SessionState& session) {
  if (const auto* query = std::get_if<ast::QueryPointer>(&statement.node)) {
    return compile_query(bind_query(**query, session.bind_context()), session.functions, session.resources());
  }
  if (const auto* insert = std::get_if<ast::Insert>(&statement.node)) return plan_insert(*insert, session);
  const auto* create = std::get_if<ast::CreateTable>(&statement.node);
  return create && create->query ? std::optional(plan_create_table(*create, session)) : std::nullopt;
}

/// Drops a run's rows and describes its figures, while the statement's own listener still sees it run.
struct Analysis final : StatementListener {
  explicit Analysis(StatementListener& outer) : outer(outer) {}

  [[nodiscard]] std::optional<std::chrono::milliseconds> progress_interval() const override {
    return outer.progress_interval();
  }
  [[nodiscard]] bool wants_time_slices() const override { return outer.wants_time_slices(); }
  void on_progress(std::span<const VertexProgress> vertices, std::chrono::nanoseconds elapsed) override {
    outer.on_progress(vertices, elapsed);
  }
  void on_dag_end(const proto::Dag& dag, const RunReport& report) override {
    text = describe_dag(dag, &report);
    outer.on_dag_end(dag, report);
  }

  StatementListener& outer;
  std::string text;
};

std::string analyze(const proto::DagFile& dag, const StatementContext& context) {
  // Hive leaves the table as it was, so running the write would surprise its users.
  if (writes_files(dag)) throw Error(ErrorCode::kUnsupported, "EXPLAIN ANALYZE of a write is not supported");
  Analysis analysis(context.listener);
  execute_dag(dag, context.session, analysis);
  return std::move(analysis.text);
}

}  // namespace

proto::DagFile plan_statement(const ast::Statement& statement, SessionState& session) {
  std::optional<proto::DagFile> dag = compile_statement(statement, session);
  if (!dag && std::holds_alternative<ast::Insert>(statement.node))
    throw Error(ErrorCode::kInvalid, "the partition exists, so the insert has nothing to do and no plan");
  if (!dag) throw Error(ErrorCode::kUnsupported, "only a query, an INSERT or a CREATE TABLE AS has a plan");
  record_settings(session, *dag);
  return std::move(*dag);
}

void execute(const ast::QueryPointer& query, const StatementContext& context) {
  BoundQuery bound = bind_query(*query, context.session.bind_context());
  const std::vector<std::string> names = bound.output_names;
  context.listener.on_column_tables(bound.output_tables);
  const proto::DagFile dag =
      compile_query(std::move(bound), context.session.functions, context.session.resources());
  execute_dag(dag, context.session, context.listener, names);
}

void execute(const ast::Insert& insert, const StatementContext& context) {
  if (const auto dag = plan_insert(insert, context.session))
    execute_dag(*dag, context.session, context.listener);
}

void create_table_as(const ast::CreateTable& create, const StatementContext& context) {
  execute_dag(plan_create_table(create, context.session), context.session, context.listener);
}

void execute(const ast::Explain& explain, const StatementContext& context) {
  using enum ast::Explain::Mode;
  SessionState& session = context.session;
  const std::optional<proto::DagFile> dag = compile_statement(*explain.statement, session);
  if (!dag) return context.yield_column("Explain", {"The statement moves no rows, so it has no DAG."});
  const PlanFormat format = explain.mode == kDot ? PlanFormat::kDot : PlanFormat::kText;
  const std::string text = explain.mode == kAnalyze
                               ? analyze(*dag, context)
                               : render_plan(*dag, format, session.functions, session.resources());
  context.yield_column("Explain", lines_of(text));
}

}  // namespace jaldi
