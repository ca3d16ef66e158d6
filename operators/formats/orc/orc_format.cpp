#include <mutex>

#include "operators/formats/orc/orc_bloom_filters.h"
#include "operators/formats/orc/orc_statistics.h"
#include "operators/formats/orc/orc_stripe_reader.h"
#include "operators/formats/orc/orc_writer.h"

namespace jaldi {
namespace {

class OrcFile final : public FormatFile {
 public:
  OrcFile(std::unique_ptr<InputFile> file, Schema declared, const FormatProperties& properties)
      : tail_(std::move(file), properties),
        declared_(std::move(declared)),
        stored_columns_(tail_.match_columns(declared_)),
        stripe_statistics_(tail_.stripes.size()) {}

  [[nodiscard]] std::size_t split_count() const override { return tail_.stripes.size(); }
  [[nodiscard]] std::uint64_t estimated_rows(std::size_t split) const override {
    return tail_.stripes[split].rows;
  }

  [[nodiscard]] ColumnStatistics statistics(std::size_t split, std::size_t column) const override {
    const std::uint64_t rows = tail_.stripes[split].rows;
    if (!stored_columns_[column]) return {.null_count = rows};
    ColumnStatistics result;
    with_unconverted(column, [&](const orc::Type& stored) {
      const orc::Statistics* stripe = statistics_of(split);
      if (stripe == nullptr || stored.getColumnId() >= stripe->getNumberOfColumns()) return;
      result = convert_statistics(tail_, *stripe->getColumnStatistics(stored.getColumnId()), rows,
                                  from_orc(stored));
    });
    return result;
  }

  [[nodiscard]] std::vector<Zone> zones(std::size_t split, std::size_t column) const override {
    std::vector<Zone> zones;
    with_unconverted(column, [&](const orc::Type& stored) {
      const std::vector<SplitRows> entries = tail_.index_entries(split);
      if (entries.size() < 2 || !has_statistics()) return;
      const orc::StripeStatistics& index = row_index_of(split);
      const auto id = static_cast<std::uint32_t>(stored.getColumnId());
      if (id >= index.getNumberOfColumns() || index.getNumberOfRowIndexStats(id) != entries.size()) return;
      for (const SplitRows& rows : entries) {
        const orc::ColumnStatistics& known = *index.getRowIndexStatistics(id, zones.size());
        zones.push_back({rows, convert_statistics(tail_, known, rows.end - rows.begin, from_orc(stored))});
      }
    });
    return zones;
  }

  [[nodiscard]] std::vector<SplitRows> rows_without(std::size_t split, std::size_t column,
                                                    std::span<const Value> values) const override {
    std::vector<SplitRows> rows;
    with_unconverted(column,
                     [&](const orc::Type& stored) { rows = orc_rows_without(tail_, split, stored, values); });
    return rows;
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
  /// Calls `use`, under the lock, if the file has the column in a primitive type whose values stay as they
  /// are.
  void with_unconverted(std::size_t column, const std::function<void(const orc::Type&)>& use) const {
    if (!stored_columns_[column]) return;
    const orc::Type& stored = tail_.column_type(*stored_columns_[column]);
    if (stored.getSubtypeCount() > 0 || stored.getKind() > orc::TIMESTAMP_INSTANT) return;
    const std::lock_guard lock(statistics_mutex_);
    call_orc(tail_.error_context, [&] {
      if (keeps_values(from_orc(stored), declared_[column].type)) use(stored);
    });
  }

  [[nodiscard]] bool has_statistics() const {
    return tail_.reader->hasCorrectStatistics() &&
           tail_.reader->getNumberOfStripeStatistics() == tail_.stripes.size();
  }

  const orc::Statistics* statistics_of(std::size_t stripe) const {
    if (!stripe_statistics_[stripe] && has_statistics())
      stripe_statistics_[stripe] = tail_.reader->getStripeStatistics(stripe, /*includeRowIndex=*/false);
    return stripe_statistics_[stripe].get();
  }

  /// The library reads the index of all columns at once, so the last one is kept for the next column.
  const orc::StripeStatistics& row_index_of(std::size_t stripe) const {
    if (!row_index_ || indexed_stripe_ != stripe) row_index_ = tail_.reader->getStripeStatistics(stripe);
    indexed_stripe_ = stripe;
    return *row_index_;
  }

  OrcTail tail_;
  Schema declared_;
  std::vector<std::optional<std::size_t>> stored_columns_;
  mutable std::mutex statistics_mutex_;
  mutable std::vector<std::unique_ptr<orc::Statistics>> stripe_statistics_;
  mutable std::unique_ptr<orc::StripeStatistics> row_index_;
  mutable std::size_t indexed_stripe_ = 0;
};

class OrcFormat final : public Format {
 public:
  [[nodiscard]] std::unique_ptr<FormatFile> open(std::unique_ptr<InputFile> file, const Schema& declared,
                                                 const FormatProperties& properties) const override {
    return std::make_unique<OrcFile>(std::move(file), declared, properties);
  }

  [[nodiscard]] Schema infer_schema(std::unique_ptr<InputFile> file) const override {
    const OrcTail tail(std::move(file), {});
    Schema schema;
    call_orc(tail.error_context, [&] {
      if (!tail.reader) throw Error(ErrorCode::kData, "it is empty and names no columns");
      for (const std::string& name : tail.column_names()) {
        schema.push_back({name, from_orc(tail.column_type(schema.size()))});
      }
    });
    return schema;
  }

  /// With no table to give them an order, the files' columns match by name.
  [[nodiscard]] Schema infer_table(FileSystem& files, std::span<const FileStatus> data,
                                   FormatProperties& properties) const override {
    properties.try_emplace("orc.force.positional.evolution", "false");
    properties.try_emplace("orc.schema.evolution.case.sensitive", "false");
    return Format::infer_table(files, data, properties);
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
