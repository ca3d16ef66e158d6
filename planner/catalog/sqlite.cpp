#include "planner/catalog/sqlite.h"

#include <sqlite3.h>
#include <unistd.h>

#include "runtime/error.h"

namespace jaldi::sqlite {
namespace {

constexpr int kLockWaitMilliseconds = 60'000;
constexpr int kRetryMilliseconds = 5;

std::string immutable_uri(const std::string& path) {
  std::string uri = "file://";
  for (const char c : path) uri += c == '%' ? "%25" : c == '?' ? "%3F" : c == '#' ? "%23" : std::string(1, c);
  return uri + "?immutable=1";
}

/// Even a reader of a write-ahead log must be able to create it, unless it is there already.
bool is_frozen(const std::string& path) {
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  return access(folder.c_str(), W_OK) != 0 && access((path + "-wal").c_str(), F_OK) != 0;
}

}  // namespace

Connection::Connection(std::string path) : path_(std::move(path)), handle_(nullptr, sqlite3_close_v2) {
  if (path_ != kInMemory && is_frozen(path_)) {
    open(immutable_uri(path_), SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
  } else {
    open(path_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  }
  sqlite3_busy_timeout(handle_.get(), kLockWaitMilliseconds);
}

void Connection::open(const std::string& name, int flags) {
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(name.c_str(), &handle, flags, nullptr);
  handle_.reset(handle);
  if (status != SQLITE_OK) fail();
}

void Connection::execute(const char* script) {
  if (sqlite3_exec(handle_.get(), script, nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

void Connection::use_write_ahead_log() {
  // When two processes switch at once, SQLite fails one of them without waiting.
  for (int waited = 0; waited < kLockWaitMilliseconds; waited += kRetryMilliseconds) {
    const int status = sqlite3_exec(handle_.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
    if (status == SQLITE_OK) return;
    if (status != SQLITE_BUSY) break;
    sqlite3_sleep(kRetryMilliseconds);
  }
  fail();
}

int Connection::changes() const { return sqlite3_changes(handle_.get()); }

void Connection::fail() const {
  throw Error(ErrorCode::kIo, "cannot use the metastore '" + path_ + "': " + sqlite3_errmsg(handle_.get()));
}

Statement::Statement(Connection& connection, const char* sql, std::initializer_list<Parameter> parameters)
    : connection_(connection), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* handle = nullptr;
  if (sqlite3_prepare_v2(connection.handle_.get(), sql, -1, &handle, nullptr) != SQLITE_OK) connection.fail();
  handle_.reset(handle);
  bind(parameters);
}

void Statement::bind(std::initializer_list<Parameter> parameters) {
  int index = 0;
  for (const Parameter& parameter : parameters) {
    int status = sqlite3_bind_null(handle_.get(), ++index);
    if (const auto* number = std::get_if<std::int64_t>(&parameter)) {
      status = sqlite3_bind_int64(handle_.get(), index, *number);
    } else if (const auto* text = std::get_if<std::string_view>(&parameter)) {
      status = sqlite3_bind_text64(handle_.get(), index, text->empty() ? "" : text->data(), text->size(),
                                   SQLITE_TRANSIENT, SQLITE_UTF8);
    }
    if (status != SQLITE_OK) connection_.fail();
  }
}

bool Statement::step() {
  const int status = sqlite3_step(handle_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) connection_.fail();
  return status == SQLITE_ROW;
}

void Statement::run(std::initializer_list<Parameter> parameters) {
  sqlite3_reset(handle_.get());
  bind(parameters);
  step();
}

bool Statement::is_null(int column) const {
  return sqlite3_column_type(handle_.get(), column) == SQLITE_NULL;
}

std::int64_t Statement::integer(int column) const { return sqlite3_column_int64(handle_.get(), column); }

std::string_view Statement::view(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
  return bytes ? std::string_view(bytes, sqlite3_column_bytes(handle_.get(), column)) : "";
}

Transaction::Transaction(Connection& connection, Access access)
    : connection_(connection), is_nested_(!sqlite3_get_autocommit(connection.handle_.get())) {
  // A reader that turns into a writer cannot wait for the lock, so a writer takes it at the start.
  connection.execute(is_nested_                 ? "SAVEPOINT nested"
                     : access == Access::kWrite ? "BEGIN IMMEDIATE"
                                                : "BEGIN");
}

Transaction::~Transaction() {
  sqlite3* handle = connection_.handle_.get();
  if (is_committed_ || sqlite3_get_autocommit(handle)) return;
  sqlite3_exec(handle, is_nested_ ? "ROLLBACK TO nested; RELEASE nested" : "ROLLBACK", nullptr, nullptr,
               nullptr);
}

void Transaction::commit() {
  connection_.execute(is_nested_ ? "RELEASE nested" : "COMMIT");
  is_committed_ = true;
}

}  // namespace jaldi::sqlite
