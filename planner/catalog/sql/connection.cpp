#include "planner/catalog/sql/connection.h"

#include <charconv>

namespace jaldi {

std::int64_t SqlRow::integer(std::size_t column) const {
  std::int64_t number = 0;
  std::from_chars(view(column).begin(), view(column).end(), number);
  return number;
}

std::optional<std::int64_t> SqlConnection::find_integer(const char* sql, Parameters parameters) {
  std::optional<std::int64_t> found;
  run(sql, parameters, [&](const SqlRow& row) { found = found.value_or(row.integer(0)); });
  return found;
}

SqlTransaction::SqlTransaction(SqlConnection& connection, SqlConnection::Access access)
    : connection_(connection), must_end_(!connection.is_in_transaction_) {
  if (must_end_) connection.begin(access);
  connection.is_in_transaction_ = true;
}

SqlTransaction::~SqlTransaction() {
  if (!must_end_) return;
  connection_.roll_back();
  connection_.is_in_transaction_ = false;
}

void SqlTransaction::commit() {
  if (!must_end_) return;
  connection_.commit();
  connection_.is_in_transaction_ = must_end_ = false;
}

}  // namespace jaldi
