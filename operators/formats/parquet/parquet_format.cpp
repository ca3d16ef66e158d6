#include <unordered_map>

#include "operators/formats/conform.h"
#include "operators/formats/damage.h"
#include "operators/formats/format.h"
#include "operators/formats/parquet/bloom_filter.h"
#include "operators/formats/parquet/column_reader.h"
#include "operators/formats/parquet/file_description.h"
#include "operators/formats/parquet/page_index.h"
#include "operators/formats/parquet/parquet_writer.h"
#include "operators/formats/parquet/statistics.h"
#include "operators/formats/parquet/value_encoder.h"
#include "operators/formats/parquet/writer_clock.h"
#include "operators/formats/properties.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

/// Runs `work`, and turns whatever it throws into an Error that names the file, and the column if one is
/// given.
template <typename Work>
auto naming_file(const InputFile& file, std::string_view column, Work work) {
  const auto describe = [&](std::string_view cause) {
    const std::string part = column.empty() ? "" : "column '" + std::string(column) + "' of ";
    return "cannot read " + part + file.path() + ": " + std::string(trim(cause));
  };
  try {
    return work();
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(file.path()) != std::string_view::npos) throw;
    throw Error(error.code(), describe(error.what()));
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& damage) {
    throw Error(ErrorCode::kData, describe(damage.what()));
  }
}

/// For each declared column, the file's column that it reads, or null.
std::vector<const FileColumn*> match_columns(const Schema& declared, const std::vector<FileColumn>& columns,
                                             bool by_position) {
  std::unordered_map<std::string, const FileColumn*> by_name;
  for (const FileColumn& column : columns) by_name.emplace(to_lower(column.name), &column);
  std::vector<const FileColumn*> matches(declared.size());
  for (std::size_t i = 0; i < declared.size(); ++i) {
    if (!by_position) matches[i] = by_name[to_lower(declared[i].name)];
    if (by_position && i < columns.size()) matches[i] = &columns[i];
  }
  return matches;
}

/// Whether plain_bytes_of() gives the only bytes that a file may store for a value.
bool has_one_spelling(const ValueLayout& layout) {
  const bool is_decimal = layout.type.kind() == TypeKind::kDecimal;
  switch (layout.physical) {
    case PhysicalType::kBoolean:
    case PhysicalType::kInt96: return false;
    case PhysicalType::kByteArray: return !is_decimal;
    case PhysicalType::kFixedByteArray: return is_decimal && layout.width <= sizeof(Int128);
    default: return layout.unit == 1;
  }
}

/// Hive reads an INT64 timestamp in a numeric column as the number that is stored.
void take_timestamps_as_counts(FileColumn& column) {
  if (!column.layout || column.layout->physical != PhysicalType::kInt64 || column.layout->type.is_numeric())
    return;
  column.layout->type = TypeKind::kBigInt;
  column.layout->unit = 1;
  column.has_instants = false;
}

class MissingColumnReader final : public ColumnReader {
 public:
  explicit MissingColumnReader(const Type& type) : null_(Column::constant(type, Value(), 1)) {}
  Column read(std::uint64_t /*first_row*/, RowIds rows) override {
    return Column::repeat(null_, 0, rows.size());
  }

 private:
  Column null_;
};

class ParquetFile final : public FormatFile {
 public:
  ParquetFile(std::shared_ptr<InputFile> file, Schema declared, const FormatProperties& properties)
      : file_(std::move(file)),
        declared_(std::move(declared)),
        footer_(Footer::of(*file_)),
        description_(describe_file(*footer_)),
        clock_(description_, properties),
        by_position_(boolean_property(properties, "parquet.column.index.access", false)),
        matches_(match_columns(declared_, description_.columns, by_position_)) {
    for (std::size_t column = 0; column < declared_.size(); ++column) {
      if (matches_[column] && declared_[column].type.is_numeric())
        take_timestamps_as_counts(description_.columns[matches_[column] - description_.columns.data()]);
    }
    if (std::ranges::any_of(description_.columns, &FileColumn::has_instants)) zone_ = reader_zone(properties);
    for (FileColumn& column : description_.columns) {
      // In UTC an instant is its own wall clock, so its statistics hold for either type.
      if (column.has_instants && column.layout && zone_.is_utc()) column.layout->type = TypeKind::kTimestamp;
    }
  }

