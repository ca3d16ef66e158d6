#include <algorithm>

#include "planner/catalog/catalog.h"
#include "planner/catalog/location.h"
#include "planner/catalog/sqlite.h"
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
constexpr std::int64_t kFormatVersion = 1;

// A location inside the warehouse is stored relative to it. A partition's is NULL where its name implies it.
constexpr const char* kSchema = R"(
  CREATE TABLE databases (name TEXT PRIMARY KEY, comment TEXT NOT NULL, location TEXT NOT NULL);
  CREATE TABLE tables (
    id INTEGER PRIMARY KEY, db TEXT NOT NULL REFERENCES databases, name TEXT NOT NULL, format TEXT NOT NULL,
    location TEXT, external INTEGER NOT NULL, buckets INTEGER, bucketing_version INTEGER,
    view_text TEXT, view_database TEXT NOT NULL, UNIQUE (db, name));
  CREATE TABLE columns (
    table_id INTEGER REFERENCES tables ON DELETE CASCADE, role TEXT, position INTEGER,
    name TEXT NOT NULL, detail TEXT NOT NULL, comment TEXT, PRIMARY KEY (table_id, role, position)) WITHOUT ROWID;
  CREATE TABLE properties (
    table_id INTEGER REFERENCES tables ON DELETE CASCADE, key TEXT, value TEXT NOT NULL,
    PRIMARY KEY (table_id, key)) WITHOUT ROWID;
  CREATE TABLE partitions (
    table_id INTEGER REFERENCES tables ON DELETE CASCADE, name TEXT, location TEXT,
    PRIMARY KEY (table_id, name)) WITHOUT ROWID;
  CREATE INDEX moved_partitions ON partitions (table_id) WHERE location IS NOT NULL;
  CREATE TABLE marks (mark TEXT PRIMARY KEY) WITHOUT ROWID;
  INSERT INTO databases VALUES ('default', '', '');
  PRAGMA user_version = 1;
)";

// A column's detail is its type or, for the role "sort", its direction.
constexpr std::string_view kDataRole = "data", kPartitionRole = "partition";
constexpr std::string_view kBucketRole = "bucket", kSortRole = "sort";
constexpr std::string_view kDescending = "desc";

std::vector<std::string> first_column(Statement rows) {
  std::vector<std::string> texts;
  while (rows.step()) texts.push_back(rows.text(0));
  return texts;
}

Parameter null_unless(bool present, Parameter value) { return present ? value : nullptr; }

void read_columns(Connection& db, std::int64_t id, Table& table) {
  Statement rows(
      db, "SELECT role, name, detail, comment FROM columns WHERE table_id = ? ORDER BY role, position", {id});
  while (rows.step()) {
    const std::string role = rows.text(0), name = rows.text(1), detail = rows.text(2);
    if (role == kDataRole || role == kPartitionRole) {
      (role == kDataRole ? table.columns : table.partition_columns).push_back({name, parse_type(detail)});
      if (!rows.is_null(3)) table.comments[name] = rows.text(3);
    } else if (role == kBucketRole) {
      table.bucketing.value().columns.push_back(name);
    } else {
      table.bucketing.value().sorted_by.push_back({name, detail == kDescending});
    }
  }
}

void write_columns(Connection& db, std::int64_t id, const Table& table) {
  Statement insert(db, "INSERT INTO columns VALUES (?, ?, ?, ?, ?, ?)");
  std::int64_t position = 0;
  const auto add = [&](std::string_view role, const std::string& name, std::string_view detail) {
    const auto comment = table.comments.find(name);
    insert.run({id, role, position++, name, detail,
                comment == table.comments.end() ? Parameter() : Parameter(comment->second)});
  };
  for (const Field& column : table.columns) add(kDataRole, column.name, column.type.to_string());
  for (const Field& column : table.partition_columns)
    add(kPartitionRole, column.name, column.type.to_string());
  if (!table.bucketing) return;
  for (const std::string& name : table.bucketing->columns) add(kBucketRole, name, "");
  for (const auto& column : table.bucketing->sorted_by) {
    add(kSortRole, column.name, column.descending ? kDescending : "");
  }
}

std::optional<std::int64_t> table_id(Connection& db, const Table& table) {
  Statement row(db, "SELECT id FROM tables WHERE db = ? AND name = ?", {table.database, table.name});
  return row.step() ? std::optional(row.integer(0)) : std::nullopt;
}

