#include <algorithm>
#include <ranges>

#include "planner/session/ddl/lookup.h"
#include "planner/session/ddl/table_text.h"
#include "planner/session/statements.h"
#include "planner/session/table_definition.h"
#include "planner/session/transaction.h"

namespace jaldi {
namespace {

/// Records what the query's names mean now, so that neither a later column nor USE changes the view.
void bind_view_query(const ast::CreateView& create, Table& view, SessionState& session) {
  std::set<std::uint32_t> unqualified;
  BindContext context = session.bind_context();
  context.on_table = [&](const Table& table, const ast::TableName& name) {
    if (table.temporary) {
      throw Error(ErrorCode::kInvalid, "a view cannot read temporary " + describe_object(table), name.span);
    }
    if (name.database.empty()) unqualified.insert(name.span.begin - create.query->span.begin);
    std::vector<std::string>& names = view.visible_columns[table.full_name()];
    names.clear();
    for (const Field& column : table.all_columns()) names.push_back(column.name);
  };
  view.columns = result_schema(bind_query(*create.query, context));
  for (Field& column : view.columns) column.type = column.type.in_time_zone("");
  view.view_database = session.database;
  view.view_text = create.query_text;
  for (const std::uint32_t offset : std::views::reverse(unqualified))
    view.view_text->insert(offset, in_backticks(session.database) + ".");
}

void name_view_columns(const ast::CreateView& create, Table& view) {
  if (!create.columns.empty() && create.columns.size() != view.columns.size()) {
    throw Error(
        ErrorCode::kInvalid,
        "the view must name as many columns as its query yields: " + std::to_string(view.columns.size()),
        create.name.span);
  }
  for (std::size_t i = 0; i < create.columns.size(); ++i) {
    const auto& [name, type, comment] = create.columns[i];
    if (type) throw Error(ErrorCode::kSyntax, "a view's columns take their types from its query", name.span);
    view.columns[i].name = name.text;
    if (comment) view.comments[name.text] = *comment;
  }
  for (const ast::Identifier& name : std::views::reverse(create.partition_columns)) {
    if (require_column(view.columns, name) + 1 != view.columns.size())
      throw Error(ErrorCode::kInvalid, "a view's partition columns must be its last, in order", name.span);
    view.partition_columns.insert(view.partition_columns.begin(), view.columns.back());
    view.columns.pop_back();
  }
}

}  // namespace

void execute(const ast::CreateView& create, const StatementContext& context) {
  SessionState& session = context.session;
  Catalog& catalog = session.catalog();
  Table view = named_table(create.name, session);
  if (create.must_exist)
    check_kind(require_table(catalog, create.name, session.database), true, "ALTER", create.name.span);
  const std::optional<Table> existing = catalog.find_table(view.database, view.name, false);
  if (existing && create.if_not_exists) return;
  if (existing && create.or_replace && existing->view_text) {
    view.properties = existing->properties;
    view.created = existing->created;
  } else {
    check_new_table(view, create.name.span, session);
  }
  bind_view_query(create, view, session);
  lock_to_alter(view, session);
  name_view_columns(create, view);
  set_table_properties(create.properties, view);
  check_definition(view, create.name.span);
  if (!existing) return session.transaction().commit([&] { add_table(view, session); });
  if (view.partition_columns != existing->partition_columns && !catalog.partitions(*existing).empty()) {
    throw Error(ErrorCode::kInvalid, "cannot change the partition columns of a view that has partitions",
                create.name.span);
  }
  session.transaction().commit([&] { catalog.alter_table(*existing, view); });
}

}  // namespace jaldi
