#include <algorithm>
#include <utility>

#include "operators/functions/function_registry.h"
#include "operators/scan/virtual_columns.h"
#include "planner/binder/scope.h"
#include "planner/catalog/location.h"
#include "planner/catalog/partition_search.h"
#include "planner/catalog/path_table.h"
#include "planner/catalog/serde_columns.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace binding {
namespace {

/// What a table reference gives, and the name that it has unless an alias follows.
struct Source {
  Relation relation;
  std::string name;
  std::string database;
  std::vector<NamedColumn> virtual_columns;
};

Source scan(std::shared_ptr<const Table> table, decltype(plan::Scan::list_partitions) list_partitions,
            StatementState& statement) {
  plan::Scan node{.table = table};
  const bool is_by_path = table->database.empty();
  if (is_by_path || !table->partition_columns.empty()) node.list_partitions = std::move(list_partitions);
  const auto add = [&](const Schema& schema, std::vector<NamedColumn>& named) {
    for (const Field& field : schema) {
      const ColumnId id = statement.columns.add(field.name, field.type);
      node.columns.push_back({id, node.columns.size()});
      named.push_back({field.name, id});
    }
  };
  Source source;
  add(table->columns, source.relation.columns);
  add(table->partition_columns, source.relation.columns);
  for (NamedColumn& column : std::span(source.relation.columns).subspan(table->columns.size()))
    column.is_partition = true;
  add(virtual_columns(), source.virtual_columns);
  source.relation.plan = statement.make(std::move(node));
  return source;
}

constexpr std::size_t kNeverRequired = SIZE_MAX;

Relation bind_derived_table(const ast::Query& query, const Environment& environment) {
  const bool ignores_order = environment.context->settings.get(settings::kRemoveSubqueryOrder);
  return bind_relation(query, environment, ignores_order ? RowOrder::kIgnored : RowOrder::kKept);
}

Relation expand_view(const Table& view, const Environment& environment) {
  Environment inside = Environment::top_level(environment.statement, *environment.context);
  inside.database = view.view_database;
  inside.open_views = environment.open_views;
  inside.open_views.push_back(view.full_name());
  inside.view = &view;
  const ast::Query& query = inside.statement.view_query(view);
  Relation relation =
      inside.statement.shared(&query, kNeverRequired, [&] { return bind_derived_table(query, inside); });
  const Schema columns = view.all_columns();
  if (relation.columns.size() != columns.size()) {
    throw Error(ErrorCode::kInvalid, "its query now yields " + count_of(relation.columns.size(), "column") +
                                         " instead of " + std::to_string(columns.size()));
  }
  for (std::size_t i = 0; i < columns.size(); ++i)
    relation.columns[i] = {columns[i].name, relation.columns[i].id};
  return relation;
}

Relation bind_view(const Table& view, Span span, const Environment& environment) {
  if (std::ranges::find(environment.open_views, view.full_name()) != environment.open_views.end()) {
    throw Error(ErrorCode::kInvalid, "view '" + view.full_name() + "' reads itself", span);
  }
  try {
    return expand_view(view, environment);
  } catch (const Error& error) {
    // The error's own span points into the view's text, which is not what will be shown.
    const std::string place = error.code() == ErrorCode::kLimit ? "" : "in view '" + view.full_name() + "': ";
    throw Error(error.code(), place + error.what(), span, error.hint());
  }
}

bool calls_aggregate(const ast::Expression& expression) {
  const auto* call = expression.as<ast::Call>();
  return (call && is_aggregate_function(call->name.text)) ||
         std::ranges::any_of(expression.operands, calls_aggregate);
}

bool aggregates_throughout(const ast::Query& query) {
  if (const auto* inner = std::get_if<ast::QueryPointer>(&query.body)) return aggregates_throughout(**inner);
  if (const auto* chain = std::get_if<ast::SetOperations>(&query.body)) {
    return aggregates_throughout(*chain->first) && std::ranges::all_of(chain->steps, [](const auto& step) {
             return aggregates_throughout(*step.right);
           });
  }
  const auto* select = std::get_if<ast::Select>(&query.body);
  return select &&
         (select->group_by || select->distinct || std::ranges::any_of(select->items, [](const auto& item) {
            return item.value && calls_aggregate(*item.value);
          }));
}

/// From how many uses on Hive stores a WITH query's rows, so that all uses see the same random values.
std::size_t uses_to_materialize(const ast::Query& query, const Settings& settings) {
  const std::int64_t threshold = settings.get(settings::kCteThreshold);
  const bool qualifies = !settings.get(settings::kCteAggregatesOnly) || aggregates_throughout(query);
  return threshold >= 0 && qualifies ? std::max<std::size_t>(threshold, 2) : kNeverRequired;
}

Relation expand_common_table(const ast::CommonTable& table, Environment level) {
  StatementState& statement = level.statement;
  if (!statement.open_tables.insert(&table).second)
    throw Error(ErrorCode::kInvalid, "WITH query '" + table.name.text + "' reads itself through another");
  level.defining = &table;
  const std::size_t uses = uses_to_materialize(*table.query, level.context->settings);
  Relation relation =
      statement.shared(table.query.get(), uses, [&] { return bind_derived_table(*table.query, level); });
  statement.open_tables.erase(&table);
  rename_columns(relation, table.columns);
  return relation;
}

/// As in Hive, a WITH query may name those after it too.
std::optional<Relation> bind_common_table(const std::string& name, const Environment& environment) {
  for (const Environment* level = &environment; level; level = level->parent) {
    const auto table = std::ranges::find_if(level->with, [&](const auto& t) { return t.name.text == name; });
    if (table != level->with.end() && &*table != level->defining) return expand_common_table(*table, *level);
  }
  return std::nullopt;
}

Source scan_table(Table found, const Environment& environment) {
  environment.context->lock_to_read(found.location);
  if (found.files_predate_bucketing) found.bucketing.reset();
  FileSystem& files = environment.context->files;
  const auto table = std::make_shared<const Table>(as_serde_sees_it(std::move(found), files));
  const auto list_partitions = [&catalog = environment.context->catalog, &files,
                                table](const Expr& condition) {
    return as_serdes_see_them(find_partitions(catalog, *table, condition), *table, files);
  };
  return scan(table, list_partitions, environment.statement);
}

/// So that a star in the view means what it did when the view was made.
void hide_later_columns(const Table& view, const Table& table, Relation& relation) {
  const auto visible = view.visible_columns.find(table.full_name());
  if (visible == view.visible_columns.end()) return;
  std::unordered_map<std::string, NamedColumn> columns;
  for (const NamedColumn& column : std::exchange(relation.columns, {})) columns.emplace(column.name, column);
  for (const std::string& name : visible->second) {
    if (columns.contains(name)) relation.columns.push_back(columns.at(name));
  }
}

Source bind_source(const ast::TableName& name, const Environment& environment) {
  if (name.database.empty()) {
    if (std::optional<Relation> common = bind_common_table(name.name, environment))
      return {*common, name.name};
  }
  const Table table = in_local_zone(require_table(environment.context->catalog, name, environment.database),
                                    environment.functions);
  if (!environment.view) environment.context->on_table(table, name);
  Source source =
      table.view_text ? Source{bind_view(table, name.span, environment)} : scan_table(table, environment);
  if (environment.view) hide_later_columns(*environment.view, table, source.relation);
  source.name = table.name;
  source.database = table.database;
  return source;
}

Source bind_source(const ast::FilesByPath& files, const Environment& environment) {
  if (!files.described)
    environment.context->lock_to_read(std::string(before_wildcards(absolute_location(files.path))));
  const auto found =
      files.described
          ? files.described
          : std::make_shared<const PathTable>(describe_path(
                files.format, files.path, environment.context->files, environment.context->settings));
  const auto list_partitions = [found](const Expr& condition) {
    return select_partitions(found->table, found->partitions, condition);
  };
  return scan({found, &found->table}, list_partitions, environment.statement);
}

Source bind_source(const ast::QueryPointer& query, const Environment& environment) {
  return {bind_derived_table(*query, environment)};
}

Source bind_source(const std::shared_ptr<const ast::From>& from, const Environment& environment) {
  const BoundFrom joined = bind_from(*from, environment);
  return {{joined.plan, joined.scope.columns()}};
}

Plan with_properties(const Plan& plan, const ast::TableReference& reference, StatementState& statement) {
  if (!plan.as<plan::Scan>())
    throw Error(ErrorCode::kInvalid, "only a table can be given properties", reference.span);
  plan::Scan node = *plan.as<plan::Scan>();
  Table table = *node.table;
  for (const auto& [key, value] : reference.properties) table.properties[key] = value;
  node.table = std::make_shared<const Table>(std::move(table));
  return statement.make(std::move(node));
}

}  // namespace

