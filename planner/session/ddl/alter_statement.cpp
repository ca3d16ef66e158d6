#include <algorithm>

#include "operators/write/partition_path.h"
#include "planner/catalog/partitions.h"
#include "planner/catalog/serde_columns.h"
#include "planner/catalog/storage_format.h"
#include "planner/catalog/table_entries.h"
#include "planner/session/ddl/alter_columns.h"
#include "planner/session/ddl/constraints.h"
#include "planner/session/ddl/lookup.h"
#include "planner/session/statements.h"
#include "planner/session/table_definition.h"
#include "planner/session/transaction.h"

namespace jaldi {
namespace {

namespace alter = ast::alter;

/// Applies one action to a table, or to a partition's layout.
struct Alteration {
  Table& table;
  SessionState& session;

  void operator()(const alter::Touch& /*touch*/) const {}
  void operator()(const alter::SetProperties& set) const { set_table_properties(set.properties, table); }
  void operator()(const alter::SetLocation& set) const {
    table.location = bind_location(set.location, session.settings);
  }
  void operator()(const alter::SetOwner& set) const { table.owner = set.name; }
  void operator()(const alter::AddColumns& add) const { add_columns(add, table); }
  void operator()(const alter::DropColumn& drop) const { drop_column(drop, table); }
  void operator()(const ast::SkewedBy& skewed_by) const { table.skew = skewed_by.skew; }
  void operator()(const ast::ConstraintDefinition& added) const {
    add_constraints({&added, 1}, table, session);
  }

  void operator()(const alter::UnsetProperties& unset) const {
    for (const auto& [key, span] : unset.keys) {
      const bool owned_files = !table.external;
      if (table.properties.contains(key) && table.serde_keys.contains(key) == unset.of_serde) {
        table.properties.erase(key);
        table.serde_keys.erase(key);
      } else if (!unset.if_exists && !is_implied_property(key)) {
        throw Error(ErrorCode::kUnknownName, describe_object(table) + " has no property '" + key + "'", span,
                    "IF EXISTS allows that");
      }
      if (key == "external.table.purge" && owned_files) table.external = true;
      // Hive takes a table without this for an old one.
      if (key == "bucketing_version") set_table_properties({{key, "1"}}, table);
    }
  }

  void operator()(const ast::StorageClauses& storage) const {
    if (storage.names_format()) table.format = storage_format(storage, session.settings, session.functions);
    set_serde_properties(storage.serde_properties, table);
  }

  void operator()(const alter::ChangeColumn& change) const {
    change_column(change, table);
    add_constraints(change.constraints, table, session);
  }

  void operator()(const alter::ChangePartitionColumn& change) const {
    const std::size_t position = require_column(table.partition_columns, change.column.name);
    const Field column = declared_columns({&change.column, 1}, table).front();
    table.partition_columns[position] = column;
    if (column.type.is_nested()) return;
    for (const PartitionRecord& partition : session.catalog().partitions(table)) {
      const std::string_view folder = partition_folders(partition.name).at(position);
      if (folder == partition_folder(column, Value()) ||
          !parse_partition_folder(column, folder).value().is_null())
        continue;
      throw Error(ErrorCode::kInvalid,
                  "partition '" + partition.name + "' has no value of type " + column.type.to_string());
    }
  }

  void operator()(const ast::Buckets& buckets) const {
    const Bucketing bound = bind_bucketing(buckets, table);
    if (!bound.columns.empty()) {
      table.bucketing = bound;
    } else if (table.bucketing) {
      table.bucketing->buckets = bound.buckets;
    } else {
      throw Error(ErrorCode::kInvalid, describe_object(table) + " is not CLUSTERED BY any column");
    }
  }

  void operator()(const alter::DropBuckets& drop) const {
    if (!drop.only_order) table.bucketing.reset();
    if (table.bucketing) table.bucketing->sorted_by.clear();
  }

  void operator()(const alter::DropConstraint& drop) const {
    const auto is_named = [&](const Constraint& constraint) { return constraint.name == drop.name.text; };
    if (std::erase_if(table.constraints, is_named) > 0) return;
    throw Error(ErrorCode::kUnknownName, "unknown constraint '" + drop.name.text + "'", drop.name.span);
  }

