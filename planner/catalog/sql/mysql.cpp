#include "planner/catalog/sql/mysql.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <dlfcn.h>
#include <mariadb/mysql.h>
#include <mariadb/mysqld_error.h>

#include <array>

#include "planner/catalog/location.h"
#include "planner/catalog/sql/sql_metastore.h"
#include "runtime/error.h"
#include "runtime/overloaded.h"

namespace jaldi {
namespace {

constexpr unsigned kConnectSeconds = 10;
constexpr unsigned kAnswerSeconds = 600;

// All text is bytes, so that names compare as they do in SQLite. A key may have 3,072 of them.
constexpr std::array kMysqlSchema{
    "#databases (name VARBINARY(255) PRIMARY KEY, comment LONGBLOB, location BLOB, managed_location BLOB, "
    "owner BLOB)",
    "#database_properties (db VARBINARY(255), `key` VARBINARY(2048), value LONGBLOB NOT NULL, "
    "PRIMARY KEY (db, `key`), FOREIGN KEY (db) REFERENCES #databases (name) ON DELETE CASCADE)",
    "#tables (id BIGINT AUTO_INCREMENT PRIMARY KEY, db VARBINARY(255) NOT NULL, name VARBINARY(255) NOT "
    "NULL, "
    "location BLOB, `external` TINYINT, UNIQUE (db, name))",
    "#definitions (table_id BIGINT, number INT, position INT, role BLOB NOT NULL, name LONGBLOB NOT NULL, "
    "detail LONGBLOB NOT NULL, PRIMARY KEY (table_id, number, position), "
    "FOREIGN KEY (table_id) REFERENCES #tables (id) ON DELETE CASCADE)",
    "#partitions (table_id BIGINT, name VARBINARY(2048), location BLOB, layout INT NOT NULL, "
    "PRIMARY KEY (table_id, name), INDEX moved_partitions (location(1)), "
    "FOREIGN KEY (table_id) REFERENCES #tables (id) ON DELETE CASCADE)",
    "#statistics (table_id BIGINT, partition_name VARBINARY(2048), column_name VARBINARY(767), "
    "figure VARBINARY(128), value LONGBLOB NOT NULL, PRIMARY KEY (table_id, partition_name, column_name, "
    "figure), "
    "FOREIGN KEY (table_id) REFERENCES #tables (id) ON DELETE CASCADE)",
    "#marks (mark VARBINARY(255) PRIMARY KEY)",
    // Its one row comes last, and is every writer's lock.
    "#state (name VARBINARY(16) PRIMARY KEY, version INT NOT NULL, revision BIGINT NOT NULL)",
};

/// Text goes as hexadecimal digits, which no setting of the server can take for anything else.
std::string in_mysql_dialect(std::string_view sql, SqlConnection::Parameters parameters) {
  const std::string gapped =
      absl::StrReplaceAll(sql, {{"#", "jaldi_"},
                                {"ON CONFLICT DO NOTHING", "ON DUPLICATE KEY UPDATE name = name"},
                                {"INDEXED BY moved_partitions", ""}});
  const Overloaded literal{[](std::nullptr_t) { return std::string("NULL"); },
                           [](std::int64_t number) { return std::to_string(number); },
                           [](std::string_view text) { return "X'" + absl::BytesToHexString(text) + "'"; }};
  std::string filled;
  const SqlParameter* parameter = parameters.begin();
  for (const char c : gapped) c == '?' ? filled += std::visit(literal, *parameter++) : filled += c;
  return filled;
}

/// MySQL's way to log in is a library beside the client's own.
std::string login_plugin_folder() {
  Dl_info library{};
  dladdr(mysql_get_client_info(), &library);
  return child_location(parent_location(library.dli_fname), "plugin");
}

class MysqlConnection final : public SqlConnection {
 public:
  MysqlConnection(MysqlAddress address, const std::string& warehouse) : address_(std::move(address)) {
    connect();
    if (!try_send("SELECT 1 FROM jaldi_state LIMIT 0") && mysql_errno(handle_.get()) != ER_NO_SUCH_TABLE)
      fail();
    if (!Rows(mysql_store_result(handle_.get()), mysql_free_result) || !find_version())
      make_tables(warehouse);
    check_metastore_format(find_version().value(), address_.name());
  }

  std::int64_t run(const char* sql, Parameters parameters, const RowHandler& on_row) override {
    send(in_mysql_dialect(sql, parameters));
    if (mysql_field_count(handle_.get()) == 0)
      return static_cast<std::int64_t>(mysql_affected_rows(handle_.get()));
    const Rows rows(mysql_store_result(handle_.get()), mysql_free_result);
    if (!rows) fail();
    std::vector<std::optional<std::string_view>> values(mysql_num_fields(rows.get()));
    while (char** row = mysql_fetch_row(rows.get())) {
      const auto* lengths = mysql_fetch_lengths(rows.get());
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = row[i] ? std::optional(std::string_view(row[i], lengths[i])) : std::nullopt;
      on_row(SqlRow(values));
    }
    return 0;
  }

