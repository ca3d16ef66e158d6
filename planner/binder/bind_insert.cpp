#include <algorithm>
#include <set>

#include "operators/expression/cast.h"
#include "operators/expression/logic.h"
#include "operators/write/partition_path.h"
#include "planner/binder/constraints.h"
#include "planner/binder/expression_binder.h"
#include "planner/catalog/location.h"
#include "planner/catalog/serde_columns.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using namespace binding;

/// Finds columns by name, each at most once.
class ColumnPicker {
 public:
  /// `what` completes "table 't' has no ...".
  ColumnPicker(const Table& table, const Schema& columns, std::string_view what)
      : missing_("table '" + table.full_name() + "' has no " + std::string(what)), picked_(columns.size()) {
    for (const Field& column : columns) {
      positions_.emplace(column.name, names_.size());
      names_.push_back(column.name);
    }
  }

  std::size_t pick(const ast::Identifier& name) {
    const auto found = positions_.find(name.text);
    if (found == positions_.end()) {
      throw Error(ErrorCode::kUnknownName, missing_ + " '" + name.text + "'", name.span,
                  suggest_closest(name.text, names_));
    }
    if (picked_[found->second]) {
      throw Error(ErrorCode::kInvalid, "column '" + name.text + "' is named twice", name.span);
    }
    picked_[found->second] = true;
    return found->second;
  }

 private:
  std::string missing_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::size_t> positions_;
  std::vector<bool> picked_;
};

std::string bind_partition_value(const ast::Expression& expression, const Field& column,
                                 const BindContext& context) {
  StatementState statement;
  const Environment environment = Environment::top_level(statement, context);
  const Scope no_columns;
  const Expr given =
      fold_constants(ExpressionBinder(environment, no_columns, {.name = "PARTITION"}).bind(expression));
  if (!given.is_literal()) throw Error(ErrorCode::kInvalid, "a partition's value must be a constant");
  if (given.type().is_text() && given.value() == Value::string(std::string(kDefaultPartition))) {
    return partition_folder(column, Value());
  }
  const Value value = cast_value(given.value(), given.type(), column.type);
  if (value.is_null() || (column.type.is_text() && value.as_string().empty())) {
    throw Error(ErrorCode::kInvalid, "partition column '" + column.name + "' needs a value of type " +
                                         column.type.to_string() + " that is neither NULL nor empty");
  }
  return partition_folder(column, value);
}

/// The columns that a query fills: the table's own, then the dynamic partition columns.
Schema written_columns(const InsertTarget& target) {
  const Schema& partitions = target.table->partition_columns;
  Schema columns = target.table->columns;
  columns.insert(columns.end(), partitions.end() - target.dynamic_partition_columns, partitions.end());
  return columns;
}

void check_dynamic_partitioning(const InsertTarget& target, const Settings& settings) {
  if (!settings.get(settings::kDynamicPartitions)) {
    throw Error(ErrorCode::kInvalid,
                "every partition column needs a value while hive.exec.dynamic.partition is false");
  }
  if (target.static_partition.empty() &&
      equals_ignoring_case(settings.get(settings::kDynamicPartitionMode), "strict")) {
    throw Error(ErrorCode::kInvalid,
                "the first partition column needs a value while hive.exec.dynamic.partition.mode is strict");
  }
}

/// Rows that join a partition's files are written as those were, whatever the table has become.
void follow_partition_format(Table& table, const std::string& name, Catalog& catalog) {
  const std::optional<PartitionRecord> partition = catalog.find_partition(table, name);
  if (!partition || !partition->layout) return;
  table.format = partition->layout->format;
  table.properties = partition->layout->properties;
}

