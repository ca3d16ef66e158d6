#include "tools/api/rows/arrow.h"

#include <cerrno>

#include "operators/arrow/arrow_import.h"
#include "tools/api/errors.h"

namespace jaldi {
namespace {

constexpr std::size_t kImportedRows = 4096;

class ImportedStream final : public BatchStream {
 public:
  explicit ImportedStream(ArrowArrayStream* stream)
      : rows_(ArrowHandle(stream)), schema_(std::make_shared<const Schema>(rows_.schema())) {}

  Schema schema() override { return *schema_; }

  std::optional<api::Batch> next() override {
    std::optional<Batch> batch = rows_.next(kImportedRows);
    return batch ? std::optional(public_batch(schema_, std::move(*batch))) : std::nullopt;
  }

 private:
  ArrowStreamReader rows_;
  SharedSchema schema_;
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
  return self.answer([&] { export_schema(self.batches->schema(), self.batches->time_unit()).move_to(out); });
}

int get_next(ArrowArrayStream* stream, ArrowArray* out) {
  ExportedStream& self = ExportedStream::of(stream);
  *out = {};
  return self.answer([&] { self.batches->next_array().move_to(out); });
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

ArrowHandle<ArrowArray> BatchStream::next_array() {
  const std::optional<api::Batch> batch = next();
  return batch ? export_batch(batch->data().rows, time_unit()) : ArrowHandle<ArrowArray>();
}

void export_stream(std::unique_ptr<BatchStream> batches, ArrowArrayStream* stream) {
  *stream = {get_schema, get_next, get_last_error, release_stream, new ExportedStream{std::move(batches)}};
}

std::unique_ptr<BatchStream> import_stream(ArrowArrayStream* stream) {
  return std::make_unique<ImportedStream>(stream);
}

api::Batch api::Batch::from_arrow(ArrowArray* array, ArrowSchema* schema) {
  return publicly([rows = ArrowHandle(array), type = ArrowHandle(schema)] {
    const ArrowLayout layout = ArrowLayout::of(*type);
    jaldi::Batch imported = import_batch(layout, *rows);
    return public_batch(std::make_shared<const Schema>(layout.type.fields()), std::move(imported));
  });
}

void api::Batch::to_arrow(ArrowArray* array, ArrowSchema* schema) const {
  publicly([&] {
    export_batch(data_->rows).move_to(array);
    if (schema) export_schema(*data_->schema).move_to(schema);
  });
}

}  // namespace jaldi
