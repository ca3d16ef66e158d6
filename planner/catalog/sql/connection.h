#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace jaldi {

using SqlParameter = std::variant<std::nullptr_t, std::int64_t, std::string_view>;

/// Its values are valid during the call that it is given to.
class SqlRow {
 public:
  explicit SqlRow(std::span<const std::optional<std::string_view>> values) : values_(values) {}

  [[nodiscard]] bool is_null(std::size_t column) const { return !values_[column]; }
  /// NULL reads as empty, or as 0.
  [[nodiscard]] std::string_view view(std::size_t column) const { return values_[column].value_or(""); }
  [[nodiscard]] std::string text(std::size_t column) const { return std::string(view(column)); }
  [[nodiscard]] std::int64_t integer(std::size_t column) const;

 private:
  std::span<const std::optional<std::string_view>> values_;
};

/// To a database that has the metastore's tables. Failures throw kIo, and name the database.
class SqlConnection {
 public:
  enum class Access { kRead, kWrite };
  using Parameters = std::initializer_list<SqlParameter>;
  using RowHandler = std::function<void(const SqlRow&)>;

  virtual ~SqlConnection() = default;

  /// `sql` is in SQLite's dialect, with a '#' before the name of each table, and lasts for ever. `on_row` may
  /// run other statements. Returns how many rows it changed.
  virtual std::int64_t run(const char* sql, Parameters parameters = {}, const RowHandler& on_row = {}) = 0;
  /// As Metastore::revision().
  virtual std::int64_t revision() = 0;

  /// Of the first row's first column.
  std::optional<std::int64_t> find_integer(const char* sql, Parameters parameters = {});

 protected:
  friend class SqlTransaction;

  /// Writers take turns.
  virtual void begin(Access access) = 0;
  virtual void commit() = 0;
  virtual void roll_back() noexcept = 0;

  bool is_in_transaction_ = false;
};

/// Rolls back unless it was committed. One inside another is just a part of that.
class SqlTransaction {
 public:
  SqlTransaction(SqlConnection& connection, SqlConnection::Access access);
  SqlTransaction(const SqlTransaction&) = delete;
  ~SqlTransaction();

  void commit();

 private:
  SqlConnection& connection_;
  bool must_end_;
};

}  // namespace jaldi
