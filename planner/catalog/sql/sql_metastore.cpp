#include "planner/catalog/sql/sql_metastore.h"

#include <algorithm>

#include "planner/catalog/table_entries.h"
#include "runtime/error.h"
#include "runtime/io/paths.h"
#include "runtime/io/uri.h"

// A definition is a list of entries: number 0 is a table's own, and each of the others is a layout that some
// of its partitions have kept. A partition's location is NULL where its name implies it.

namespace jaldi {
namespace {

using enum SqlConnection::Access;

constexpr std::int64_t kFormatVersion = 1;

SqlParameter null_unless(bool present, SqlParameter value) { return present ? value : nullptr; }

class SqlMetastore final : public Metastore {
 public:
  explicit SqlMetastore(SqlStore store) : store_(std::move(store)) {}

  std::optional<Database> find_database(const std::string& name) override {
    if (!exists()) {
      if (name != kDefaultDatabase) return std::nullopt;
      return Database{name, "", store_.movable_folder};
    }
    const SqlTransaction snapshot(db(), kRead);
    std::optional<Database> database;
    db().run("SELECT comment, location, managed_location, owner FROM #databases WHERE name = ?", {name},
             [&](const SqlRow& row) {
               database = {name, row.text(0), restored(row.text(1)), row.text(2), row.text(3)};
             });
    if (!database) return std::nullopt;
    db().run("SELECT `key`, value FROM #database_properties WHERE db = ?", {name},
             [&](const SqlRow& row) { database->properties[row.text(0)] = row.text(1); });
    return database;
  }

  std::vector<std::string> database_names() override {
    if (!exists()) return {std::string(kDefaultDatabase)};
    return texts("SELECT name FROM #databases ORDER BY name", {});
  }

  bool create_database(const Database& database) override {
    SqlTransaction transaction(db(), kWrite);
    if (db().run("INSERT INTO #databases (name) VALUES (?) ON CONFLICT DO NOTHING", {database.name}) == 0)
      return false;
    alter_database(database);
    transaction.commit();
    return true;
  }

  void alter_database(const Database& database) override {
    SqlTransaction transaction(db(), kWrite);
    db().run(
        "UPDATE #databases SET comment = ?, location = ?, managed_location = ?, owner = ? WHERE name = ?",
        {database.comment, stored(database.location), database.managed_location, database.owner,
         database.name});
    db().run("DELETE FROM #database_properties WHERE db = ?", {database.name});
    for (const auto& [key, value] : database.properties)
      db().run("INSERT INTO #database_properties VALUES (?, ?, ?)", {database.name, key, value});
    transaction.commit();
  }

  bool drop_database(const std::string& name) override {
    SqlTransaction transaction(db(), kWrite);
    if (!table_names(name).empty()) return false;
    db().run("DELETE FROM #databases WHERE name = ?", {name});
    transaction.commit();
    return true;
  }

  std::optional<Table> find_table(const std::string& database, const std::string& name) override {
    if (!exists()) return std::nullopt;
    const SqlTransaction snapshot(db(), kRead);
    std::optional<Table> table;
    db().run("SELECT id, location, `external` FROM #tables WHERE db = ? AND name = ?", {database, name},
             [&](const SqlRow& row) {
               table = {.database = database, .name = name, .external = row.integer(2) != 0};
               if (!row.is_null(1)) table->location = restored(row.text(1));
               read_entries(read_definition(row.integer(0), 0), *table);
             });
    return table;
  }

  std::vector<std::string> table_names(const std::string& database) override {
    if (!exists()) return {};
    return texts("SELECT name FROM #tables WHERE db = ? ORDER BY name", {database});
  }

  bool create_table(const Table& table) override {
    SqlTransaction transaction(db(), kWrite);
    if (find_id(table)) return false;
    db().run("INSERT INTO #tables (db, name) VALUES (?, ?)", {table.database, table.name});
    alter_table(table, table);
    transaction.commit();
    return true;
  }

  void alter_table(const Table& before, const Table& after) override {
    SqlTransaction transaction(db(), kWrite);
    if (!db().find_integer("SELECT 1 FROM #databases WHERE name = ?", {after.database}))
      throw Error(ErrorCode::kUnknownName, "database '" + after.database + "' no longer exists");
    const std::int64_t id = id_of(before);
    db().run("UPDATE #tables SET db = ?, name = ?, location = ?, `external` = ? WHERE id = ?",
             {after.database, after.name, null_unless(!after.view_text, stored(after.location)),
              std::int64_t{after.external}, id});
    write_definition(id, 0, table_entries(after));
    transaction.commit();
  }

