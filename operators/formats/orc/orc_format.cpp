#include <mutex>

#include "operators/formats/orc/orc_bloom_filters.h"
#include "operators/formats/orc/orc_errors.h"
#include "operators/formats/orc/orc_split_reader.h"
#include "operators/formats/orc/orc_statistics.h"
#include "operators/formats/orc/orc_writer.h"
#include "operators/formats/properties.h"

namespace jaldi {
namespace {

constexpr std::uint64_t kUsualSplits = 32;

class OrcFile final : public FormatFile {
 public:
  OrcFile(std::unique_ptr<InputFile> file, const Schema& declared, const FormatProperties& properties)
      : tail_(std::move(file), properties),
        matches_{declared, tail_.match_columns(declared)},
        splits_(split_stripes(tail_, count_property(properties, kWantedSplitsProperty, kUsualSplits))),
        stripes_(tail_.stripes.size()) {}

  [[nodiscard]] std::size_t split_count() const override { return splits_.size(); }
  [[nodiscard]] std::uint64_t estimated_rows(std::size_t split) const override {
    return splits_[split].size();
  }

  [[nodiscard]] ColumnStatistics statistics(std::size_t split, std::size_t column) const override {
    if (!matches_.stored[column]) return {.null_count = splits_[split].size()};
    return if_unconverted(column, [&](OrcColumnId id) { return statistics_of(splits_[split], id); });
  }

  [[nodiscard]] std::vector<Zone> zones(std::size_t number, std::size_t column) const override {
    const OrcSplit& split = splits_[number];
    if (split.size() <= tail_.index_stride) return {};
    return if_unconverted(column, [&](OrcColumnId id) { return orc_zones(*open(split.stripe), split, id); });
  }

  [[nodiscard]] std::vector<SplitRows> rows_without(std::size_t number, std::size_t column,
                                                    std::span<const Value> values) const override {
    const OrcSplit& split = splits_[number];
    return if_unconverted(
        column, [&](OrcColumnId id) { return orc_rows_without(*open(split.stripe), split, id, values); });
  }

  [[nodiscard]] std::unique_ptr<SplitReader> read_split(std::size_t number,
                                                        std::span<const std::size_t> columns) const override {
    const OrcSplit& split = splits_[number];
    return in_context(tail_.error_context, [&] {
      return make_orc_split_reader(open(split.stripe), split.rows, matches_, columns.size());
    });
  }

 private:
  /// Calls `use` if the file has the column in a primitive type whose values stay as they are.
  template <typename Use>
  std::invoke_result_t<Use, OrcColumnId> if_unconverted(std::size_t column, Use use) const {
    return in_context(tail_.error_context, [&]() -> std::invoke_result_t<Use, OrcColumnId> {
      const std::optional<OrcColumnId> id = matches_.stored[column];
      if (!id || !tail_.types[*id].children.empty() || tail_.types[*id].kind == orc_spec::Kind::kUnknown)
        return {};
      if (!keeps_values(from_orc(tail_.types, *id), matches_.declared[column].type)) return {};
      return use(*id);
    });
  }

  [[nodiscard]] ColumnStatistics statistics_of(const OrcSplit& split, OrcColumnId id) const {
    const std::uint64_t rows = tail_.stripes[split.stripe].rows;
    const Type type = from_orc(tail_.types, id);
    ColumnStatistics known = convert_statistics(tail_, tail_.stripe_statistics(split.stripe, id), rows, type);
    if (split.size() < rows) {
      ColumnStatistics own = merge_zones(orc_zones(*open(split.stripe), split, id));
      if (!own.min.is_null()) known = own;
      known.null_count = own.null_count;
    }
    if (type.storage() == Storage::kString) {
      const auto stripe = open(split.stripe);
      if (stripe->has_dictionary(id))
        known.distinct_estimate =
            std::min(stripe->encoding(id).integer(orc_spec::encoding::kDictionarySize), split.size());
    }
    return known;
  }

  /// A stripe stays open while it is read, and for its next split.
  [[nodiscard]] std::shared_ptr<const OrcStripe> open(std::size_t number) const {
    const std::lock_guard lock(stripes_mutex_);
    std::shared_ptr<const OrcStripe> stripe = stripes_[number].lock();
    if (!stripe) stripes_[number] = stripe = std::make_shared<const OrcStripe>(tail_, number);
    latest_stripes_[number % latest_stripes_.size()] = stripe;
    return stripe;
  }

  OrcTail tail_;
  OrcMatches matches_;
  std::vector<OrcSplit> splits_;
  mutable std::mutex stripes_mutex_;
  mutable std::vector<std::weak_ptr<const OrcStripe>> stripes_;
  mutable std::array<std::shared_ptr<const OrcStripe>, 2> latest_stripes_;
};

class OrcFormat final : public Format {
 public:
  [[nodiscard]] std::unique_ptr<FormatFile> open(std::unique_ptr<InputFile> file, const Schema& declared,
                                                 const FormatProperties& properties) const override {
    return std::make_unique<OrcFile>(std::move(file), declared, properties);
  }

  [[nodiscard]] Schema infer_schema(std::unique_ptr<InputFile> file) const override {
    const OrcTail tail(std::move(file), {});
    return in_context(tail.error_context, [&] {
      if (tail.types.empty()) throw_damaged("it is empty and names no columns");
      Schema schema;
      for (const std::string_view name : tail.column_names())
        schema.push_back({std::string(name), from_orc(tail.types, tail.column_id(schema.size()))});
      return schema;
    });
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