  static bool is_implied_property(std::string_view key) {
    return key == "external.table.purge" || key == "TRANSLATED_TO_EXTERNAL" || key == "bucketing_version" ||
           key == "transient_lastDdlTime" || key == "COLUMN_STATS_ACCURATE";
  }
};

template <typename... Actions>
bool is_one_of(const ast::AlterTable::Action& action) {
  return (std::holds_alternative<Actions>(action) || ...);
}

Table altered(const Table& before, const ast::AlterTable& statement, SessionState& session) {
  Table after = before;
  std::visit(Alteration{after, session}, statement.action);
  take_avro_columns(after, session.files());
  check_definition(after, statement.span);
  check_files_stay_readable(before, after, statement, session.settings);
  return after;
}

bool holds_files(const std::string& location, FileSystem& files) {
  return files.status(location) && !list_data_files(files, location).empty();
}

/// Gives each partition what `change` makes of its layout, which is computed once for those that are alike.
void change_layouts(std::span<PartitionRecord> partitions, const Table& table,
                    const std::function<Table(const Table&)>& change) {
  std::map<std::shared_ptr<const Table>, std::shared_ptr<const Table>> changed;
  for (PartitionRecord& partition : partitions) {
    std::shared_ptr<const Table>& layout = changed[partition.layout];
    if (!layout) layout = std::make_shared<const Table>(change(partition.layout ? *partition.layout : table));
    partition.layout = layout;
  }
}

void alter_partitions(const ast::AlterTable& statement, const Table& table, SessionState& session) {
  const auto* unset = std::get_if<alter::UnsetProperties>(&statement.action);
  const auto* change = std::get_if<alter::ChangeColumn>(&statement.action);
  if (is_one_of<alter::SetProperties, alter::SetOwner, alter::ChangePartitionColumn, ast::SkewedBy,
                ast::ConstraintDefinition, alter::DropConstraint>(statement.action) ||
      (unset && !unset->of_serde) || (change && !change->constraints.empty())) {
    throw Error(ErrorCode::kInvalid, "this cannot be altered for a partition alone", statement.span);
  }
  std::vector<PartitionRecord> partitions;
  if (const auto* set = std::get_if<alter::SetLocation>(&statement.action)) {
    partitions = {require_partition(statement.partition, table, session)};
    partitions.front().location = bind_partition_location(set->location, table, session.settings);
  } else {
    partitions = require_partitions(statement.partition, table, session);
    change_layouts(partitions, table, [&](const Table& before) {
      Table after = altered(before, statement, session);
      // Its files stay as they are, so they are in no buckets that were declared later.
      if (!keeps_buckets(before, after)) after.bucketing.reset();
      return after;
    });
  }
  session.transaction().commit([&] { session.catalog().alter_partitions(table, partitions); });
}

/// The partitions as they must be recorded so that they keep their folders and layouts; none if they do
/// anyway.
std::vector<PartitionRecord> pinned_partitions(const Table& before, const Table& after, bool cascade,
                                               Catalog& catalog) {
  if (before.location == after.location && layout_entries(before) == layout_entries(after) && !cascade)
    return {};
  std::vector<PartitionRecord> partitions = catalog.partitions(before);
  change_layouts(partitions, before, [&](const Table& own) {
    Table layout = own;
    layout.columns = after.columns;
    layout.comments = after.comments;
    // A key that is read as another type hashes to other buckets.
    const bool stays_bucketed = keeps_buckets(own, layout);
    if (!cascade) layout = own;
    if (!stays_bucketed) layout.bucketing.reset();
    return layout;
  });
  return partitions;
}

void alter_whole_table(const ast::AlterTable& statement, const Table& before, SessionState& session) {
  Table after = altered(before, statement, session);
  for (const Constraint& constraint : after.constraints)
    check_constraint(constraint, after, statement.span, session);
  after.altered = seconds_since_1970();
  if (after.partition_columns.empty() && !keeps_buckets(before, after))
    after.files_predate_bucketing = holds_files(after.location, session.files());
  const std::vector<PartitionRecord> pinned =
      pinned_partitions(before, after, statement.cascade, session.catalog());
  if (!after.view_text && after.location != before.location && !session.files().status(after.location))
    session.transaction().files().make_folder(after.location);
  session.transaction().commit([&] {
    session.catalog().alter_table(before, after);
    session.catalog().alter_partitions(after, pinned);
  });
}

}  // namespace

void execute(const ast::AlterTable& statement, const StatementContext& context) {
  SessionState& session = context.session;
  const Table table = require_table_to_alter(statement.table, session);
  check_kind(table, statement.is_view, "ALTER", statement.table.span);
  if (!is_one_of<alter::Touch, alter::SetProperties, alter::UnsetProperties, alter::SetOwner>(
          statement.action))
    check_has_files(table, "alter the columns or storage of", statement.span);
  try {
    (statement.partition.columns.empty() ? alter_whole_table : alter_partitions)(statement, table, session);
  } catch (const Error& error) {
    throw error.located(statement.span);
  }
}

}  // namespace jaldi
