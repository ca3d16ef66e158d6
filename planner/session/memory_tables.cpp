// A table of a program's rows is a temporary one with a format of its own, over one file that only stands in.

#include <set>

#include "operators/formats/memory_format.h"
#include "planner/session/session.h"
#include "planner/session/statements.h"
#include "planner/session/table_definition.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

std::string memory_format_name(const Table& table) { return "jaldi.memory." + table.full_name(); }

std::optional<Table> find_temporary(const Table& named, SessionState& session) {
  std::optional<Table> found = session.catalog().find_table(named.database, named.name);
  return found && found->temporary ? found : std::nullopt;
}

}  // namespace

void Session::add_rows_as_table(const std::string& name, Schema schema, std::vector<Batch> batches) {
  SessionState& session = *state_;
  Table table = named_table({.name = to_lower(name)}, session);
  std::set<std::string> names;
  for (Field& column : schema) {
    column.name = to_lower(column.name);
    if (!names.insert(column.name).second)
      throw Error(ErrorCode::kInvalid, "two columns are named '" + column.name + "', letter case aside");
  }
  if (schema.empty()) throw Error(ErrorCode::kInvalid, "a table needs at least one column");
  table.temporary = true;
  table.columns = schema;
  table.format = memory_format_name(table);
  table.location = session.temporary_folder().unused_path();
  session.files().make_directories(table.location);
  const auto stand_in = session.files().create(table.location + "/rows");
  stand_in->write("\n");
  stand_in->close();
  if (const std::optional<Table> old = find_temporary(table, session)) session.catalog().drop_table(*old);
  add_table(table, session);
  session.additions.set_format(table.format, make_memory_format(std::move(schema), std::move(batches)));
}

void Session::remove_rows_table(const std::string& name) {
  SessionState& session = *state_;
  const Table named = named_table({.name = to_lower(name)}, session);
  const std::string format = memory_format_name(named);
  if (!session.functions.has_added_format(format))
    throw Error(ErrorCode::kUnknownName, "no table '" + named.full_name() + "' has been registered");
  if (const std::optional<Table> table = find_temporary(named, session); table && table->format == format)
    session.catalog().drop_table(*table);
  session.additions.set_format(format, nullptr);
}

}  // namespace jaldi
