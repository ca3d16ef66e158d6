#include "planner/session/ddl/table_text.h"

#include <algorithm>

#include "operators/expression/expr_text.h"
#include "planner/catalog/storage_format.h"
#include "planner/session/table_definition.h"

namespace jaldi {
namespace {

constexpr std::string_view kNextItem = ", \n  ";

std::string type_sql(const Type& type) {
  if (type.kind() == TypeKind::kArray) return "array<" + type_sql(type.element()) + ">";
  if (type.kind() == TypeKind::kMap) {
    const auto entry = [](const Field& field) { return type_sql(field.type); };
    return "map<" + spelled_list(type.element().fields(), entry, ",") + ">";
  }
  if (type.kind() != TypeKind::kStruct) return type.to_string();
  const auto member = [](const Field& field) {
    return in_backticks(field.name) + ":" + type_sql(field.type);
  };
  return "struct<" + spelled_list(type.fields(), member) + ">";
}

std::string names_sql(const std::vector<std::string>& names) {
  return "(" + spelled_list(names, in_backticks) + ")";
}

std::string properties_sql(const ast::Properties& properties) {
  const auto entry = [](const auto& property) {
    return quote_string(property.first) + "=" + quote_string(property.second);
  };
  return "\n  " + spelled_list(properties, entry, kNextItem) + ")";
}

bool stands_at_column(const Constraint& constraint) {
  return constraint.kind >= Constraint::Kind::kNotNull && !constraint.columns.empty();
}

std::string rule_sql(const Constraint& constraint) {
  using enum Constraint::Kind;
  if (constraint.kind == kNotNull) return "NOT NULL";
  if (constraint.kind == kDefault) return "DEFAULT " + constraint.expression;
  if (constraint.kind == kCheck) return "CHECK (" + constraint.expression + ")";
  if (constraint.kind == kUnique) return "UNIQUE " + names_sql(constraint.columns);
  if (constraint.kind == kPrimaryKey) return "PRIMARY KEY " + names_sql(constraint.columns);
  return "FOREIGN KEY " + names_sql(constraint.columns) + " REFERENCES " +
         name_sql({.database = constraint.parent_database, .name = constraint.parent_table}) + " " +
         names_sql(constraint.parent_columns);
}

std::string constraint_sql(const Constraint& constraint) {
  return "CONSTRAINT " + in_backticks(constraint.name) + " " + rule_sql(constraint) +
         (constraint.enabled ? " ENABLE" : " DISABLE") + " NOVALIDATE" +
         (constraint.relied_on ? " RELY" : " NORELY");
}

std::string comment_sql(const std::string& column, const Table& table) {
  const auto comment = table.comments.find(column);
  return comment == table.comments.end() ? "" : " COMMENT " + quote_string(comment->second);
}

/// Hive takes one constraint beside a column, so a statement for each further one goes into `later`.
std::string columns_sql(const Schema& columns, const Table& table, std::string& later) {
  const auto column_sql = [&](const Field& column) {
    const std::string name = in_backticks(column.name), declared = name + " " + type_sql(column.type);
    std::string first;
    for (const Constraint& constraint : table.constraints) {
      if (!stands_at_column(constraint) || constraint.columns[0] != column.name) continue;
      if (first.empty()) {
        first = " " + constraint_sql(constraint);
      } else {
        later += ";\nALTER TABLE " + name_sql(table) + " CHANGE COLUMN " + name + " " + declared + " " +
                 constraint_sql(constraint);
      }
    }
    return declared + first + comment_sql(column.name, table);
  };
  return "\n  " + spelled_list(columns, column_sql, kNextItem);
}

std::string bucketing_sql(const Bucketing& bucketing) {
  std::string sql = "\nCLUSTERED BY (\n  " + spelled_list(bucketing.columns, in_backticks, kNextItem) + ")";
  const auto key = [](const Bucketing::SortColumn& column) {
    return in_backticks(column.name) + (column.descending ? " DESC" : " ASC");
  };
  if (!bucketing.sorted_by.empty())
    sql += "\nSORTED BY ( \n  " + spelled_list(bucketing.sorted_by, key, kNextItem) + ") ";
  return sql + "\nINTO " + std::to_string(bucketing.buckets) + " BUCKETS";
}

std::string skew_sql(const Skew& skew) {
  const auto key = [](const std::vector<std::string>& values) {
    return "(" + spelled_list(values, quote_string, ",") + ")";
  };
  return "\nSKEWED BY " + names_sql(skew.columns) + "\n  ON (" + spelled_list(skew.keys, key, ",") + ")";
}

std::string storage_sql(const Table& table) {
  const StorageClasses classes = storage_classes(table.format);
  std::string sql = "\nROW FORMAT SERDE \n  " + quote_string(classes.serde) + " ";
  if (!table.serde_keys.empty())
    sql += "\nWITH SERDEPROPERTIES ( " + properties_sql(shown_serde_properties(table)) + " ";
  return sql + "\nSTORED AS INPUTFORMAT \n  " + quote_string(classes.input_format) + " \nOUTPUTFORMAT \n  " +
         quote_string(classes.output_format) + "\nLOCATION\n  " + quote_string(location_uri(table.location));
}

std::string table_comment_sql(const Table& table) {
  const auto comment = table.properties.find("comment");
  return comment == table.properties.end() ? "" : "\nCOMMENT " + quote_string(comment->second);
}

std::string create_view_sql(const Table& view) {
  const auto name = [](const Field& column) { return in_backticks(column.name); };
  const auto column_sql = [&](const Field& column) { return name(column) + comment_sql(column.name, view); };
  std::string sql = "CREATE VIEW " + name_sql(view) + " (" + spelled_list(view.all_columns(), column_sql) +
                    ")" + table_comment_sql(view);
  if (!view.partition_columns.empty())
    sql += " PARTITIONED ON (" + spelled_list(view.partition_columns, name) + ")";
  ast::Properties properties = view.properties;
  properties.erase("comment");
  if (!properties.empty()) sql += "\nTBLPROPERTIES (" + properties_sql(properties);
  return sql + " AS " + *view.view_text;
}

}  // namespace

std::string in_backticks(std::string_view name) {
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + "`";
}

std::string name_sql(const Table& table) {
  return (table.database.empty() ? "" : in_backticks(table.database) + ".") + in_backticks(table.name);
}

std::string location_uri(const std::string& location) {
  return (location.starts_with('/') ? "file:" : "") + location;
}

std::string table_type(const Table& table) {
  if (table.view_text) return "VIRTUAL_VIEW";
  return table.temporary && is_managed(table) ? "MANAGED_TABLE" : "EXTERNAL_TABLE";
}

ast::Properties shown_table_properties(const Table& table) {
  ast::Properties shown = table.properties;
  for (const std::string& key : table.serde_keys) shown.erase(key);
  if (table_type(table) == "EXTERNAL_TABLE") shown["EXTERNAL"] = "TRUE";
  if (is_managed(table) && !table.temporary)
    shown["TRANSLATED_TO_EXTERNAL"] = shown["external.table.purge"] = "TRUE";
  shown.emplace("bucketing_version", "2");
  if (!table.temporary) shown["transient_lastDdlTime"] = std::to_string(table.altered);
  return shown;
}

ast::Properties shown_serde_properties(const Table& table) {
  ast::Properties shown;
  for (const std::string& key : table.serde_keys) shown[key] = table.properties.at(key);
  shown.emplace("serialization.format", shown.contains("field.delim") ? shown.at("field.delim") : "1");
  return shown;
}

std::string parameters_text(const ast::Properties& properties) {
  return "{" + spelled_list(properties, [](const auto& entry) { return entry.first + "=" + entry.second; }) +
         "}";
}

std::string create_table_sql(const Table& table) {
  if (table.view_text) return create_view_sql(table);
  ast::Properties properties = shown_table_properties(table);
  properties.erase("comment");
  bool says_external = properties.erase("EXTERNAL") > 0;
  // Hive lets only a plain CREATE TABLE enforce a constraint.
  if (is_managed(table) && std::ranges::any_of(table.constraints, &Constraint::enabled)) {
    says_external = false;
    properties.erase("TRANSLATED_TO_EXTERNAL");
    properties.erase("external.table.purge");
  }
  std::string later;
  std::string sql = std::string("CREATE ") + (table.temporary ? "TEMPORARY " : "") +
                    (says_external ? "EXTERNAL " : "") + "TABLE " + name_sql(table) + "(" +
                    columns_sql(table.columns, table, later);
  std::string checks;
  for (const Constraint& constraint : table.constraints) {
    if (stands_at_column(constraint)) continue;
    // Hive fails on a CHECK of the whole table inside a CREATE that has other constraints.
    if (constraint.kind == Constraint::Kind::kCheck) {
      checks += ";\nALTER TABLE " + name_sql(table) + " ADD " + constraint_sql(constraint);
    } else {
      sql += std::string(kNextItem) + constraint_sql(constraint);
    }
  }
  sql += ")" + table_comment_sql(table);
  if (!table.partition_columns.empty())
    sql += "\nPARTITIONED BY ( " + columns_sql(table.partition_columns, table, later) + ")";
  if (table.bucketing) sql += bucketing_sql(*table.bucketing);
  if (!table.skew.columns.empty()) sql += skew_sql(table.skew);
  sql += storage_sql(table) + "\nTBLPROPERTIES (" + properties_sql(properties);
  return sql + later + checks;
}

std::string create_database_sql(const Database& database) {
  std::string sql = "CREATE DATABASE " + in_backticks(database.name);
  if (!database.comment.empty()) sql += "\nCOMMENT\n  " + quote_string(database.comment);
  sql += "\nLOCATION\n  " + quote_string(location_uri(database.location));
  if (!database.managed_location.empty())
    sql += "\nMANAGEDLOCATION\n  " + quote_string(location_uri(database.managed_location));
  if (!database.properties.empty()) sql += "\nWITH DBPROPERTIES (" + properties_sql(database.properties);
  return sql;
}

}  // namespace jaldi
