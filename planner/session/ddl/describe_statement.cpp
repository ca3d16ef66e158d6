#include <algorithm>

#include "planner/catalog/path_table.h"
#include "planner/session/ddl/description.h"
#include "planner/session/ddl/lookup.h"
#include "planner/session/ddl/table_statistics.h"
#include "planner/session/ddl/table_text.h"
#include "planner/session/table_definition.h"

namespace jaldi {
namespace {

using DescribeStyle = ast::Describe::Style;

/// What Hive gives as the comment of a column that is described alone.
constexpr const char* kFromSerDe = "from deserializer";

void describe_columns(const Schema& columns, const Table& table, Description& out) {
  for (const Field& column : columns) {
    const auto found = table.comments.find(column.name);
    const std::string comment = found == table.comments.end() ? "" : found->second;
    std::vector<std::string> cells{column.name, column.type.to_string()};
    for (const std::string& line : lines_of(comment.empty() ? "\n" : comment)) {
      cells.push_back(line);
      out.add(std::exchange(cells, {"", ""}));
    }
  }
}

void describe_table(const Table& table, const PartitionRecord* partition, DescribeStyle style,
                    const StatementContext& context) {
  Description out({"col_name", "data_type", "comment"}, context);
  const auto add_titles = [&] {
    out.add({context.listener.wants_padded_text() ? "# col_name            " : "# col_name", "data_type",
             "comment"});
  };
  if (style == DescribeStyle::kFormatted) add_titles();
  describe_columns(style == DescribeStyle::kFormatted ? table.columns : table.all_columns(), table, out);
  if (!table.partition_columns.empty()) {
    out.add_section("# Partition Information");
    add_titles();
    describe_columns(table.partition_columns, table, out);
  }
  if (style == DescribeStyle::kFormatted) describe_details(table, partition, out, context.session);
  if (style == DescribeStyle::kExtended) describe_on_one_line(table, partition, out, context.session);
  out.yield();
}

Schema members_of(const Type& type) {
  if (type.kind() == TypeKind::kStruct) return type.fields();
  if (type.kind() == TypeKind::kArray) return {{"$elem$", type.element()}};
  if (type.kind() != TypeKind::kMap) return {};
  return {{"$key$", type.element().fields()[0].type}, {"$value$", type.element().fields()[1].type}};
}

Field named_member(const Table& table, std::span<const ast::Identifier> path) {
  Field field{"", Type::structure(table.all_columns())};
  for (const ast::Identifier& name : path) {
    const Schema members = members_of(field.type);
    field = members[require_column(members, name)];
  }
  return field;
}

void describe_member(const Field& field, const StatementContext& context) {
  Description out({"col_name", "data_type", "comment"}, context);
  for (const Field& shown : field.type.kind() == TypeKind::kStruct ? field.type.fields() : Schema{field})
    out.add({shown.name, shown.type.to_string(), kFromSerDe});
  out.yield();
}

void describe_figures(const Field& column, const Table& table, const PartitionRecord* partition,
                      const StatementContext& context) {
  SessionState& session = context.session;
  RecordedStatistics statistics;
  if (!table.view_text) {
    const auto files =
        files_of(partition ? std::vector{*partition} : require_folders({}, table, session), session.files());
    statistics = valid_statistics(table, partition ? partition->name : "", files, session.catalog());
  }
  Description out({"column_property", "value"}, context);
  out.add({"col_name", column.name});
  out.add({"data_type", column.type.to_string()});
  for (const char* figure : {"min", "max", "num_nulls", "distinct_count", "avg_col_len", "max_col_len",
                             "num_trues", "num_falses", "bit_vector"}) {
    out.add({figure, statistics[column.name][figure]});
  }
  out.add({"comment", kFromSerDe});
  out.yield();
}

}  // namespace

void execute(const ast::Describe& describe, const StatementContext& context) {
  SessionState& session = context.session;
  if (const auto& files = describe.files) {
    const Table found = describe_path(files->format, files->path, session.files(), session.settings).table;
    return describe_table(found, nullptr, DescribeStyle::kPlain, context);
  }
  Table table = require_table(session.catalog(), describe.table, session.database);
  std::optional<PartitionRecord> named;
  if (!describe.partition.columns.empty()) named = require_partition(describe.partition, table, session);
  if (named && named->layout) table = *named->layout;
  const PartitionRecord* partition = named ? &*named : nullptr;
  if (describe.column.empty()) return describe_table(table, partition, describe.style, context);
  const Field member = named_member(table, describe.column);
  if (describe.style == DescribeStyle::kFormatted) return describe_figures(member, table, partition, context);
  describe_member(member, context);
}

void execute(const ast::DescribeDatabase& describe, const StatementContext& context) {
  const Database database =
      require_database(context.session.catalog(), describe.name.text, describe.name.span);
  const bool is_default = database.name == kDefaultDatabase;
  const bool is_public = is_default && database.owner.empty();
  std::vector<std::string> columns{"db_name",    "comment",    "location",       "managedLocation",
                                   "owner_name", "owner_type", "connector_name", "remote_dbname"};
  std::vector<std::string> row{database.name,
                               is_default ? "Default Hive database" : database.comment,
                               location_uri(database.location),
                               location_uri(database.managed_location),
                               is_public ? "public" : database.owner,
                               is_public ? "ROLE" : "USER"};
  row.resize(columns.size());
  if (describe.extended) {
    columns.emplace_back("parameters");
    row.push_back(database.properties.empty() ? "" : parameters_text(database.properties));
  }
  context.yield(columns, {row});
}

}  // namespace jaldi
