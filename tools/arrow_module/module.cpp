#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "runtime/arrow_module.h"
#include "tools/arrow_module/arrow_bridge.h"
#include "tools/arrow_module/s3_file_system.h"

namespace jaldi {
namespace {

constexpr std::string_view kExporting = "cannot convert to Arrow";
constexpr std::string_view kImporting = "cannot read the Arrow data";
constexpr std::int64_t kImportedRows = 4096;

Schema imported_schema(const arrow::Schema& schema) {
  Schema fields;
  for (const auto& field : schema.fields()) fields.push_back({field->name(), from_arrow(*field->type())});
  return fields;
}

Batch imported_rows(const arrow::RecordBatch& batch) {
  Batch rows{.rows = static_cast<std::size_t>(batch.num_rows())};
  for (const auto& column : batch.columns()) rows.columns.push_back(from_arrow(*column));
  return rows;
}

class ImportedArray final : public ImportedRows {
 public:
  explicit ImportedArray(const arrow::RecordBatch& batch) : schema_(imported_schema(*batch.schema())) {
    throw_if_failed(batch.ValidateFull(), kImporting);
    rows_ = imported_rows(batch);
  }

  [[nodiscard]] const Schema& schema() const override { return schema_; }
  std::optional<Batch> next() override { return std::exchange(rows_, std::nullopt); }

 private:
  Schema schema_;
  std::optional<Batch> rows_;
};

class ImportedStream final : public ImportedRows {
 public:
  explicit ImportedStream(ArrowArrayStream* stream)
      : reader_(value_or_throw(arrow::ImportRecordBatchReader(stream), kImporting)),
        schema_(imported_schema(*reader_->schema())) {}

  [[nodiscard]] const Schema& schema() const override { return schema_; }

  std::optional<Batch> next() override {
    while (!has_ended_ && (!current_ || offset_ >= current_->num_rows())) {
      current_ = value_or_throw(reader_->Next(), kImporting);
      offset_ = 0;
      has_ended_ = !current_;
      if (current_) throw_if_failed(current_->ValidateFull(), kImporting);
    }
    if (has_ended_) return std::nullopt;
    offset_ += kImportedRows;
    return imported_rows(*current_->Slice(offset_ - kImportedRows, kImportedRows));
  }

 private:
  std::shared_ptr<arrow::RecordBatchReader> reader_;
  Schema schema_;
  std::shared_ptr<arrow::RecordBatch> current_;
  std::int64_t offset_ = 0;
  bool has_ended_ = false;
};

class Module final : public ArrowModule {
 public:
  [[nodiscard]] std::shared_ptr<FileSystem> connect_to_s3(const S3Connection& connection) const override {
    return make_s3_file_system(connection);
  }

  void export_schema(const Schema& schema, ArrowSchema* out) const override {
    throw_if_failed(arrow::ExportSchema(*to_arrow(schema), out), kExporting);
  }

  void export_batch(const Schema& schema, const Batch& rows, ArrowArray* out,
                    ArrowSchema* out_schema) const override {
    arrow::ArrayVector columns;
    for (const Column& column : rows.columns) columns.push_back(to_arrow(column));
    const auto batch =
        arrow::RecordBatch::Make(to_arrow(schema), static_cast<std::int64_t>(rows.rows), columns);
    throw_if_failed(arrow::ExportRecordBatch(*batch, out, out_schema), kExporting);
  }

  std::unique_ptr<ImportedRows> import_array(ArrowArray* array, ArrowSchema* schema) const override {
    return std::make_unique<ImportedArray>(
        *value_or_throw(arrow::ImportRecordBatch(array, schema), kImporting));
  }

  std::unique_ptr<ImportedRows> import_stream(ArrowArrayStream* stream) const override {
    return std::make_unique<ImportedStream>(stream);
  }
};

}  // namespace
}  // namespace jaldi

const jaldi::ArrowModule* jaldi_arrow_module() {
  static const jaldi::Module module;
  return &module;
}
