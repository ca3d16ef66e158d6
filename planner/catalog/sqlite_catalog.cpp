#include <algorithm>

#include "planner/catalog/catalog.h"
#include "planner/catalog/location.h"
#include "planner/catalog/sqlite.h"
#include "planner/catalog/sqlite_schema.h"
#include "runtime/error.h"
#include "runtime/io/file_system.h"
#include "runtime/io/uri.h"

namespace jaldi {
namespace {

using sqlite::Connection;
using sqlite::Parameter;
using sqlite::Statement;
using sqlite::Transaction;
using enum Transaction::Access;

/// Hive hides it for its first character, and no table or database can have a folder of this name.
constexpr std::string_view kFileName = ".jaldi-metastore.sqlite";

std::vector<std::string> first_column(Statement rows) {
  std::vector<std::string> texts;
  while (rows.step()) texts.push_back(rows.text(0));
  return texts;
}

Parameter null_unless(bool present, Parameter value) { return present ? value : nullptr; }

/// Temporary tables are in a second database of the same schema, which is in memory.
class SqliteCatalog final : public Catalog {
 public:
  explicit SqliteCatalog(const std::string& warehouse)
      : warehouse_(absolute_location(warehouse)), path_(child_location(warehouse_, kFileName)) {}

  std::optional<Database> find_database(const std::string& name) override {
    if (!exists()) {
      if (name != kDefaultDatabase) return std::nullopt;
      return Database{name, "", warehouse_};
    }
    const Transaction snapshot(db(), kRead);
    Statement row(db(), "SELECT comment, location, managed_location, owner FROM databases WHERE name = ?",
                  {name});
    if (!row.step()) return std::nullopt;
    Database database{name, row.text(0), restored(row.text(1)), row.text(2), row.text(3)};
    Statement properties(db(), "SELECT key, value FROM database_properties WHERE db = ?", {name});
    while (properties.step()) database.properties[properties.text(0)] = properties.text(1);
    return database;
  }

  std::vector<std::string> database_names() override {
    if (!exists()) return {std::string(kDefaultDatabase)};
    return first_column({db(), "SELECT name FROM databases ORDER BY name"});
  }

  bool create_database(const Database& database) override {
    Transaction transaction(db(), kWrite);
    Statement(db(), "INSERT OR IGNORE INTO databases (name) VALUES (?)").run({database.name});
    if (db().changes() == 0) return false;
    alter_database(database);
    transaction.commit();
    return true;
  }

  void alter_database(const Database& database) override {
    Transaction transaction(db(), kWrite);
    Statement(db(),
              "UPDATE databases SET comment = ?, location = ?, managed_location = ?, owner = ? "
              "WHERE name = ?")
        .run({database.comment, stored(database.location), database.managed_location, database.owner,
              database.name});
    Statement(db(), "DELETE FROM database_properties WHERE db = ?").run({database.name});
    Statement insert(db(), "INSERT INTO database_properties VALUES (?, ?, ?)");
    for (const auto& [key, value] : database.properties) insert.run({database.name, key, value});
    transaction.commit();
  }

  bool drop_database(const std::string& name) override {
    Transaction transaction(db(), kWrite);
    if (!table_names(name).empty()) return false;
    Statement(db(), "DELETE FROM databases WHERE name = ?").run({name});
    transaction.commit();
    return true;
  }

  std::optional<Table> find_table(const std::string& database, const std::string& name,
                                  bool temporary) override {
    if (temporary ? !temporary_ : !exists()) return std::nullopt;
    Table table{.database = database, .name = name, .temporary = temporary};
    Connection& db = db_of(table);
    const Transaction snapshot(db, kRead);
    Statement row(db, "SELECT id, location, external FROM tables WHERE db = ? AND name = ?",
                  {database, name});
    if (!row.step()) return std::nullopt;
    if (!row.is_null(1)) table.location = restored(row.text(1));
    table.external = row.integer(2) != 0;
    read_entries(sqlite::read_definition(db, row.integer(0), 0), table);
    return table;
  }

  std::vector<std::string> table_names(const std::string& database) override {
    std::set<std::string> names;
    for (Connection* db : connections()) {
      for (std::string& name : first_column({*db, "SELECT name FROM tables WHERE db = ?", {database}}))
        names.insert(std::move(name));
    }
    return {names.begin(), names.end()};
  }

  std::vector<Table> temporary_tables() override {
    if (!temporary_) return {};
    std::vector<Table> tables;
    Statement rows(*temporary_, "SELECT db, name FROM tables ORDER BY db, name");
    while (rows.step()) tables.push_back(find_table(rows.text(0), rows.text(1), true).value());
    return tables;
  }

