#include "planner/catalog/sql/sqlite.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_replace.h>
#include <sqlite3.h>
#include <unistd.h>

#include "planner/catalog/location.h"
#include "planner/catalog/sql/sql_metastore.h"
#include "runtime/error.h"
#include "runtime/io/file_system.h"

namespace jaldi {
namespace {

/// Hive hides it for its first character, and no table or database can have a folder of this name.
constexpr std::string_view kFileName = ".jaldi-metastore.sqlite";
constexpr const char* kInMemory = ":memory:";
constexpr int kLockWaitMilliseconds = 60'000;
constexpr int kRetryMilliseconds = 5;

constexpr const char* kSqliteSchema = R"(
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

std::string immutable_uri(const std::string& path) {
  return "file://" + absl::StrReplaceAll(path, {{"%", "%25"}, {"?", "%3F"}, {"#", "%23"}}) + "?immutable=1";
}

/// Even a reader of a write-ahead log must be able to create it, unless it is there already.
bool is_frozen(const std::string& path) {
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  return access(folder.c_str(), W_OK) != 0 && access((path + "-wal").c_str(), F_OK) != 0;
}

class SqliteConnection final : public SqlConnection {
 public:
  explicit SqliteConnection(std::string path) : path_(std::move(path)) {
    if (path_ != kInMemory && is_frozen(path_)) {
      open(immutable_uri(path_), SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
    } else {
      open(path_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    }
    sqlite3_busy_timeout(handle_.get(), kLockWaitMilliseconds);
    // Commits are synced with the log's checkpoints. A power cut may lose the last ones, but harms no others.
    execute("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL");
    if (has_tables()) return;
    use_write_ahead_log();
    SqlTransaction transaction(*this, Access::kWrite);
    if (!has_tables()) execute(kSqliteSchema);
    transaction.commit();
  }

  std::int64_t run(const char* sql, Parameters parameters, const RowHandler& on_row) override {
    sqlite3_stmt* statement = prepared(sql);
    const absl::Cleanup reset = [statement] { sqlite3_reset(statement); };
    int index = 0;
    for (const SqlParameter& parameter : parameters) bind(statement, ++index, parameter);
    std::vector<std::optional<std::string_view>> values(sqlite3_column_count(statement));
    for (int status = 0; (status = sqlite3_step(statement)) != SQLITE_DONE;) {
      if (status != SQLITE_ROW) fail();
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = value_of(statement, static_cast<int>(i));
      on_row(SqlRow(values));
    }
    return sqlite3_changes(handle_.get());
  }

  std::int64_t revision() override { return find_integer("PRAGMA data_version").value(); }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype([](sqlite3_stmt* s) { sqlite3_finalize(s); })>;

  // A reader that turns into a writer cannot wait for the lock, so a writer takes it at the start.
  void begin(Access access) override { execute(access == Access::kWrite ? "BEGIN IMMEDIATE" : "BEGIN"); }
  void commit() override { execute("COMMIT"); }
  void roll_back() noexcept override { sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }

  void open(const std::string& name, int flags) {
    sqlite3* handle = nullptr;
    const int status = sqlite3_open_v2(name.c_str(), &handle, flags, nullptr);
    handle_.reset(handle);
    if (status != SQLITE_OK) fail();
  }

  bool has_tables() {
    const std::int64_t version = find_integer("PRAGMA user_version").value();
    check_metastore_format(version, path_);
    return version > 0;
  }

  /// Under it, readers and a writer do not block one another.
  void use_write_ahead_log() {
    // When two processes switch at once, SQLite fails one of them without waiting.
    for (int waited = 0; waited < kLockWaitMilliseconds; waited += kRetryMilliseconds) {
      const int status = sqlite3_exec(handle_.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
      if (status == SQLITE_OK) return;
      if (status != SQLITE_BUSY) break;
      sqlite3_sleep(kRetryMilliseconds);
    }
    fail();
  }

  void execute(const char* script) {
    if (sqlite3_exec(handle_.get(), script, nullptr, nullptr, nullptr) != SQLITE_OK) fail();
  }

  sqlite3_stmt* prepared(const char* sql) {
    Statement& statement = statements_[sql];
    if (statement) return statement.get();
    sqlite3_stmt* made = nullptr;
    const std::string plain = absl::StrReplaceAll(sql, {{"#", ""}});
    if (sqlite3_prepare_v2(handle_.get(), plain.c_str(), -1, &made, nullptr) != SQLITE_OK) fail();
    statement.reset(made);
    return made;
  }

  void bind(sqlite3_stmt* statement, int index, const SqlParameter& parameter) {
    int status = sqlite3_bind_null(statement, index);
    if (const auto* number = std::get_if<std::int64_t>(&parameter)) {
      status = sqlite3_bind_int64(statement, index, *number);
    } else if (const auto* text = std::get_if<std::string_view>(&parameter)) {
      status = sqlite3_bind_text64(statement, index, text->empty() ? "" : text->data(), text->size(),
                                   SQLITE_TRANSIENT, SQLITE_UTF8);
    }
    if (status != SQLITE_OK) fail();
  }

  static std::optional<std::string_view> value_of(sqlite3_stmt* statement, int column) {
    if (sqlite3_column_type(statement, column) == SQLITE_NULL) return std::nullopt;
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
    return bytes ? std::string_view(bytes, sqlite3_column_bytes(statement, column)) : "";
  }

  [[noreturn]] void fail() const {
    throw Error(ErrorCode::kIo, "cannot use the metastore '" + path_ + "': " + sqlite3_errmsg(handle_.get()));
  }

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close_v2};
  std::map<const char*, Statement> statements_;
};

}  // namespace

std::unique_ptr<Metastore> make_sqlite_metastore(const std::string& warehouse) {
  const std::string folder = absolute_location(warehouse);
  // SQLite reaches its file directly, whatever file system the tables are behind.
  const auto connect = [folder, files = make_local_file_system()](bool must_exist) {
    const std::string path = child_location(folder, kFileName);
    if (must_exist) files->make_directories(folder);
    return must_exist || files->status(path) ? std::make_unique<SqliteConnection>(path) : nullptr;
  };
  return make_sql_metastore({connect, folder});
}

std::unique_ptr<Metastore> make_metastore_in_memory() {
  return make_sql_metastore({[](bool) { return std::make_unique<SqliteConnection>(kInMemory); }});
}

}  // namespace jaldi
