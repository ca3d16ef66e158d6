#include <algorithm>

#include "operators/expression/value_text.h"
#include "tools/api/errors.h"
#include "tools/api/rows/batch_data.h"
#include "tools/api/rows/cells.h"
#include "tools/api/rows/row_writer.h"

namespace jaldi {

api::Batch public_batch(SharedSchema schema, Batch rows) {
  return api::Batch(std::make_shared<const api::Batch::Data>(std::move(schema), std::move(rows)));
}

std::vector<api::Column> public_columns(const Schema& schema) {
  std::vector<api::Column> columns;
  for (const Field& field : schema) columns.push_back({field.name, field.type.to_string()});
  return columns;
}

}  // namespace jaldi

namespace jaldi::api {
namespace {

void check_position(std::size_t position, std::size_t count, const char* what) {
  if (position < count) return;
  throw Error(ErrorCode::kInvalid, std::string("the batch has no ") + what + " " + std::to_string(position));
}

}  // namespace

Batch Batch::build(const detail::Shape& shape, const Names& names, std::size_t rows,
                   const std::function<void(detail::Slots&)>& fill) {
  return publicly([&] {
    const auto schema = std::make_shared<const Schema>(schema_of(shape, names));
    RowWriter writer(shape, *schema);
    fill(writer.start(rows));
    return public_batch(schema, writer.finish(rows));
  });
}

std::size_t Batch::size() const { return data_->rows.rows; }

std::vector<Column> Batch::columns() const { return public_columns(*data_->schema); }

SharedCells Batch::cells(const detail::Shape& shape) const {
  return publicly([&] { return bind_cells(shape, *data_->schema, data_->rows); });
}

Batch Batch::only(std::string_view name) const {
  const std::size_t index = publicly([&] { return column_position(*data_->schema, name); });
  return public_batch(std::make_shared<const Schema>(1, (*data_->schema)[index]),
                      {{data_->rows.columns[index]}, size()});
}

Batch Batch::take(std::span<const std::uint32_t> rows) const {
  if (!rows.empty()) check_position(std::ranges::max(rows), size(), "row");
  return public_batch(data_->schema, jaldi::take(data_->rows, rows));
}

std::string Batch::text() const {
  std::string text;
  publicly([&] { append_display_rows(data_->rows, text); });
  return text;
}

std::optional<std::string> Batch::text(std::size_t row, std::size_t column) const {
  check_position(row, size(), "row");
  check_position(column, data_->schema->size(), "column");
  if (data_->rows.columns[column].is_null(row)) return std::nullopt;
  std::string text;
  publicly([&] { append_display_text(data_->rows.columns[column], row, text); });
  return text;
}

}  // namespace jaldi::api