BoundFrom bind_table(const ast::TableReference& reference, const Environment& environment) {
  const auto* joins = std::get_if<std::shared_ptr<const ast::From>>(&reference.source);
  std::optional<NestingLevel> level;
  if (joins) level.emplace(environment.statement.query_depth, kNestingLimit, reference.span);
  if (joins && !reference.alias) return bind_from(**joins, environment);
  Source source = at_span(reference.span, [&] {
    return std::visit([&](const auto& node) { return bind_source(node, environment); }, reference.source);
  });
  rename_columns(source.relation, reference.column_aliases);
  if (!reference.properties.empty())
    source.relation.plan = with_properties(source.relation.plan, reference, environment.statement);
  auto& [plan, columns, tables] = source.relation;
  const auto& alias = reference.alias;
  BoundFrom table{plan,
                  Scope(std::move(columns), alias ? alias->text : source.name, alias ? "" : source.database,
                        alias ? alias->span : reference.span, source.virtual_columns)};
  if (const auto& sample = reference.sample)
    table.plan = at_span(sample->span, [&] { return bind_sample(*sample, table, environment); });
  environment.statement.bound_tables[&reference] = table.plan;
  return table;
}

}  // namespace binding

Database require_database(Catalog& catalog, const std::string& name, std::optional<Span> span) {
  if (std::optional<Database> database = catalog.find_database(name)) return *database;
  throw Error(ErrorCode::kUnknownName, "unknown database '" + name + "'", span,
              suggest_closest(name, catalog.database_names()));
}

Table in_local_zone(Table table, const FunctionRegistry& functions) {
  const std::string zone = functions.context.time_zone();
  if (zone.empty()) return table;
  for (Schema* columns : {&table.columns, &table.partition_columns}) {
    for (Field& column : *columns) column.type = column.type.in_time_zone(zone);
  }
  return table;
}

Table require_table(Catalog& catalog, const ast::TableName& name, const std::string& current_database) {
  const std::string& database = name.database.empty() ? current_database : name.database;
  if (std::optional<Table> table = catalog.find_table(database, name.name)) return std::move(*table);
  require_database(catalog, database, name.span);
  throw Error(ErrorCode::kUnknownName,
              "unknown table '" + (database == kDefaultDatabase ? "" : database + ".") + name.name + "'",
              name.span, suggest_closest(name.name, catalog.table_names(database)));
}

}  // namespace jaldi
