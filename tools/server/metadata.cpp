#include "tools/server/metadata.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fnmatch.h>

#include "operators/functions/function_registry.h"
#include "planner/catalog/catalog.h"
#include "runtime/columns/column_builder.h"
#include "runtime/text.h"
#include "tools/server/wire_types.h"

namespace jaldi {
namespace {

/// One value of a listing, as it is convenient to write.
struct Cell {
  // NOLINTBEGIN(google-explicit-constructor)
  Cell() = default;
  Cell(std::string text) : value(Value::string(std::move(text))) {}
  Cell(const char* text) : Cell(std::string(text)) {}
  Cell(int number) : value(Value::integer(number)) {}
  // NOLINTEND(google-explicit-constructor)

  Value value;
};

class ListingBuilder {
 public:
  /// Names with spaces between, each with ":type" unless it is a STRING.
  explicit ListingBuilder(std::string_view columns) {
    for (const std::string_view column : absl::StrSplit(columns, ' ')) {
      const std::pair<std::string, std::string> parts = absl::StrSplit(column, ':');
      schema_.push_back({parts.first, parts.second.empty() ? TypeKind::kString : parse_type(parts.second)});
      builders_.emplace_back(schema_.back().type);
    }
  }

  /// Columns after the last cell are NULL.
  void add(std::initializer_list<Cell> cells) {
    for (std::size_t i = 0; i < builders_.size(); ++i)
      builders_[i].append_value(i < cells.size() ? cells.begin()[i].value : Value());
    ++rows_;
  }

  Listing build() {
    Listing listing{schema_, {.rows = rows_}};
    for (ColumnBuilder& builder : builders_) listing.rows.columns.push_back(builder.build());
    return listing;
  }