  std::int64_t revision() override {
    return find_integer("SELECT revision FROM #state").value_or(0) - own_commits_;
  }

 private:
  using Rows = std::unique_ptr<MYSQL_RES, void (*)(MYSQL_RES*)>;

  void begin(Access access) override {
    send("START TRANSACTION");
    is_writing_ = access == Access::kWrite;
    if (!is_writing_ || try_send("UPDATE jaldi_state SET revision = revision + 1")) return;
    const Error cause = failure();
    roll_back();
    throw Error(cause);
  }

  void commit() override {
    send("COMMIT");
    own_commits_ += is_writing_;
  }

  void roll_back() noexcept override { mysql_rollback(handle_.get()); }

  std::optional<std::int64_t> find_version() { return find_integer("SELECT version FROM #state"); }

  void make_tables(const std::string& warehouse) {
    for (const char* table : kMysqlSchema)
      send("CREATE TABLE IF NOT EXISTS " + in_mysql_dialect(table, {}) + " ENGINE=InnoDB ROW_FORMAT=DYNAMIC");
    run("INSERT INTO #databases (name, location) VALUES (?, ?) ON CONFLICT DO NOTHING",
        {kDefaultDatabase, warehouse}, {});
    run("INSERT INTO #state VALUES ('metastore', 1, 0) ON CONFLICT DO NOTHING", {}, {});
  }

  void connect() {
    using enum MysqlAddress::Tls;
    handle_.reset(mysql_init(nullptr));
    if (!handle_) throw std::bad_alloc();
    const auto set = [&](mysql_option option, auto value) { mysql_options(handle_.get(), option, &value); };
    set(MYSQL_OPT_PROTOCOL, MYSQL_PROTOCOL_TCP);
    set(MYSQL_OPT_CONNECT_TIMEOUT, kConnectSeconds);
    set(MYSQL_OPT_READ_TIMEOUT, kAnswerSeconds);
    set(MYSQL_OPT_WRITE_TIMEOUT, kAnswerSeconds);
    set(MYSQL_OPT_LOCAL_INFILE, 0U);
    set(MYSQL_OPT_SSL_ENFORCE, static_cast<my_bool>(address_.tls != kDisabled));
    set(MYSQL_OPT_SSL_VERIFY_SERVER_CERT, static_cast<my_bool>(address_.tls == kVerified));
    if (!address_.trusted_certificates.empty())
      mysql_options(handle_.get(), MYSQL_OPT_SSL_CA, address_.trusted_certificates.c_str());
    mysql_options(handle_.get(), MYSQL_PLUGIN_DIR, login_plugin_folder().c_str());
    if (!mysql_real_connect(handle_.get(), address_.host.c_str(), address_.user.c_str(),
                            address_.password.c_str(), nullptr, address_.port, nullptr, 0)) {
      fail();
    }
    if (address_.tls >= kRequired && !mysql_get_ssl_cipher(handle_.get())) {
      handle_.reset(mysql_init(nullptr));
      throw failure("the server does not offer TLS");
    }
    const std::string database = "`" + absl::StrReplaceAll(address_.database, {{"`", "``"}}) + "`";
    if (!try_send("USE " + database) &&
        !(address_.creates_database && try_send("CREATE DATABASE IF NOT EXISTS " + database) &&
          try_send("USE " + database))) {
      fail();
    }
    // Without it, a name that is too long would be cut short.
    if (!try_send("SET SESSION sql_mode = 'STRICT_ALL_TABLES', autocommit = 1") ||
        !try_send("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ")) {
      fail();
    }
  }

  bool try_send(const std::string& sql) {
    return mysql_real_query(handle_.get(), sql.data(), sql.size()) == 0;
  }

  /// A server closes connections that are idle. What runs outside a transaction can safely run twice.
  void send(const std::string& sql) {
    if (try_send(sql)) return;
    const Error cause = failure();
    if (is_in_transaction_ || mysql_ping(handle_.get()) == 0) throw Error(cause);
    connect();
    if (!try_send(sql)) fail();
  }

  [[nodiscard]] Error failure(const char* cause = nullptr) const {
    return {ErrorCode::kIo, "cannot use the metastore '" + address_.name() +
                                "': " + (cause ? cause : mysql_error(handle_.get()))};
  }

  [[noreturn]] void fail() const { throw failure(); }

  MysqlAddress address_;
  std::unique_ptr<MYSQL, void (*)(MYSQL*)> handle_{nullptr, mysql_close};
  bool is_writing_ = false;
  std::int64_t own_commits_ = 0;
};

}  // namespace

std::unique_ptr<Metastore> make_mysql_metastore(MysqlAddress address, const std::string& warehouse) {
  const auto connect = [address = std::move(address), folder = absolute_location(warehouse)](bool) {
    return std::make_unique<MysqlConnection>(address, folder);
  };
  return make_sql_metastore({.connect = connect, .is_on_server = true});
}

}  // namespace jaldi