InsertTarget bind_target(const ast::Insert& insert, const BindContext& context) {
  const auto table = std::make_shared<Table>(as_serde_sees_it(
      in_local_zone(require_table(context.catalog, insert.table, context.database), context.functions),
      context.files));
  if (table->view_text) {
    throw Error(ErrorCode::kInvalid, "cannot insert into view '" + table->full_name() + "'",
                insert.table.span);
  }
  InsertTarget target{table, insert.overwrite};
  for (const std::optional<std::string>& folder : bind_partition_spec(insert.partition, *table, context)) {
    if (!folder) {
      ++target.dynamic_partition_columns;
    } else if (target.dynamic_partition_columns > 0) {
      throw Error(ErrorCode::kInvalid, "partition columns with values must come before those without",
                  insert.partition.span);
    } else {
      target.static_partition += (target.static_partition.empty() ? "" : "/") + *folder;
    }
  }
  if (target.dynamic_partition_columns > 0) check_dynamic_partitioning(target, context.settings);
  if (target.dynamic_partition_columns == 0 && !target.static_partition.empty() && !insert.overwrite)
    follow_partition_format(*table, target.static_partition, context.catalog);
  return target;
}

/// For each of the query's columns, the position of the one that it fills.
std::vector<std::size_t> filled_positions(const ast::Insert& insert, const Table& table,
                                          const Schema& columns) {
  std::vector<std::size_t> positions;
  if (insert.columns.empty()) {
    for (std::size_t i = 0; i < columns.size(); ++i) positions.push_back(i);
    return positions;
  }
  ColumnPicker picker(table, columns, "column to fill named");
  for (const ast::Identifier& name : insert.columns) positions.push_back(picker.pick(name));
  return positions;
}

Relation bind_rows(const ast::Insert& insert, const Table& table, const Schema& filled,
                   const Environment& environment) {
  const ast::Query& query = *insert.query;
  const auto* values = std::get_if<ast::Values>(&query.body);
  if (!values || !query.arrangement.empty() || query.limit)
    return bind_relation(query, environment, RowOrder::kKept);
  std::vector<Type> types;
  for (const Field& column : filled) types.push_back(column.type);
  return bind_values(with_defaults(*values, table, filled), environment, types);
}

bool partition_exists(const InsertTarget& target, Span span, const BindContext& context) {
  if (target.static_partition.empty() || target.dynamic_partition_columns > 0) {
    throw Error(ErrorCode::kInvalid, "IF NOT EXISTS needs a value for every partition column", span);
  }
  context.lock_to_read(target.table->location);
  return context.catalog.find_partition(*target.table, target.static_partition).has_value();
}

// These two hand the statement's columns on to their result.

std::optional<BoundQuery> bind_table_insert(const ast::Insert& insert, const Environment& environment) {
  const BindContext& context = *environment.context;
  InsertTarget target = bind_target(insert, context);
  if (insert.if_not_exists && partition_exists(target, insert.table.span, context)) return std::nullopt;
  const Schema columns = written_columns(target);
  const std::vector<std::size_t> positions = filled_positions(insert, *target.table, columns);
  Schema filled;
  for (const std::size_t position : positions) filled.push_back(columns[position]);

  StatementState& statement = environment.statement;
  const Relation rows = bind_rows(insert, *target.table, filled, environment);
  if (rows.columns.size() != positions.size()) {
    throw Error(ErrorCode::kInvalid,
                "the query yields " + count_of(rows.columns.size(), "column") + ", but the insert needs " +
                    std::to_string(positions.size()),
                insert.table.span,
                target.dynamic_partition_columns > 0 ? "dynamic partition columns come last" : "");
  }
  std::vector<Expr> values;
  for (const Field& column : columns)
    values.push_back(default_value(*target.table, column, context.functions));
  for (std::size_t i = 0; i < positions.size(); ++i) {
    values[positions[i]] = statement.columns.reference(rows.columns[i].id);
  }
  BoundQuery bound;
  std::vector<plan::Assignment> defaults;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    bound.outputs.push_back(statement.column_for(values[i], columns[i].name, defaults));
  }
  bound.plan = statement.project(rows.plan, std::move(defaults));
  bound.columns = std::move(statement.columns);
  write_to(std::move(target), bound, insert.table.span);
  enforce_constraints(bound, context);
  return bound;
}

