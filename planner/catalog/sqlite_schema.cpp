#include "planner/catalog/sqlite_schema.h"

#include "runtime/error.h"

namespace jaldi::sqlite {
namespace {

constexpr std::int64_t kFormatVersion = 1;

// A location inside the warehouse is stored relative to it. A partition's is NULL where its name implies it.
constexpr const char* kSchema = R"(
  CREATE TABLE databases (
    name TEXT PRIMARY KEY, comment TEXT, location TEXT, managed_location TEXT, owner TEXT);
  CREATE TABLE database_properties (
    db TEXT REFERENCES databases ON DELETE CASCADE, key TEXT, value TEXT NOT NULL,
    PRIMARY KEY (db, key)) WITHOUT ROWID;
  CREATE TABLE tables (
    id INTEGER PRIMARY KEY, db TEXT NOT NULL, name TEXT NOT NULL, location TEXT, external INTEGER,
    UNIQUE (db, name));
  CREATE TABLE definitions (
    table_id INTEGER REFERENCES tables ON DELETE CASCADE, number INTEGER, position INTEGER,
    role TEXT NOT NULL, name TEXT NOT NULL, detail TEXT NOT NULL,
    PRIMARY KEY (table_id, number, position)) WITHOUT ROWID;
  CREATE TABLE partitions (
    table_id INTEGER REFERENCES tables ON DELETE CASCADE, name TEXT, location TEXT, layout INTEGER NOT NULL,
    PRIMARY KEY (table_id, name)) WITHOUT ROWID;
  CREATE INDEX moved_partitions ON partitions (table_id) WHERE location IS NOT NULL;
  CREATE TABLE statistics (
    table_id INTEGER REFERENCES tables ON DELETE CASCADE, partition_name TEXT, column_name TEXT, figure TEXT,
    value TEXT NOT NULL, PRIMARY KEY (table_id, partition_name, column_name, figure)) WITHOUT ROWID;
  CREATE TABLE marks (mark TEXT PRIMARY KEY) WITHOUT ROWID;
  INSERT INTO databases (name) VALUES ('default');
  PRAGMA user_version = 1;
)";

std::int64_t format_version(Connection& db, const std::string& path) {
  Statement row(db, "PRAGMA user_version");
  row.step();
  if (row.integer(0) <= kFormatVersion) return row.integer(0);
  throw Error(ErrorCode::kUnsupported, "the metastore '" + path + "' has format version " + row.text(0) +
                                           ", which needs a newer jaldi");
}

}  // namespace

std::unique_ptr<Connection> open_metastore(const std::string& path) {
  auto db = std::make_unique<Connection>(path);
  // Commits are synced with the log's checkpoints. A power cut may lose the last ones, but harms no others.
  db->execute("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL");
  if (format_version(*db, path) > 0) return db;
  db->use_write_ahead_log();
  Transaction transaction(*db, Transaction::Access::kWrite);
  if (format_version(*db, path) == 0) db->execute(kSchema);
  transaction.commit();
  return db;
}

TableEntries read_definition(Connection& db, std::int64_t table, std::int64_t number) {
  Statement rows(
      db, "SELECT role, name, detail FROM definitions WHERE table_id = ? AND number = ? ORDER BY position",
      {table, number});
  TableEntries entries;
  while (rows.step()) entries.push_back({rows.text(0), rows.text(1), rows.text(2)});
  return entries;
}

void write_definition(Connection& db, std::int64_t table, std::int64_t number, const TableEntries& entries) {
  Statement(db, "DELETE FROM definitions WHERE table_id = ? AND number = ?").run({table, number});
  Statement insert(db, "INSERT INTO definitions VALUES (?, ?, ?, ?, ?, ?)");
  std::int64_t position = 0;
  for (const auto& [role, name, detail] : entries)
    insert.run({table, number, position++, role, name, detail});
}

std::int64_t layout_number(Connection& db, std::int64_t table, const TableEntries& layout) {
  for (std::int64_t number = 1;; ++number) {
    const TableEntries known = read_definition(db, table, number);
    if (known.empty()) write_definition(db, table, number, layout);
    if (known.empty() || known == layout) return number;
  }
}

}  // namespace jaldi::sqlite