  bool create_table(const Table& table) override {
    Connection& db = db_of(table);
    Transaction transaction(db, kWrite);
    require_database_of(table);
    Statement(db, "INSERT OR IGNORE INTO tables (db, name) VALUES (?, ?)").run({table.database, table.name});
    if (db.changes() == 0) return false;
    alter_table(table, table);
    transaction.commit();
    return true;
  }

  void alter_table(const Table& before, const Table& after) override {
    Connection& db = db_of(before);
    Transaction transaction(db, kWrite);
    require_database_of(after);
    const std::int64_t id = id_of(before);
    Statement(db, "UPDATE tables SET db = ?, name = ?, location = ?, external = ? WHERE id = ?")
        .run({after.database, after.name, null_unless(!after.view_text, stored(after.location)),
              std::int64_t{after.external}, id});
    sqlite::write_definition(db, id, 0, table_entries(after));
    transaction.commit();
  }

  void drop_table(const Table& table) override {
    Statement(db_of(table), "DELETE FROM tables WHERE db = ? AND name = ?").run({table.database, table.name});
  }

  std::vector<PartitionRecord> partitions(const Table& table, const PartitionNames& names) override {
    // UTF-8 never holds this byte.
    return read_partitions(table, names.prefix, names.prefix + "\xFF\xFF\xFF\xFF", names.accepts);
  }

  std::optional<PartitionRecord> find_partition(const Table& table, const std::string& name) override {
    const std::vector<PartitionRecord> found = read_partitions(table, name, name, {});
    return found.empty() ? std::nullopt : std::optional(found.front());
  }

  void add_partitions(const Table& table, std::span<const PartitionRecord> partitions) override {
    write_partitions("INSERT OR IGNORE INTO partitions VALUES (?, ?, ?, ?)", table, partitions);
  }

  void alter_partitions(const Table& table, std::span<const PartitionRecord> partitions) override {
    write_partitions("INSERT OR REPLACE INTO partitions VALUES (?, ?, ?, ?)", table, partitions);
  }

  void drop_partitions(const Table& table, std::span<const PartitionRecord> partitions) override {
    Transaction transaction(db_of(table), kWrite);
    const std::int64_t id = id_of(table);
    for (const char* sql : {"DELETE FROM partitions WHERE table_id = ? AND name = ?",
                            "DELETE FROM statistics WHERE table_id = ? AND partition_name = ?"}) {
      Statement remove(db_of(table), sql);
      for (const PartitionRecord& partition : partitions) remove.run({id, partition.name});
    }
    transaction.commit();
  }

  RecordedStatistics statistics(const Table& table, const std::string& partition) override {
    Statement rows(
        db_of(table),
        "SELECT column_name, figure, value FROM statistics WHERE table_id = ? AND partition_name = ?",
        {id_of(table), partition});
    RecordedStatistics found;
    while (rows.step()) found[rows.text(0)][rows.text(1)] = rows.text(2);
    return found;
  }

  void set_statistics(const Table& table, const std::string& partition,
                      const RecordedStatistics& statistics) override {
    Connection& db = db_of(table);
    Transaction transaction(db, kWrite);
    const std::int64_t id = id_of(table);
    Statement(db, "DELETE FROM statistics WHERE table_id = ? AND partition_name = ?").run({id, partition});
    Statement insert(db, "INSERT INTO statistics VALUES (?, ?, ?, ?, ?)");
    for (const auto& [column, figures] : statistics) {
      for (const auto& [figure, value] : figures) insert.run({id, partition, column, figure, value});
    }
    transaction.commit();
  }

  void change_atomically(const std::string& mark, const std::function<void()>& changes) override {
    std::optional<Transaction> of_temporary;
    if (temporary_) of_temporary.emplace(*temporary_, kWrite);
    Transaction transaction(db(), kWrite);
    changes();
    if (!mark.empty()) Statement(db(), "INSERT INTO marks VALUES (?)").run({mark});
    transaction.commit();
    if (of_temporary) of_temporary->commit();
  }

  bool has_mark(const std::string& mark) override {
    return exists() && Statement(db(), "SELECT 1 FROM marks WHERE mark = ?", {mark}).step();
  }

  void drop_mark(const std::string& mark) override {
    Statement(db(), "DELETE FROM marks WHERE mark = ?").run({mark});
  }

  std::int64_t revision() override {
    if (!exists()) return -1;
    Statement row(db(), "PRAGMA data_version");
    row.step();
    return row.integer(0);
  }