  [[nodiscard]] std::size_t split_count() const override { return footer_->row_groups(); }
  [[nodiscard]] std::uint64_t estimated_rows(std::size_t split) const override {
    return footer_->rows(split);
  }

  [[nodiscard]] ColumnStatistics statistics(std::size_t split, std::size_t column) const override {
    const FileColumn* match = matches_[column];
    if (match == nullptr) return {.null_count = footer_->rows(split), .distinct_estimate = 0};
    if (!match->layout) return {};
    return naming(column, [&] {
      return statistics(column, footer_->chunk(split, match->first_leaf), footer_->rows(split));
    });
  }

  [[nodiscard]] std::vector<Zone> zones(std::size_t split, std::size_t column) const override {
    const FileColumn* match = matches_[column];
    if (match == nullptr || !match->layout) return {};
    return naming(column, [&] {
      const PageIndex index(*file_, footer_->chunk(split, match->first_leaf), footer_->rows(split));
      std::vector<Zone> zones;
      for (const auto& [first_row, end_row, known] : index.pages())
        zones.push_back(
            {{first_row, end_row}, statistics(column, {.statistics = known}, end_row - first_row)});
      return zones;
    });
  }

  [[nodiscard]] std::vector<SplitRows> rows_without(std::size_t split, std::size_t column,
                                                    std::span<const Value> values) const override {
    const FileColumn* match = matches_[column];
    if (match == nullptr || !match->layout || !keeps_values(match->layout->type, declared_[column].type))
      return {};
    return naming(column, [&]() -> std::vector<SplitRows> {
      const ChunkMetadata chunk = footer_->chunk(split, match->first_leaf);
      if (chunk.bloom_filter_offset == 0 || chunk.is_encrypted) return {};
      std::vector<std::uint64_t> hashes;
      for (const Value& value : values) {
        const ValueLayout& layout = *match->layout;
        if (!has_one_spelling(layout) || !clock_.keeps_values_from(layout.type, value)) return {};
        hashes.push_back(bloom_hash(plain_bytes_of(value, layout.physical, layout.width)));
      }
      if (bloom_filter_may_hold_any(*file_, chunk.bloom_filter_offset, hashes)) return {};
      return {{0, footer_->rows(split)}};
    });
  }

  [[nodiscard]] std::unique_ptr<SplitReader> read_split(
      std::size_t split, std::span<const std::size_t> /*columns*/) const override {
    return std::make_unique<RowGroupReader>(*this, split,
                                            naming_file(*file_, {}, [&] { return checked_offset(split); }));
  }

 private:
  class RowGroupReader final : public SplitReader {
   public:
    RowGroupReader(const ParquetFile& file, std::size_t row_group, std::uint64_t offset)
        : file_(file), offset_(offset), row_group_(row_group), readers_(file.declared_.size()) {}

    std::size_t next_window(std::size_t max_rows) override {
      first_row_ += window_rows_;
      return window_rows_ = std::min<std::uint64_t>(max_rows, file_.footer_->rows(row_group_) - first_row_);
    }

    void skip(std::uint64_t rows) override { first_row_ += rows; }

    Column read(std::size_t column, RowIds rows) override {
      return file_.naming(column, [&] {
        if (!readers_[column]) readers_[column] = file_.make_reader(row_group_, column);
        return readers_[column]->read(first_row_, rows);
      });
    }

    [[nodiscard]] std::uint64_t offset_of(RowId /*row*/) const override { return offset_; }

   private:
    const ParquetFile& file_;
    std::uint64_t offset_;
    std::size_t row_group_;
    std::vector<std::unique_ptr<ColumnReader>> readers_;
    std::uint64_t first_row_ = 0;
    std::size_t window_rows_ = 0;
  };

  template <typename Work>
  std::invoke_result_t<Work> naming(std::size_t column, Work work) const {
    return naming_file(*file_, declared_[column].name, work);
  }

