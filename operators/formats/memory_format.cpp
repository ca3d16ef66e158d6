#include "operators/formats/memory_format.h"

#include <algorithm>

#include "operators/formats/batch_split_reader.h"
#include "operators/formats/conform.h"

namespace jaldi {
namespace {

constexpr std::size_t kBatchesInSplit = 16;

class MemoryReader final : public BatchSplitReader {
 public:
  MemoryReader(std::span<const Batch> batches, const Schema& declared, std::span<const std::size_t> columns)
      : batches_(batches), declared_(declared), columns_(columns.begin(), columns.end()) {}

 private:
  std::optional<Batch> next_batch() override {
    if (batches_.empty()) return std::nullopt;
    Batch batch = batches_.front();
    batches_ = batches_.subspan(1);
    for (const std::size_t column : columns_)
      batch.columns[column] =
          conform(batch.columns[column], declared_[column].type, {.positional_levels = INT32_MAX});
    return batch;
  }

  std::span<const Batch> batches_;
  const Schema& declared_;
  std::vector<std::size_t> columns_;
};

class MemoryFile final : public FormatFile {
 public:
  MemoryFile(std::span<const Batch> batches, Schema declared)
      : batches_(batches), declared_(std::move(declared)) {}

  [[nodiscard]] std::size_t split_count() const override {
    return (batches_.size() + kBatchesInSplit - 1) / kBatchesInSplit;
  }

  [[nodiscard]] std::uint64_t estimated_rows(std::size_t split) const override {
    std::uint64_t rows = 0;
    for (const Batch& batch : batches_of(split)) rows += batch.rows;
    return rows;
  }

  [[nodiscard]] std::unique_ptr<SplitReader> read_split(std::size_t split,
                                                        std::span<const std::size_t> columns) const override {
    return std::make_unique<MemoryReader>(batches_of(split), declared_, columns);
  }

 private:
  [[nodiscard]] std::span<const Batch> batches_of(std::size_t split) const {
    const std::span rest = batches_.subspan(split * kBatchesInSplit);
    return rest.first(std::min(rest.size(), kBatchesInSplit));
  }

  std::span<const Batch> batches_;
  Schema declared_;
};

class MemoryFormat final : public Format {
 public:
  MemoryFormat(Schema schema, std::vector<Batch> batches)
      : schema_(std::move(schema)), batches_(std::move(batches)) {}

  [[nodiscard]] std::unique_ptr<FormatFile> open(std::unique_ptr<InputFile> /*file*/, const Schema& declared,
                                                 const FormatProperties& /*properties*/) const override {
    if (declared.size() != schema_.size()) throw read_only();
    return std::make_unique<MemoryFile>(batches_, declared);
  }

  [[nodiscard]] std::unique_ptr<FormatWriter> create(std::unique_ptr<OutputFile> /*file*/,
                                                     const Schema& /*schema*/,
                                                     const FormatProperties& /*properties*/) const override {
    throw read_only();
  }

 private:
  static Error read_only() {
    return {ErrorCode::kUnsupported,
            "a table that a program has registered cannot be changed",
            {},
            "copy it with CREATE TABLE AS"};
  }

  Schema schema_;
  std::vector<Batch> batches_;
};

}  // namespace

std::shared_ptr<const Format> make_memory_format(Schema schema, std::vector<Batch> batches) {
  return std::make_shared<const MemoryFormat>(std::move(schema), std::move(batches));
}

}  // namespace jaldi
