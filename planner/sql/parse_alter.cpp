#include "planner/sql/definition_grammar.h"

namespace jaldi::grammar {
namespace {

using AlterAction = ast::AlterTable::Action;

ast::PartitionSpec required_partition(TokenStream& in, bool with_comparisons = false) {
  if (!in.at("partition")) in.fail("PARTITION");
  return partition_clause(in, with_comparisons);
}

std::string owner_name(TokenStream& in) {
  if (!in.accept_any({"user", "role", "group"})) in.fail("USER, ROLE or GROUP");
  return in.any_name("an owner's name").text;
}

ast::alter::UnsetProperties unset_action(TokenStream& in) {
  ast::alter::UnsetProperties node{.of_serde = in.accept("serdeproperties")};
  if (!node.of_serde) in.expect("tblproperties");
  node.if_exists = node.of_serde || in.accept("if exists");
  node.keys = in.parenthesised_list([](TokenStream& keys) {
    const ast::Text key = keys.string("a property's key");
    if (keys.accept("=")) keys.string("a property's value");
    return key;
  });
  return node;
}

AlterAction set_action(TokenStream& in) {
  if (in.accept("tblproperties")) {
    ast::alter::SetProperties node;
    property_list(in, node.properties);
    return node;
  }
  if (std::optional<ast::Text> location = location_clause(in)) return ast::alter::SetLocation{*location};
  if (in.accept("owner")) return ast::alter::SetOwner{owner_name(in)};
  ast::StorageClauses storage;
  if (in.accept("serde")) {
    serde_clause(in, storage);
  } else if (in.accept("serdeproperties")) {
    property_list(in, storage.serde_properties);
  } else if (in.accept("fileformat")) {
    stored_as(in, storage);
    if (storage.input_format && in.accept("serde")) serde_clause(in, storage);
  } else {
    in.refuse({"skewed location", "partition spec"});
    in.fail("TBLPROPERTIES, SERDE, SERDEPROPERTIES, FILEFORMAT, LOCATION or OWNER");
  }
  return storage;
}

ast::alter::ChangeColumn change_column(TokenStream& in) {
  in.accept("column");
  ast::alter::ChangeColumn node{in.name("a column name")};
  node.column = column_definition(in, &node.constraints);
  node.first = in.accept("first");
  if (!node.first && in.accept("after")) node.after = in.name("a column name");
  return node;
}

std::optional<AlterAction> column_action(TokenStream& in) {
  if (in.accept("add columns")) return ast::alter::AddColumns{column_definitions(in, nullptr)};
  if (in.accept("replace columns")) return ast::alter::AddColumns{column_definitions(in, nullptr), true};
  if (in.accept("change")) return change_column(in);
  if (in.accept("update columns")) return ast::alter::Touch{};
  if (!in.accept("drop column")) return std::nullopt;
  const bool if_exists = in.accept("if exists");
  return ast::alter::DropColumn{in.name("a column name"), if_exists};
}

AlterAction other_action(TokenStream& in) {
  if (in.accept("set")) return set_action(in);
  if (in.accept("unset")) return unset_action(in);
  if (in.accept("clustered by")) return clustered_by(in);
  if (in.accept("into")) return bucket_count(in);
  if (in.accept("not clustered")) return ast::alter::DropBuckets{};
  if (in.accept("not sorted")) return ast::alter::DropBuckets{.only_order = true};
  if (in.accept("skewed by")) return skewed_by(in);
  if (in.accept("not skewed")) return ast::SkewedBy{};
  if (in.accept("not stored as directories")) return ast::alter::Touch{};
  if (in.accept("drop constraint")) return ast::alter::DropConstraint{in.name("a constraint's name")};
  if (in.accept("add")) {
    if (!at_table_constraint(in)) in.fail("COLUMNS, PARTITION or CONSTRAINT");
    return table_constraint(in);
  }
  if (in.accept("partition column (")) {
    const ast::alter::ChangePartitionColumn node{column_definition(in, nullptr)};
    in.expect(")");
    return node;
  }
  in.refuse({"archive", "unarchive", "compact", "execute", "convert to", "create branch", "create tag"});
  in.fail("RENAME, SET, UNSET, ADD, DROP, CHANGE or another alteration");
}

ast::AlterTable alter_definition(TokenStream& in, ast::AlterTable node) {
  const Span start = in.peek().span;
  if (in.accept("touch")) {
    if (in.at("partition")) node.partition = partition_clause(in);
  } else if (std::optional<AlterAction> action = column_action(in)) {
    node.action = std::move(*action);
    node.cascade = in.accept("cascade");
    if (!node.cascade) in.accept("restrict");
  } else {
    node.action = other_action(in);
  }
  node.span = in.span_from(start);
  return node;
}

ast::AddPartitions add_partitions(TokenStream& in, ast::TableName table) {
  in.expect("add");
  ast::AddPartitions node{std::move(table), in.accept("if not exists")};
  do {
    node.partitions.push_back({required_partition(in), location_clause(in)});
  } while (in.accept(",") || in.at("partition"));
  return node;
}

ast::DropPartitions drop_partitions(TokenStream& in, ast::TableName table) {
  in.expect("drop");
  ast::DropPartitions node{std::move(table), in.accept("if exists")};
  node.partitions = in.list([](TokenStream& specs) { return required_partition(specs, true); });
  in.accept("ignore protection");
  in.accept("purge");
  return node;
}

ast::UpdateStatistics update_statistics(TokenStream& in, ast::UpdateStatistics node) {
  if (in.accept("for column")) node.column = in.name("a column name");
  in.expect("set");
  property_list(in, node.figures);
  return node;
}

ast::Statement alter_table(TokenStream& in, bool is_view) {
  const ast::TableName table = table_name(in);
  if (is_view) in.accept("as");
  if (is_view && (at_query(in) || in.at("("))) {
    ast::CreateView view{.name = table, .or_replace = true, .must_exist = true};
    view_query(in, view);
    return {view};
  }
  if (in.accept("rename to")) return {ast::RenameTable{table, is_view, table_name(in)}};
  if (in.at_any({"add partition", "add if not exists"})) return {add_partitions(in, table)};
  if (in.at_any({"drop partition", "drop if exists"})) return {drop_partitions(in, table)};
  if (in.accept("recover partitions")) return {ast::RepairTable{.table = table, .repairs = true}};
  if (in.accept("exchange")) {
    const ast::PartitionSpec partition = required_partition(in);
    in.expect("with table");
    return {ast::ExchangePartitions{table, partition, table_name(in)}};
  }
  const ast::PartitionSpec partition = in.at("partition (") ? partition_clause(in) : ast::PartitionSpec();
  if (in.accept("rename to")) return {ast::RenamePartition{table, partition, required_partition(in)}};
  if (in.accept("concatenate")) return {ast::Concatenate{table, partition}};
  if (in.accept("update statistics")) return {update_statistics(in, {table, partition})};
  return {alter_definition(in, {table, is_view, partition})};
}

ast::AlterDatabase alter_database(TokenStream& in) {
  ast::AlterDatabase node{in.name("a database name")};
  in.expect("set");
  if (in.accept("dbproperties")) {
    property_list(in, node.clauses.properties);
  } else if (in.accept("owner")) {
    node.clauses.owner = owner_name(in);
  } else if (in.accept("managedlocation")) {
    node.clauses.managed_location = in.string("a path");
  } else {
    node.clauses.location = location_clause(in);
    if (!node.clauses.location) in.fail("DBPROPERTIES, OWNER, LOCATION or MANAGEDLOCATION");
  }
  return node;
}

}  // namespace

ast::Statement alter_statement(TokenStream& in) {
  if (in.accept("table")) return alter_table(in, /*is_view=*/false);
  if (in.accept("view")) return alter_table(in, /*is_view=*/true);
  if (in.accept_any({"database", "schema"})) return {alter_database(in)};
  in.refuse({"materialized view", "index", "connector", "scheduled query", "resource plan"});
  in.fail("TABLE, VIEW or DATABASE");
}

ast::Statement load_statement(TokenStream& in) {
  ast::LoadData node{.local = in.accept("local")};
  in.expect("inpath");
  node.path = in.string("a path");
  node.overwrite = in.accept("overwrite");
  in.expect("into table");
  node.table = table_name(in);
  node.partition = partition_clause(in);
  if (in.accept("inputformat")) {
    node.source_format = {.input_format = in.string("an InputFormat class")};
    in.expect("serde");
    serde_clause(in, *node.source_format);
  }
  return {node};
}

ast::Statement repair_statement(TokenStream& in) {
  ast::RepairTable node{.repairs = in.accept("repair")};
  in.expect("table");
  node.table = table_name(in);
  node.partition = partition_clause(in);
  node.adds = !in.at("drop");
  node.drops = in.at_any({"drop", "sync"});
  if (in.accept_any({"add", "drop", "sync"})) in.expect("partitions");
  if (node.partition.columns.empty() && in.at("(")) node.partition = partition_values(in, true);
  return {node};
}

ast::Statement truncate_statement(TokenStream& in) {
  in.accept("table");
  ast::Truncate node{table_name(in), partition_clause(in)};
  in.refuse({"columns"}, "TRUNCATE of columns");
  node.force = in.accept("force");
  return {node};
}

ast::Statement analyze_statement(TokenStream& in) {
  in.expect("table");
  ast::Analyze node{table_name(in), partition_clause(in)};
  in.refuse({"cache metadata"});
  in.expect("compute statistics");
  node.no_scan = in.accept("noscan");
  node.for_columns = !node.no_scan && in.accept("for columns");
  if (node.for_columns && in.peek().kind != TokenKind::kEnd)
    node.columns = in.list([](TokenStream& names) { return names.name("a column name"); });
  return {node};
}

}  // namespace jaldi::grammar