 private:
  Schema schema_;
  std::vector<ColumnBuilder> builders_;
  std::size_t rows_ = 0;
};

/// Hive makes a regular expression of a pattern, so some clients write ".*".
bool fits_pattern(const std::string& pattern, const std::string& name) {
  const std::string glob = absl::StrReplaceAll(
      pattern, {{".*", "*"}, {"\\%", "%"}, {"\\_", "_"}, {"%", "*"}, {"_", "?"}, {"?", "\\?"}, {"[", "\\["}});
  return pattern.empty() || fnmatch(glob.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

std::vector<std::string> those_that_fit(const std::string& pattern, std::vector<std::string> names) {
  std::erase_if(names, [&](const std::string& name) { return !fits_pattern(pattern, name); });
  return names;
}

void visit_tables(Session& session, const TablePattern& pattern,
                  const std::function<void(const Table&)>& visit) {
  Catalog& catalog = session.catalog();
  for (const std::string& database : those_that_fit(pattern.database, catalog.database_names())) {
    for (const std::string& name : those_that_fit(pattern.table, catalog.table_names(database))) {
      std::optional<Table> table = Table{.database = database, .name = name};
      try {
        table = catalog.find_table(database, name);
      } catch (const Error& error) {
        // A table that cannot be read is still listed, with no columns.
        if (error.code() != ErrorCode::kUnsupported) throw;
      }
      if (table) visit(*table);
    }
  }
}

Cell entry_of(const std::map<std::string, std::string>& texts, const std::string& key) {
  return texts.contains(key) ? Cell(texts.at(key)) : Cell();
}

Cell unless_zero(int number) { return number == 0 ? Cell() : Cell(number); }

Cell radix_of(TypeKind kind) { return unless_zero(Type(kind).is_numeric() ? 10 : 0); }

Cell digits_after_point(const Type& type) {
  if (type.is_floating()) return wire_type(type.kind()).size;
  if (type.kind() == TypeKind::kTimestamp) return 9;
  return type.is_numeric() ? Cell(type.scale()) : Cell();
}

const Constraint* constraint_on(const Table& table, Constraint::Kind kind, const std::string& column) {
  for (const Constraint& constraint : table.constraints) {
    if (constraint.kind == kind && std::ranges::count(constraint.columns, column) > 0) return &constraint;
  }
  return nullptr;
}

}  // namespace

Listing list_types() {
  ListingBuilder listing(
      "TYPE_NAME DATA_TYPE:int PRECISION:int LITERAL_PREFIX LITERAL_SUFFIX CREATE_PARAMS NULLABLE:smallint "
      "CASE_SENSITIVE:boolean SEARCHABLE:smallint UNSIGNED_ATTRIBUTE:boolean FIXED_PREC_SCALE:boolean "
      "AUTO_INCREMENT:boolean LOCAL_TYPE_NAME MINIMUM_SCALE:smallint MAXIMUM_SCALE:smallint "
      "SQL_DATA_TYPE:int "
      "SQL_DATETIME_SUB:int NUM_PREC_RADIX:int");
  constexpr int kSearchable = 3;
  for (const WireType& wire : wire_types()) {
    const Type type(wire.kind);
    listing.add({std::string(wire.name),
                 wire.jdbc_id,
                 unless_zero(type.is_numeric() ? wire.size : 0),
                 {},
                 {},
                 {},
                 1,
                 type.is_text(),
                 type.is_nested() ? 0 : kSearchable,
                 !type.is_numeric(),
                 false,
                 false,
                 {},
                 0,
                 0,
                 {},
                 {},
                 radix_of(wire.kind)});
  }
  return listing.build();
}

Listing list_catalogs() { return ListingBuilder("TABLE_CAT").build(); }

Listing list_table_kinds() {
  ListingBuilder listing("TABLE_TYPE");
  for (const char* kind : {"TABLE", "VIEW"}) listing.add({kind});
  return listing.build();
}

Listing list_databases(Session& session, const std::string& pattern) {
  ListingBuilder listing("TABLE_SCHEM TABLE_CATALOG");
  for (const std::string& name : those_that_fit(pattern, session.catalog().database_names()))
    listing.add({name, ""});
  return listing.build();
}

Listing list_tables(Session& session, const TablePattern& pattern, const std::vector<std::string>& kinds) {
  ListingBuilder listing(
      "TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS TYPE_CAT TYPE_SCHEM TYPE_NAME "
      "SELF_REFERENCING_COL_NAME REF_GENERATION");
  visit_tables(session, pattern, [&](const Table& table) {
    const std::string kind = table.view_text ? "VIEW" : "TABLE";
    const std::string hives_kind = table.view_text  ? "VIRTUAL_VIEW"
                                   : table.external ? "EXTERNAL_TABLE"
                                                    : "MANAGED_TABLE";
    const auto is_its_kind = [&](const std::string& wanted) {
      return to_upper(wanted) == kind || to_upper(wanted) == hives_kind;
    };
    if (kinds.empty() || std::ranges::any_of(kinds, is_its_kind))
      listing.add({"", table.database, table.name, kind, entry_of(table.properties, "comment")});
  });
  return listing.build();
}

Listing list_columns(Session& session, const TablePattern& pattern, const std::string& column_pattern) {
  ListingBuilder listing(
      "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE:int TYPE_NAME COLUMN_SIZE:int "
      "BUFFER_LENGTH:tinyint "
      "DECIMAL_DIGITS:int NUM_PREC_RADIX:int NULLABLE:int REMARKS COLUMN_DEF SQL_DATA_TYPE:int "
      "SQL_DATETIME_SUB:int CHAR_OCTET_LENGTH:int ORDINAL_POSITION:int IS_NULLABLE SCOPE_CATALOG "
      "SCOPE_SCHEMA "
      "SCOPE_TABLE SOURCE_DATA_TYPE:smallint IS_AUTO_INCREMENT");
  visit_tables(session, pattern, [&](const Table& table) {
    int position = 0;
    for (const auto& [name, type] : table.all_columns()) {
      ++position;
      if (!fits_pattern(column_pattern, name)) continue;
      const WireType& wire = wire_type(type.kind());
      const bool is_nullable = !constraint_on(table, Constraint::Kind::kNotNull, name) &&
                               !constraint_on(table, Constraint::Kind::kPrimaryKey, name);
      const Constraint* usual = constraint_on(table, Constraint::Kind::kDefault, name);
      listing.add({{},
                   table.database,
                   table.name,
                   name,
                   wire.jdbc_id,
                   type.is_nested() ? type.to_string() : to_upper(type.to_string()),
                   unless_zero(type.length() > 0 ? type.length() : wire.size),
                   {},
                   digits_after_point(type),
                   radix_of(type.kind()),
                   is_nullable,
                   entry_of(table.comments, name),
                   usual ? Cell(usual->expression) : Cell(),
                   {},
                   {},
                   {},
                   position,
                   is_nullable ? "YES" : "NO",
                   {},
                   {},
                   {},
                   {},
                   "NO"});
    }
  });
  return listing.build();
}

Listing list_functions(Session& session, const std::string& pattern) {
  ListingBuilder listing("FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME REMARKS FUNCTION_TYPE:int SPECIFIC_NAME");
  const FunctionRegistry& functions = session.functions();
  for (const std::string& name : those_that_fit(pattern, functions.names())) {
    const FunctionInfo& info = *functions.info(name);
    listing.add({{}, {}, name, info.help, info.kind == FunctionKind::kTable ? 2 : 1, name});
  }
  return listing.build();
}

Listing list_primary_keys(Session& session, const TablePattern& pattern) {
  ListingBuilder listing("TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME KEY_SEQ:int PK_NAME");
  const std::string database = pattern.database.empty() ? session.database() : to_lower(pattern.database);
  const Table table = session.catalog().find_table(database, to_lower(pattern.table)).value_or(Table());
  for (const Constraint& key : table.constraints) {
    for (int i = 0; key.kind == Constraint::Kind::kPrimaryKey && i < std::ssize(key.columns); ++i)
      listing.add({{}, table.database, table.name, key.columns[i], i + 1, key.name});
  }
  return listing.build();
}

Listing list_foreign_keys(Session& session, const TablePattern& parent, const TablePattern& child) {
  ListingBuilder listing(
      "PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT FKTABLE_SCHEM FKTABLE_NAME "
      "FKCOLUMN_NAME "
      "KEY_SEQ:int UPDATE_RULE:int DELETE_RULE:int FK_NAME PK_NAME DEFERRABILITY:int");
  constexpr int kNoAction = 3, kNotDeferrable = 7;
  const auto is = [](const std::string& wanted, const std::string& name) {
    return wanted.empty() || to_lower(wanted) == name;
  };
  visit_tables(session, child, [&](const Table& table) {
    for (const Constraint& key : table.constraints) {
      if (!is(child.table, table.name) || !is(parent.database, key.parent_database) ||
          !is(parent.table, key.parent_table))
        continue;
      for (int i = 0; i < std::ssize(key.parent_columns); ++i) {
        listing.add({{},
                     key.parent_database,
                     key.parent_table,
                     key.parent_columns[i],
                     {},
                     table.database,
                     table.name,
                     key.columns.at(i),
                     i + 1,
                     kNoAction,
                     kNoAction,
                     key.name,
                     {},
                     kNotDeferrable});
      }
    }
  });
  return listing.build();
}

}  // namespace jaldi