  std::vector<DataFolder> data_folders() override {
    std::vector<DataFolder> folders;
    for (Connection* db : connections()) {
      Statement rows(
          *db,
          "SELECT db || '.' || name, location, external FROM tables WHERE location IS NOT NULL UNION ALL "
          "SELECT db || '.' || t.name, p.location, external FROM partitions p INDEXED BY moved_partitions "
          "JOIN tables t ON id = table_id WHERE p.location IS NOT NULL");
      while (rows.step()) {
        folders.push_back(
            {rows.text(0), restored(rows.text(1)), rows.integer(2) != 0, db == temporary_.get()});
      }
    }
    return folders;
  }

 private:
  bool exists() { return connection_ || local_files_->status(path_); }

  Connection& db() {
    if (connection_) return *connection_;
    local_files_->make_directories(warehouse_);
    connection_ = sqlite::open_metastore(path_);
    return *connection_;
  }

  Connection& db_of(const Table& table) {
    if (!table.temporary) return db();
    if (!temporary_) temporary_ = sqlite::open_metastore(sqlite::kInMemory);
    return *temporary_;
  }

  /// Those that hold anything.
  std::vector<Connection*> connections() {
    std::vector<Connection*> open;
    if (exists()) open.push_back(&db());
    if (temporary_) open.push_back(temporary_.get());
    return open;
  }

  [[nodiscard]] std::string stored(const std::string& location) const {
    if (!is_within(location, warehouse_)) return location;
    return location.substr(std::min(location.size(), location.find_first_not_of('/', warehouse_.size())));
  }

  [[nodiscard]] std::string restored(const std::string& location) const {
    return location.starts_with('/') || Uri::parse(location) ? location
                                                             : child_location(warehouse_, location);
  }

  void require_database_of(const Table& table) {
    if (find_database(table.database)) return;
    throw Error(ErrorCode::kUnknownName, "database '" + table.database + "' no longer exists");
  }

  std::optional<std::int64_t> find_id(const Table& table) {
    Statement row(db_of(table), "SELECT id FROM tables WHERE db = ? AND name = ?",
                  {table.database, table.name});
    return row.step() ? std::optional(row.integer(0)) : std::nullopt;
  }

  std::int64_t id_of(const Table& table) {
    if (const std::optional<std::int64_t> id = find_id(table)) return *id;
    throw Error(ErrorCode::kUnknownName, "table '" + table.full_name() + "' no longer exists");
  }

  static std::string implied_location(const Table& table, std::string_view partition) {
    return table.view_text ? "" : child_location(table.location, partition);
  }

  std::vector<PartitionRecord> read_partitions(const Table& table, const std::string& first,
                                               const std::string& last,
                                               const std::function<bool(std::string_view)>& accepts) {
    Connection& db = db_of(table);
    const Transaction snapshot(db, kRead);
    const std::int64_t id = find_id(table).value_or(0);
    Statement rows(db,
                   "SELECT name, location, layout FROM partitions "
                   "WHERE table_id = ? AND name BETWEEN ? AND ? ORDER BY name",
                   {id, first, last});
    std::map<std::int64_t, std::shared_ptr<const Table>> layouts{{0, nullptr}};
    std::vector<PartitionRecord> records;
    while (rows.step()) {
      const std::string_view name = rows.view(0);
      if (accepts && !accepts(name)) continue;
      const auto [layout, is_new] = layouts.try_emplace(rows.integer(2));
      if (is_new) {
        layout->second =
            std::make_shared<const Table>(with_layout(table, sqlite::read_definition(db, id, layout->first)));
      }
      records.push_back({std::string(name),
                         rows.is_null(1) ? implied_location(table, name) : restored(rows.text(1)),
                         layout->second});
    }
    return records;
  }

  void write_partitions(const char* sql, const Table& table, std::span<const PartitionRecord> partitions) {
    Connection& db = db_of(table);
    Transaction transaction(db, kWrite);
    const std::int64_t id = id_of(table);
    std::map<const Table*, std::int64_t> layouts{{nullptr, 0}};
    Statement write(db, sql);
    for (const auto& [name, location, layout] : partitions) {
      const auto [number, is_new] = layouts.try_emplace(layout.get());
      if (is_new && layout_entries(*layout) != layout_entries(table))
        number->second = sqlite::layout_number(db, id, layout_entries(*layout));
      write.run({id, name, null_unless(location != implied_location(table, name), stored(location)),
                 number->second});
    }
    transaction.commit();
  }

  std::string warehouse_;
  std::string path_;
  /// SQLite reaches its file directly, whatever file system the tables are behind.
  std::shared_ptr<FileSystem> local_files_ = make_local_file_system();
  std::unique_ptr<Connection> connection_;
  std::unique_ptr<Connection> temporary_;
};

}  // namespace

std::unique_ptr<Catalog> make_sqlite_catalog(const std::string& warehouse) {
  return std::make_unique<SqliteCatalog>(warehouse);
}

}  // namespace jaldi
