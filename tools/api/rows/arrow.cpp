#include "tools/api/rows/arrow.h"

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <cerrno>

#include "operators/formats/arrow/arrow_bridge.h"
#include "tools/api/errors.h"

namespace jaldi {
namespace {

constexpr std::string_view kExporting = "cannot convert to Arrow";
constexpr std::string_view kImporting = "cannot read the Arrow data";
constexpr std::int64_t kImportedRows = 4096;

SharedSchema imported_schema(const arrow::Schema& schema) {
  Schema fields;
  for (const auto& field : schema.fields()) fields.push_back({field->name(), from_arrow(*field->type())});
  return std::make_shared<const Schema>(std::move(fields));
}

Batch imported_rows(const arrow::RecordBatch& batch) {
  Batch rows{.rows = static_cast<std::size_t>(batch.num_rows())};
  for (const auto& column : batch.columns()) rows.columns.push_back(from_arrow(*column));
  return rows;
}

class ImportedStream final : public BatchStream {
 public:
  explicit ImportedStream(ArrowArrayStream* stream)
      : reader_(value_or_throw(arrow::ImportRecordBatchReader(stream), kImporting)),
        schema_(imported_schema(*reader_->schema())) {}

  Schema schema() override { return *schema_; }

  std::optional<api::Batch> next() override {
    while (!has_ended_ && (!current_ || offset_ >= current_->num_rows())) {
      current_ = value_or_throw(reader_->Next(), kImporting);
      offset_ = 0;
      has_ended_ = !current_;
      if (current_) throw_if_failed(current_->ValidateFull(), kImporting);
    }
    if (has_ended_) return std::nullopt;
    offset_ += kImportedRows;
    return public_batch(schema_, imported_rows(*current_->Slice(offset_ - kImportedRows, kImportedRows)));
  }

 private:
  std::shared_ptr<arrow::RecordBatchReader> reader_;
  SharedSchema schema_;
  std::shared_ptr<arrow::RecordBatch> current_;
  std::int64_t offset_ = 0;
  bool has_ended_ = false;
};

struct ExportedStream {
  static ExportedStream& of(ArrowArrayStream* stream) {
    return *static_cast<ExportedStream*>(stream->private_data);
  }

  /// No exception may reach the caller, which is C.
  int answer(const std::function<void()>& action) noexcept {
    try {
      action();
      return 0;
    } catch (...) {
      const api::Error error = public_error();
      last_error = error.what();
      switch (error.code()) {
        case api::ErrorCode::kCancelled: return ECANCELED;
        case api::ErrorCode::kOutOfMemory: return ENOMEM;
        case api::ErrorCode::kFile:
        case api::ErrorCode::kIo: return EIO;
        default: return EINVAL;
      }
    }
  }

  std::unique_ptr<BatchStream> batches;
  std::string last_error;
};

int get_schema(ArrowArrayStream* stream, ArrowSchema* out) {
  ExportedStream& self = ExportedStream::of(stream);
  return self.answer(
      [&] { throw_if_failed(arrow::ExportSchema(*to_arrow(self.batches->schema()), out), kExporting); });
}

int get_next(ArrowArrayStream* stream, ArrowArray* out) {
  ExportedStream& self = ExportedStream::of(stream);
  *out = {};
  return self.answer([&] {
    if (const auto batch = self.batches->next()) batch->to_arrow(out);
  });
}

const char* get_last_error(ArrowArrayStream* stream) {
  const std::string& message = ExportedStream::of(stream).last_error;
  return message.empty() ? nullptr : message.c_str();
}

void release_stream(ArrowArrayStream* stream) {
  delete &ExportedStream::of(stream);
  stream->release = nullptr;
}

}  // namespace

void export_stream(std::unique_ptr<BatchStream> batches, ArrowArrayStream* stream) {
  *stream = {get_schema, get_next, get_last_error, release_stream, new ExportedStream{std::move(batches)}};
}

std::unique_ptr<BatchStream> import_stream(ArrowArrayStream* stream) {
  return std::make_unique<ImportedStream>(stream);
}

api::Batch api::Batch::from_arrow(ArrowArray* array, ArrowSchema* schema) {
  return publicly([&] {
    const auto batch = value_or_throw(arrow::ImportRecordBatch(array, schema), kImporting);
    throw_if_failed(batch->ValidateFull(), kImporting);
    return public_batch(imported_schema(*batch->schema()), imported_rows(*batch));
  });
}

void api::Batch::to_arrow(ArrowArray* array, ArrowSchema* schema) const {
  publicly([&] {
    arrow::ArrayVector columns;
    for (const jaldi::Column& column : data_->rows.columns) columns.push_back(jaldi::to_arrow(column));
    const auto batch =
        arrow::RecordBatch::Make(jaldi::to_arrow(*data_->schema), static_cast<std::int64_t>(size()), columns);
    throw_if_failed(arrow::ExportRecordBatch(*batch, array, schema), kExporting);
  });
}

}  // namespace jaldi