std::optional<BoundQuery> bind_directory_insert(const ast::Insert& insert, Table folder,
                                                const Environment& environment) {
  const Relation rows = bind_relation(*insert.query, environment, RowOrder::kKept);
  BoundQuery bound{{rows.ids()}, std::move(environment.statement.columns), rows.plan};
  for (const NamedColumn& column : rows.columns) {
    const Type type = bound.columns.type(column.id);
    folder.columns.push_back({column.name, type.kind() == TypeKind::kVoid ? TypeKind::kString : type});
  }
  write_to({.table = std::make_shared<const Table>(std::move(folder)), .overwrite = true}, bound,
           insert.directory->path.span);
  return bound;
}

Span span_of_target(const ast::Insert& insert) {
  return insert.directory ? insert.directory->path.span : insert.table.span;
}

/// Hive refuses that too, as it is more likely a slip than a wish for both queries' rows.
void check_overwritten_once(const InsertTarget& target, Span span, std::set<std::string>& overwritten) {
  if (!target.overwrite || target.dynamic_partition_columns > 0) return;
  const std::string folder = child_location(target.table->location, target.static_partition);
  if (!overwritten.insert(folder).second) {
    throw Error(ErrorCode::kInvalid, "'" + folder + "' is overwritten twice in one statement", span);
  }
}

}  // namespace

std::vector<std::optional<std::string>> bind_partition_spec(const ast::PartitionSpec& spec,
                                                            const Table& table, const BindContext& context) {
  std::vector<std::optional<std::string>> folders(table.partition_columns.size());
  ColumnPicker picker(table, table.partition_columns, "partition column");
  for (const ast::PartitionSpec::Column& column : spec.columns) {
    const std::size_t position = picker.pick(column.name);
    if (!column.value) continue;
    folders[position] = at_span(column.value->span, [&] {
      return bind_partition_value(*column.value, table.partition_columns[position], context);
    });
  }
  return folders;
}

void write_to(InsertTarget target, BoundQuery& query, Span span) {
  const Schema columns = written_columns(target);
  plan::Project casts;
  query.output_names.clear();
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto& [name, type] = columns[i];
    query.output_names.push_back(name);
    const Expr value = query.columns.reference(query.outputs[i]);
    if (value.type() == type) continue;
    query.outputs[i] = query.columns.add(name, type);
    try {
      casts.columns.push_back({query.outputs[i], make_cast(value, type)});
    } catch (const Error& error) {
      throw Error(error.code(), "for column '" + name + "': " + error.what(), span);
    }
  }
  if (!casts.columns.empty()) query.plan = Plan(std::move(casts), {query.plan});
  query.target = std::move(target);
}

std::optional<BoundQuery> bind_insert(const ast::Insert& insert, const BindContext& context,
                                      const DirectoryBinder& bind_directory) {
  std::vector<const ast::Insert*> branches{&insert};
  for (const ast::Insert& further : insert.further) branches.push_back(&further);
  StatementState statement;
  const Environment top_level = Environment::top_level(statement, context);
  const Environment environment = top_level.inner(insert.with);
  BoundQuery all;
  std::vector<Plan> plans;
  std::set<std::string> overwritten;
  for (const ast::Insert* branch : branches) {
    std::optional<BoundQuery> bound =
        branch->directory ? bind_directory_insert(*branch, bind_directory(*branch->directory), environment)
                          : bind_table_insert(*branch, environment);
    if (!bound) continue;
    check_overwritten_once(*bound->target, span_of_target(*branch), overwritten);
    statement.columns = std::move(bound->columns);
    plans.push_back(bound->plan);
    all.outputs.insert(all.outputs.end(), bound->outputs.begin(), bound->outputs.end());
    all.branches.push_back(std::move(*bound));
  }
  if (plans.empty()) return std::nullopt;
  if (plans.size() == 1)
    return BoundQuery{std::move(all.branches.front()), std::move(statement.columns), plans.front()};
  all.plan = Plan(plan::Branches{}, std::move(plans));
  all.columns = std::move(statement.columns);
  return all;
}

}  // namespace jaldi