  void drop_table(const Table& table) override {
    SqlTransaction transaction(db(), kWrite);
    db().run("DELETE FROM #tables WHERE db = ? AND name = ?", {table.database, table.name});
    transaction.commit();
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
    write_partitions("INSERT INTO #partitions VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", table, partitions);
  }

  void alter_partitions(const Table& table, std::span<const PartitionRecord> partitions) override {
    write_partitions("REPLACE INTO #partitions VALUES (?, ?, ?, ?)", table, partitions);
  }

  void drop_partitions(const Table& table, std::span<const PartitionRecord> partitions) override {
    SqlTransaction transaction(db(), kWrite);
    const std::int64_t id = id_of(table);
    for (const PartitionRecord& partition : partitions) {
      db().run("DELETE FROM #partitions WHERE table_id = ? AND name = ?", {id, partition.name});
      drop_statistics(id, partition.name);
    }
    transaction.commit();
  }

  RecordedStatistics statistics(const Table& table, const std::string& partition) override {
    RecordedStatistics found;
    db().run("SELECT column_name, figure, value FROM #statistics WHERE table_id = ? AND partition_name = ?",
             {id_of(table), partition},
             [&](const SqlRow& row) { found[row.text(0)][row.text(1)] = row.text(2); });
    return found;
  }

  void set_statistics(const Table& table, const std::string& partition,
                      const RecordedStatistics& statistics) override {
    SqlTransaction transaction(db(), kWrite);
    const std::int64_t id = id_of(table);
    drop_statistics(id, partition);
    for (const auto& [column, figures] : statistics) {
      for (const auto& [figure, value] : figures)
        db().run("INSERT INTO #statistics VALUES (?, ?, ?, ?, ?)", {id, partition, column, figure, value});
    }
    transaction.commit();
  }

  void change_atomically(const std::string& mark, const std::function<void()>& changes) override {
    SqlTransaction transaction(db(), kWrite);
    changes();
    if (!mark.empty()) db().run("INSERT INTO #marks VALUES (?)", {mark});
    transaction.commit();
  }

  bool has_mark(const std::string& mark) override {
    if (!exists()) return false;
    // A server may still be at work on the commit of a client that it has lost.
    const SqlTransaction after_other_writers(db(), store_.is_on_server ? kWrite : kRead);
    return db().find_integer("SELECT 1 FROM #marks WHERE mark = ?", {mark}).has_value();
  }

  void drop_mark(const std::string& mark) override { db().run("DELETE FROM #marks WHERE mark = ?", {mark}); }

  std::int64_t revision() override { return exists() ? db().revision() : -1; }

  std::vector<DataFolder> data_folders() override {
    if (!exists()) return {};
    std::vector<DataFolder> folders;
    db().run(
        "SELECT db, name, location, `external` FROM #tables WHERE location IS NOT NULL UNION ALL "
        "SELECT db, t.name, p.location, `external` FROM #partitions p INDEXED BY moved_partitions "
        "JOIN #tables t ON id = table_id WHERE p.location IS NOT NULL",
        {}, [&](const SqlRow& row) {
          folders.push_back({row.text(0) + "." + row.text(1), restored(row.text(2)), row.integer(3) != 0});
        });
    return folders;
  }

 private:
  bool exists() {
    if (!connection_) connection_ = store_.connect(false);
    return connection_ != nullptr;
  }

  SqlConnection& db() {
    if (!connection_) connection_ = store_.connect(true);
    return *connection_;
  }

  std::vector<std::string> texts(const char* sql, SqlConnection::Parameters parameters) {
    std::vector<std::string> found;
    db().run(sql, parameters, [&](const SqlRow& row) { found.push_back(row.text(0)); });
    return found;
  }

  [[nodiscard]] std::string stored(const std::string& location) const {
    const std::string& folder = store_.movable_folder;
    if (folder.empty() || !is_within(location, folder)) return location;
    return location.substr(std::min(location.size(), location.find_first_not_of('/', folder.size())));
  }

  [[nodiscard]] std::string restored(const std::string& location) const {
    const bool is_whole = store_.movable_folder.empty() || location.starts_with('/') || Uri::parse(location);
    return is_whole ? location : child_location(store_.movable_folder, location);
  }