  [[nodiscard]] ColumnStatistics statistics(std::size_t column, const ChunkMetadata& chunk,
                                            std::uint64_t rows) const {
    const Type& type = declared_[column].type;
    ColumnStatistics result = statistics_of(*matches_[column], type, chunk, rows);
    if (!clock_.keeps_values_from(type, result.min)) result.min = result.max = Value();
    return result;
  }

  /// Where a row group begins. Counting rows reads no pages, so nothing else would notice a wrong count.
  [[nodiscard]] std::uint64_t checked_offset(std::size_t row_group) const {
    if (description_.columns.empty()) return 0;
    const ChunkMetadata chunk = footer_->chunk(row_group, 0);
    const std::uint64_t rows = footer_->rows(row_group);
    const bool agrees = description_.columns[0].layout ? chunk.values == rows : chunk.values >= rows;
    if (!agrees && !chunk.is_encrypted) throw Damage("its footer gives two counts of a row group's rows");
    return chunk.offset;
  }

  /// Null for a row group so small that its readers do as well to pass its pages themselves.
  [[nodiscard]] PageMarks* marks_of(std::size_t row_group, std::size_t leaf) const {
    constexpr std::uint64_t kLeastMarkedRows = 1 << 18;
    if (footer_->rows(row_group) < kLeastMarkedRows) return nullptr;
    const std::scoped_lock lock(marks_mutex_);
    return &marks_[{row_group, leaf}];
  }

  [[nodiscard]] std::unique_ptr<ColumnReader> make_reader(std::size_t row_group, std::size_t column) const {
    const Type& declared = declared_[column].type;
    const FileColumn* match = matches_[column];
    if (match == nullptr || match->type().kind() == TypeKind::kVoid)
      return std::make_unique<MissingColumnReader>(declared);
    const auto find_chunk = [&](std::size_t leaf) {
      return ChunkSource{*file_, footer_->chunk(row_group, leaf), footer_->rows(row_group),
                         marks_of(row_group, leaf)};
    };
    ValueAdapter adapt = [this, match, &declared](const Column& values) {
      return conform(clock_.adjust(values, match->has_int96), declared,
                     {.positional_levels = by_position_ ? INT32_MAX : 0, .zone = &zone_});
    };
    return match->layout ? make_flat_reader(find_chunk(match->first_leaf), *match->layout, std::move(adapt))
                         : make_nested_reader(find_chunk, *match->nested, std::move(adapt));
  }

  std::shared_ptr<InputFile> file_;
  Schema declared_;
  std::shared_ptr<const Footer> footer_;
  FileDescription description_;
  WriterClock clock_;
  /// For instants that are read as other types.
  TimeZone zone_;
  bool by_position_;
  std::vector<const FileColumn*> matches_;
  mutable std::mutex marks_mutex_;
  /// By row group and leaf.
  mutable std::map<std::pair<std::size_t, std::size_t>, PageMarks> marks_;
};

class ParquetFormat final : public Format {
 public:
  [[nodiscard]] std::unique_ptr<FormatFile> open(std::unique_ptr<InputFile> file, const Schema& declared,
                                                 const FormatProperties& properties) const override {
    const std::shared_ptr<InputFile> shared = std::move(file);
    return naming_file(*shared, {},
                       [&] { return std::make_unique<ParquetFile>(shared, declared, properties); });
  }

  [[nodiscard]] Schema infer_schema(std::unique_ptr<InputFile> file) const override {
    const FileDescription description = naming_file(*file, {}, [&] { return describe_file(Footer(*file)); });
    Schema schema;
    for (const FileColumn& column : description.columns)
      schema.push_back({column.name, naming_file(*file, column.name, [&] { return column.type(); })});
    return schema;
  }

  [[nodiscard]] std::unique_ptr<FormatWriter> create(std::unique_ptr<OutputFile> file, const Schema& schema,
                                                     const FormatProperties& properties) const override {
    return make_parquet_writer(std::move(file), schema, properties);
  }
};

}  // namespace

const Format& parquet_format() {
  static const ParquetFormat format;
  return format;
}

}  // namespace jaldi
