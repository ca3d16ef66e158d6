#include "tools/server/result_spool.h"

#include "operators/expression/value_text.h"
#include "runtime/columns/column_builder.h"
#include "runtime/error.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr std::size_t kMostBytesInMemory = 1 << 20;

/// Clients get them as text anyway, and a page on disk would not keep their time zones.
Batch with_zoned_values_as_text(Batch batch) {
  for (Column& column : batch.columns) {
    if (!column.type().is_nested() && column.type().kind() != TypeKind::kTimestampLocalTz) continue;
    ColumnBuilder texts(TypeKind::kString);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      std::string text;
      append_display_text(column, row, text);
      texts.append_value(column.is_null(row) ? Value() : Value::string(std::move(text)));
    }
    column = texts.build();
  }
  return batch;
}

}  // namespace

void ResultSpool::add(const Batch& rows) {
  if (rows.rows == 0) return;
  Batch page = with_zoned_values_as_text(rows);
  if (!file_) {
    // A dictionary might keep a whole join table alive.
    for (Column& column : page.columns) column = compact(column.flatten_keeping_width());
    bytes_in_memory_ += retained_bytes(page);
    if (bytes_in_memory_ > kMostBytesInMemory) file_ = resources_.make_spill_file();
  }
  file_ ? pages_.emplace_back(file_->write(page)) : pages_.emplace_back(std::move(page));
  rows_ += rows.rows;
  const std::uint64_t limit = resources_.settings.get(settings::kServerResultSize);
  if (!file_ || file_->bytes_written() <= limit) return;
  throw Error(ErrorCode::kLimit,
              "the result takes more than " + format_bytes(limit) + ", which is the server's " +
                  std::string(settings::kServerResultSize.name),
              {}, "write it to a table instead");
}

Batch ResultSpool::read(std::size_t most_rows) {
  if (unread_.rows == 0) {
    const auto& page = pages_.at(next_page_);
    unread_ = page.index() == 0 ? std::get<Batch>(page) : file_->read(std::get<SpilledPage>(page));
    ++next_page_;
  }
  Batch some = slice(unread_, 0, std::min(most_rows, unread_.rows));
  unread_ = some.rows == unread_.rows ? Batch() : slice(unread_, some.rows, unread_.rows - some.rows);
  position_ += some.rows;
  return some;
}

void ResultSpool::rewind() {
  position_ = next_page_ = 0;
  unread_ = {};
}

}  // namespace jaldi