  std::optional<std::int64_t> find_id(const Table& table) {
    return db().find_integer("SELECT id FROM #tables WHERE db = ? AND name = ?",
                             {table.database, table.name});
  }

  std::int64_t id_of(const Table& table) {
    if (const std::optional<std::int64_t> id = find_id(table)) return *id;
    throw Error(ErrorCode::kUnknownName, "table '" + table.full_name() + "' no longer exists");
  }

  void drop_statistics(std::int64_t table, const std::string& partition) {
    db().run("DELETE FROM #statistics WHERE table_id = ? AND partition_name = ?", {table, partition});
  }

  TableEntries read_definition(std::int64_t table, std::int64_t number) {
    TableEntries entries;
    db().run(
        "SELECT role, name, detail FROM #definitions WHERE table_id = ? AND number = ? ORDER BY position",
        {table, number},
        [&](const SqlRow& row) { entries.push_back({row.text(0), row.text(1), row.text(2)}); });
    return entries;
  }

  void write_definition(std::int64_t table, std::int64_t number, const TableEntries& entries) {
    db().run("DELETE FROM #definitions WHERE table_id = ? AND number = ?", {table, number});
    std::int64_t position = 0;
    for (const auto& [role, name, detail] : entries) {
      db().run("INSERT INTO #definitions VALUES (?, ?, ?, ?, ?, ?)",
               {table, number, position++, role, name, detail});
    }
  }

  /// Adds the layout unless the table has it already.
  std::int64_t layout_number(std::int64_t table, const TableEntries& layout) {
    for (std::int64_t number = 1;; ++number) {
      const TableEntries known = read_definition(table, number);
      if (known.empty()) write_definition(table, number, layout);
      if (known.empty() || known == layout) return number;
    }
  }

  static std::string implied_location(const Table& table, std::string_view partition) {
    return table.view_text ? "" : child_location(table.location, partition);
  }

  std::vector<PartitionRecord> read_partitions(const Table& table, const std::string& first,
                                               const std::string& last,
                                               const std::function<bool(std::string_view)>& accepts) {
    const SqlTransaction snapshot(db(), kRead);
    const std::int64_t id = find_id(table).value_or(0);
    std::map<std::int64_t, std::shared_ptr<const Table>> layouts{{0, nullptr}};
    std::vector<PartitionRecord> records;
    const auto add = [&](const SqlRow& row) {
      const std::string_view name = row.view(0);
      if (accepts && !accepts(name)) return;
      const auto [layout, is_new] = layouts.try_emplace(row.integer(2));
      if (is_new)
        layout->second =
            std::make_shared<const Table>(with_layout(table, read_definition(id, layout->first)));
      records.push_back({std::string(name),
                         row.is_null(1) ? implied_location(table, name) : restored(row.text(1)),
                         layout->second});
    };
    db().run(
        "SELECT name, location, layout FROM #partitions WHERE table_id = ? AND name BETWEEN ? AND ? "
        "ORDER BY name",
        {id, first, last}, add);
    return records;
  }

  void write_partitions(const char* sql, const Table& table, std::span<const PartitionRecord> partitions) {
    SqlTransaction transaction(db(), kWrite);
    const std::int64_t id = id_of(table);
    std::map<const Table*, std::int64_t> layouts{{nullptr, 0}};
    for (const auto& [name, location, layout] : partitions) {
      const auto [number, is_new] = layouts.try_emplace(layout.get());
      if (is_new && layout_entries(*layout) != layout_entries(table))
        number->second = layout_number(id, layout_entries(*layout));
      db().run(sql, {id, name, null_unless(location != implied_location(table, name), stored(location)),
                     number->second});
    }
    transaction.commit();
  }

  SqlStore store_;
  std::unique_ptr<SqlConnection> connection_;
};

}  // namespace

std::unique_ptr<Metastore> make_sql_metastore(SqlStore store) {
  return std::make_unique<SqlMetastore>(std::move(store));
}

void check_metastore_format(std::int64_t version, const std::string& name) {
  if (version <= kFormatVersion) return;
  throw Error(ErrorCode::kUnsupported, "the metastore '" + name + "' has format version " +
                                           std::to_string(version) + ", which needs a newer jaldi");
}

}  // namespace jaldi
