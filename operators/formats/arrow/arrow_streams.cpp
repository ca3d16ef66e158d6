#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/result.h>

#include <algorithm>

#include "operators/formats/arrow/arrow_bridge.h"

namespace jaldi {
namespace {

/// Carries an Error through Arrow's code, which no exception may cross.
class CarriedError final : public arrow::StatusDetail {
 public:
  explicit CarriedError(Error error) : error_(std::move(error)) {}
  [[nodiscard]] const char* type_id() const override { return "jaldi::Error"; }
  [[nodiscard]] std::string ToString() const override { return error_.what(); }
  [[nodiscard]] const Error& error() const { return error_; }

 private:
  Error error_;
};

template <typename Action>
arrow::Status status_of(Action action) {
  try {
    action();
    return arrow::Status::OK();
  } catch (const Error& error) {
    return {arrow::StatusCode::IOError, error.what(), std::make_shared<CarriedError>(error)};
  }
}

class InputStream final : public arrow::io::RandomAccessFile {
 public:
  explicit InputStream(const InputFile& file) : file_(file) {}

  arrow::Status Close() override {
    closed_ = true;
    return arrow::Status::OK();
  }
  [[nodiscard]] bool closed() const override { return closed_; }
  arrow::Result<std::int64_t> GetSize() override { return size(); }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Seek(std::int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }

  using RandomAccessFile::ReadAt;
  arrow::Result<std::int64_t> ReadAt(std::int64_t position, std::int64_t bytes, void* out) override {
    if (position < 0 || position > size() || bytes < 0)
      return arrow::Status::IOError("read outside the file");
    bytes = std::min(bytes, size() - position);
    ARROW_RETURN_NOT_OK(status_of([&] { file_.read_at(position, bytes, out); }));
    return bytes;
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(std::int64_t position, std::int64_t bytes) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::ResizableBuffer> buffer,
                          arrow::AllocateResizableBuffer(std::clamp<std::int64_t>(bytes, 0, size())));
    ARROW_ASSIGN_OR_RAISE(const std::int64_t read, ReadAt(position, buffer->size(), buffer->mutable_data()));
    ARROW_RETURN_NOT_OK(buffer->Resize(read, false));
    return buffer;
  }

  arrow::Result<std::int64_t> Read(std::int64_t bytes, void* out) override {
    ARROW_ASSIGN_OR_RAISE(const std::int64_t read, ReadAt(position_, bytes, out));
    position_ += read;
    return read;
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t bytes) override {
    ARROW_ASSIGN_OR_RAISE(auto buffer, ReadAt(position_, bytes));
    position_ += buffer->size();
    return buffer;
  }

 private:
  [[nodiscard]] std::int64_t size() const { return static_cast<std::int64_t>(file_.size()); }

  const InputFile& file_;
  std::int64_t position_ = 0;
  bool closed_ = false;
};

}  // namespace

std::shared_ptr<arrow::io::RandomAccessFile> as_arrow_stream(const InputFile& file) {
  return std::make_shared<InputStream>(file);
}

void throw_if_failed(const arrow::Status& status, std::string_view context) {
  if (status.ok()) return;
  if (const auto* carried = dynamic_cast<const CarriedError*>(status.detail().get())) throw carried->error();
  ErrorCode code = ErrorCode::kData;
  if (status.IsNotImplemented()) code = ErrorCode::kUnsupported;
  if (status.IsOutOfMemory()) code = ErrorCode::kOutOfMemory;
  throw Error(code, std::string(context) + ": " + status.message());
}

}  // namespace jaldi
