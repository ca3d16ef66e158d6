#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

// Failures throw kIo, with the file's path.

namespace jaldi::sqlite {

using Parameter = std::variant<std::nullptr_t, std::int64_t, std::string_view>;

/// In place of a path: a database that lasts as long as its connection.
inline constexpr const char* kInMemory = ":memory:";

class Connection {
 public:
  /// Creates the file if it is missing. Waits for other processes' locks.
  explicit Connection(std::string path);

  /// Statements without parameters or results.
  void execute(const char* script);
  /// Turns on write-ahead logging, under which readers and a writer do not block one another.
  void use_write_ahead_log();
  /// The rows that the last statement changed.
  [[nodiscard]] int changes() const;

 private:
  friend class Statement;
  friend class Transaction;

  void open(const std::string& name, int flags);
  [[noreturn]] void fail() const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

class Statement {
 public:
  Statement(Connection& connection, const char* sql, std::initializer_list<Parameter> parameters = {});

  /// Moves to the next row, if there is one.
  bool step();
  /// Runs it afresh with these parameters.
  void run(std::initializer_list<Parameter> parameters);

  [[nodiscard]] bool is_null(int column) const;
  [[nodiscard]] std::int64_t integer(int column) const;
  /// Valid until the next step.
  [[nodiscard]] std::string_view view(int column) const;
  [[nodiscard]] std::string text(int column) const { return std::string(view(column)); }

 private:
  void bind(std::initializer_list<Parameter> parameters);

  Connection& connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

/// Rolls back unless it was committed. One inside another is final only with the outer one.
class Transaction {
 public:
  enum class Access { kRead, kWrite };

  Transaction(Connection& connection, Access access);
  Transaction(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Connection& connection_;
  bool is_nested_;
  bool is_committed_ = false;
};

}  // namespace jaldi::sqlite
