#include <mutex>

#include "operators/formats/orc/orc_statistics.h"
#include "operators/formats/orc/orc_stripe_reader.h"
#include "operators/formats/orc/orc_writer.h"

namespace jaldi {
namespace {

class OrcFile final : public FormatFile {
 public:
  OrcFile(std::unique_ptr<InputFile> file, Schema declared, const FormatProperties& properties)
      : tail_(std::move(file)),
        declared_(std::move(declared)),
        stored_columns_(tail_.match_columns(declared_, properties)),
        stripe_statistics_(tail_.stripes.size()) {}

  [[nodiscard]] std::size_t split_count() const override { return tail_.stripes.size(); }
  [[nodiscard]] std::uint64_t estimated_rows(std::size_t split) const override {
    return tail_.stripes[split].rows;
  }

  [[nodiscard]] ColumnStatistics statistics(std::size_t split, std::size_t column) const override {
    const std::uint64_t rows = tail_.stripes[split].rows;
    if (!stored_columns_[column]) return {.null_count = rows};
    const orc::Type& stored = tail_.column_type(*stored_columns_[column]);
    if (stored.getSubtypeCount() > 0 || stored.getKind() > orc::TIMESTAMP_INSTANT) return {};
    ColumnStatistics result;
    call_orc(tail_.error_context, [&] {
      const orc::Statistics* stripe = statistics_of(split);
      if (stripe == nullptr || stored.getColumnId() >= stripe->getNumberOfColumns()) return;
      result = convert_statistics(tail_, *stripe->getColumnStatistics(stored.getColumnId()), rows,
                                  from_orc(stored), declared_[column].type);
    });
    return result;
  }

  [[nodiscard]] std::unique_ptr<SplitReader> read_split(std::size_t split,
                                                        std::span<const std::size_t> columns) const override {
    std::vector<OrcColumnRequest> requests;
    for (const std::size_t column : columns) {
      requests.push_back({column, declared_[column], stored_columns_[column]});
    }
    return make_orc_stripe_reader(tail_, tail_.stripes[split], requests);
  }

 private:
  const orc::Statistics* statistics_of(std::size_t stripe) const {
    const std::lock_guard lock(statistics_mutex_);
    const orc::Reader& reader = *tail_.reader;
    if (!stripe_statistics_[stripe] && reader.hasCorrectStatistics() &&
        reader.getNumberOfStripeStatistics() == tail_.stripes.size()) {
      stripe_statistics_[stripe] = reader.getStripeStatistics(stripe, /*includeRowIndex=*/false);
    }
    return stripe_statistics_[stripe].get();
  }

  OrcTail tail_;
  Schema declared_;
  std::vector<std::optional<std::size_t>> stored_columns_;
  mutable std::mutex statistics_mutex_;
  mutable std::vector<std::unique_ptr<orc::Statistics>> stripe_statistics_;
};

class OrcFormat final : public Format {
 public:
  [[nodiscard]] std::unique_ptr<FormatFile> open(std::unique_ptr<InputFile> file, const Schema& declared,
                                                 const FormatProperties& properties) const override {
    return std::make_unique<OrcFile>(std::move(file), declared, properties);
  }

  [[nodiscard]] Schema infer_schema(std::unique_ptr<InputFile> file) const override {
    const OrcTail tail(std::move(file));
    Schema schema;
    call_orc(tail.error_context, [&] {
      if (!tail.reader) throw Error(ErrorCode::kData, "it is empty and names no columns");
      for (const std::string& name : tail.column_names()) {
        schema.push_back({name, from_orc(tail.column_type(schema.size()))});
      }
    });
    return schema;
  }

  [[nodiscard]] std::unique_ptr<FormatWriter> create(std::unique_ptr<OutputFile> file, const Schema& schema,
                                                     const FormatProperties& properties) const override {
    return make_orc_writer(std::move(file), schema, properties);
  }
};

}  // namespace

const Format& orc_format() {
  static const OrcFormat kFormat;
  return kFormat;
}

}  // namespace jaldi