void delete_table(Connection& db, const Table& table) {
  Statement(db, "DELETE FROM tables WHERE db = ? AND name = ?").run({table.database, table.name});
}

class SqliteCatalog final : public Catalog {
 public:
  explicit SqliteCatalog(const std::string& warehouse)
      : warehouse_(absolute_location(warehouse)), path_(child_location(warehouse_, kFileName)) {}

  std::optional<Database> find_database(const std::string& name) override {
    if (name == kDefaultDatabase) return Database{name, "", warehouse_};
    if (!exists()) return std::nullopt;
    Statement row(db(), "SELECT comment, location FROM databases WHERE name = ?", {name});
    if (!row.step()) return std::nullopt;
    return Database{name, row.text(0), restored(row.text(1))};
  }

  std::vector<std::string> database_names() override {
    if (!exists()) return {std::string(kDefaultDatabase)};
    return first_column({db(), "SELECT name FROM databases ORDER BY name"});
  }

  bool create_database(const Database& database) override {
    Statement(db(), "INSERT OR IGNORE INTO databases VALUES (?, ?, ?)")
        .run({database.name, database.comment, stored(database.location)});
    return db().changes() > 0;
  }

  bool drop_database(const std::string& name) override {
    Transaction transaction(db(), kWrite);
    if (!table_names(name).empty()) return false;
    Statement(db(), "DELETE FROM databases WHERE name = ?").run({name});
    transaction.commit();
    return true;
  }

  std::optional<Table> find_table(const std::string& database, const std::string& name) override {
    if (!exists()) return std::nullopt;
    const Transaction snapshot(db(), kRead);
    Statement row(
        db(),
        "SELECT id, format, location, external, buckets, bucketing_version, view_text, view_database "
        "FROM tables WHERE db = ? AND name = ?",
        {database, name});
    if (!row.step()) return std::nullopt;
    Table table{.database = database, .name = name, .format = row.text(1), .external = row.integer(3) != 0};
    if (!row.is_null(2)) table.location = restored(row.text(2));
    if (!row.is_null(4)) {
      table.bucketing = Bucketing{.buckets = static_cast<std::uint32_t>(row.integer(4)),
                                  .version = static_cast<std::uint32_t>(row.integer(5))};
    }
    if (!row.is_null(6)) table.view_text = row.text(6);
    table.view_database = row.text(7);
    read_columns(db(), row.integer(0), table);
    Statement properties(db(), "SELECT key, value FROM properties WHERE table_id = ?", {row.integer(0)});
    while (properties.step()) table.properties[properties.text(0)] = properties.text(1);
    return table;
  }

  std::vector<std::string> table_names(const std::string& database) override {
    if (!exists()) return {};
    return first_column({db(), "SELECT name FROM tables WHERE db = ? ORDER BY name", {database}});
  }

  bool create_table(const Table& table) override {
    Transaction transaction(db(), kWrite);
    if (table_id(db(), table)) return false;
    insert_table(table);
    transaction.commit();
    return true;
  }

  void replace_table(const Table& table) override {
    Transaction transaction(db(), kWrite);
    delete_table(db(), table);
    insert_table(table);
    transaction.commit();
  }

  void drop_table(const Table& table) override { delete_table(db(), table); }

  std::vector<PartitionRecord> partitions(const Table& table) override {
    return read_partitions(table, {db(),
                                   "SELECT name, location FROM partitions WHERE table_id = "
                                   "(SELECT id FROM tables WHERE db = ? AND name = ?) ORDER BY name",
                                   {table.database, table.name}});
  }

  std::optional<PartitionRecord> find_partition(const Table& table, const std::string& name) override {
    const auto found =
        read_partitions(table, {db(),
                                "SELECT name, location FROM partitions WHERE table_id = "
                                "(SELECT id FROM tables WHERE db = ? AND name = ?) AND name = ?",
                                {table.database, table.name, name}});
    return found.empty() ? std::nullopt : std::optional(found.front());
  }

  void add_partitions(const Table& table, std::span<const PartitionRecord> partitions) override {
    Transaction transaction(db(), kWrite);
    const std::optional<std::int64_t> id = table_id(db(), table);
    if (!id) throw Error(ErrorCode::kUnknownName, "table '" + table.full_name() + "' no longer exists");
    Statement insert(db(), "INSERT OR IGNORE INTO partitions VALUES (?, ?, ?)");
    for (const auto& [name, location] : partitions) {
      insert.run(
          {*id, name, null_unless(location != child_location(table.location, name), stored(location))});
    }
    transaction.commit();
  }

  void change_atomically(const std::string& mark, const std::function<void()>& changes) override {
    Transaction transaction(db(), kWrite);
    changes();
    if (!mark.empty()) Statement(db(), "INSERT INTO marks VALUES (?)").run({mark});
    transaction.commit();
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
    if (!exists()) return {};
    Statement rows(
        db(),
        "SELECT db || '.' || name, location, external FROM tables WHERE location IS NOT NULL UNION ALL "
        "SELECT db || '.' || t.name, p.location, external FROM partitions p INDEXED BY moved_partitions "
        "JOIN tables t ON id = table_id WHERE p.location IS NOT NULL");
    std::vector<DataFolder> folders;
    while (rows.step()) folders.push_back({rows.text(0), restored(rows.text(1)), rows.integer(2) != 0});
    return folders;
  }

 private:
  bool exists() { return connection_ || local_files_->status(path_); }

  Connection& db() {
    if (connection_) return *connection_;
    local_files_->make_directories(warehouse_);
    auto connection = std::make_unique<Connection>(path_);
    // Commits are synced with the log's checkpoints. A power cut may lose the last ones, but harms no others.
    connection->execute("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL");
    if (format_version(*connection) == 0) initialise(*connection);
    connection_ = std::move(connection);
    return *connection_;
  }

  std::int64_t format_version(Connection& connection) const {
    Statement row(connection, "PRAGMA user_version");
    row.step();
    if (row.integer(0) <= kFormatVersion) return row.integer(0);
    throw Error(ErrorCode::kUnsupported, "the metastore '" + path_ + "' has format version " + row.text(0) +
                                             ", which needs a newer jaldi");
  }

  void initialise(Connection& connection) const {
    connection.use_write_ahead_log();
    Transaction transaction(connection, kWrite);
    if (format_version(connection) == 0) connection.execute(kSchema);
    transaction.commit();
  }

  [[nodiscard]] std::string stored(const std::string& location) const {
    if (!is_within(location, warehouse_)) return location;
    return location.substr(std::min(location.size(), location.find_first_not_of('/', warehouse_.size())));
  }

  [[nodiscard]] std::string restored(const std::string& location) const {
    return location.starts_with('/') || Uri::parse(location) ? location
                                                             : child_location(warehouse_, location);
  }

  void insert_table(const Table& table) {
    if (!find_database(table.database)) {
      throw Error(ErrorCode::kUnknownName, "database '" + table.database + "' no longer exists");
    }
    const Bucketing bucketing = table.bucketing.value_or(Bucketing{});
    Statement(db(), "INSERT INTO tables VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
        .run({table.database, table.name, table.format, null_unless(!table.view_text, stored(table.location)),
              std::int64_t{table.external}, null_unless(table.bucketing.has_value(), bucketing.buckets),
              bucketing.version, null_unless(table.view_text.has_value(), table.view_text.value_or("")),
              table.view_database});
    const std::int64_t id = *table_id(db(), table);
    write_columns(db(), id, table);
    Statement insert(db(), "INSERT INTO properties VALUES (?, ?, ?)");
    for (const auto& [key, value] : table.properties) insert.run({id, key, value});
  }

  [[nodiscard]] std::vector<PartitionRecord> read_partitions(const Table& table, Statement rows) const {
    std::vector<PartitionRecord> records;
    while (rows.step()) {
      std::string name = rows.text(0);
      std::string location = rows.is_null(1) ? child_location(table.location, name) : restored(rows.text(1));
      records.push_back({std::move(name), std::move(location)});
    }
    return records;
  }

  std::string warehouse_;
  std::string path_;
  /// SQLite reaches its file directly, whatever file system the tables are behind.
  std::shared_ptr<FileSystem> local_files_ = make_local_file_system();
  std::unique_ptr<Connection> connection_;
};

}  // namespace

std::unique_ptr<Catalog> make_sqlite_catalog(const std::string& warehouse) {
  return std::make_unique<SqliteCatalog>(warehouse);
}

}  // namespace jaldi
