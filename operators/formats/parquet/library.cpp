#include "operators/formats/parquet/library.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <numeric>

#include "operators/formats/arrow/arrow_bridge.h"
#include "operators/formats/column_parts.h"
#include "operators/formats/parquet/damage.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {
namespace {

constexpr std::int64_t kLibraryBatchRows = 8192;
constexpr std::int64_t kLibraryBufferBytes = 256 * 1024;

std::shared_ptr<parquet::FileMetaData> parse_excerpt(const Footer& footer,
                                                     std::optional<std::size_t> row_group) {
  const std::string bytes = footer.excerpt(row_group);
  auto size = static_cast<std::uint32_t>(bytes.size());
  return parquet::FileMetaData::Make(bytes.data(), &size);
}

std::optional<Type> unannotated_type(PhysicalType physical) {
  switch (physical) {
    case PhysicalType::kBoolean: return TypeKind::kBoolean;
    case PhysicalType::kInt32: return TypeKind::kInt;
    case PhysicalType::kInt64: return TypeKind::kBigInt;
    case PhysicalType::kInt96: return TypeKind::kTimestamp;
    case PhysicalType::kFloat: return TypeKind::kFloat;
    case PhysicalType::kDouble: return TypeKind::kDouble;
    case PhysicalType::kByteArray: return TypeKind::kBinary;
    default: return std::nullopt;
  }
}

std::optional<Type> integer_type(const parquet::IntLogicalType& integer) {
  switch (integer.bit_width() * (integer.is_signed() ? 1 : 2)) {
    case 8: return TypeKind::kTinyInt;
    case 16: return TypeKind::kSmallInt;
    case 32: return TypeKind::kInt;
    case 64: return TypeKind::kBigInt;
    default: return std::nullopt;
  }
}

std::int64_t nanos_per_unit(const parquet::TimestampLogicalType& timestamp) {
  using Unit = parquet::LogicalType::TimeUnit;
  return timestamp.time_unit() == Unit::MILLIS   ? 1'000'000
         : timestamp.time_unit() == Unit::MICROS ? 1'000
                                                 : 1;
}

bool is_instant(const parquet::LogicalType& logical) {
  return logical.is_timestamp() &&
         static_cast<const parquet::TimestampLogicalType&>(logical).is_adjusted_to_utc();
}

/// The library has checked that the logical type suits the physical one.
std::optional<ValueLayout> layout_of(const parquet::ColumnDescriptor& leaf) {
  ValueLayout layout{.physical = static_cast<PhysicalType>(leaf.physical_type()),
                     .is_optional = leaf.max_definition_level() > 0};
  const bool is_fixed = layout.physical == PhysicalType::kFixedByteArray;
  layout.width = is_fixed ? leaf.type_length() : parquet::GetTypeByteSize(leaf.physical_type());
  const parquet::LogicalType& logical = *leaf.logical_type();
  std::optional<Type> type;
  if (logical.is_none()) {
    type = unannotated_type(layout.physical);
  } else if (logical.is_string()) {
    type = TypeKind::kString;
  } else if (logical.is_date()) {
    type = TypeKind::kDate;
  } else if (logical.is_int()) {
    const auto& integer = static_cast<const parquet::IntLogicalType&>(logical);
    type = integer_type(integer);
    layout.is_unsigned = !integer.is_signed();
  } else if (logical.is_timestamp()) {
    type = is_instant(logical) ? TypeKind::kTimestampLocalTz : TypeKind::kTimestamp;
    layout.unit = nanos_per_unit(static_cast<const parquet::TimestampLogicalType&>(logical));
  } else if (logical.is_decimal()) {
    const auto& decimal = static_cast<const parquet::DecimalLogicalType&>(logical);
    const bool fits =
        decimal.precision() <= Type::kMaxPrecision && (!is_fixed || layout.width <= sizeof(Int128));
    if (fits) type = Type::decimal(decimal.precision(), decimal.scale());
  }
  if (!type) return std::nullopt;
  layout.type = *type;
  return layout;
}

bool has_ordered_bounds(const parquet::ColumnDescriptor& leaf, const parquet::ApplicationVersion& writer) {
  const bool is_bytes = leaf.physical_type() >= parquet::Type::BYTE_ARRAY;
  const bool compared_decimals_wrongly =
      writer.application_.starts_with("parquet-cpp") && writer.version.major < 4;  // PARQUET-1655
  if (is_bytes && leaf.logical_type()->is_decimal() && compared_decimals_wrongly) return false;
  return leaf.column_order().get_order() == parquet::ColumnOrder::TYPE_DEFINED_ORDER;
}

/// One column of a row group, as the library's batches.
class LibraryBatches {
 public:
  LibraryBatches(const InputFile& file, const Footer& footer, std::size_t row_group, const FileColumn& column,
                 arrow::TimeUnit::type int96_unit)
      : context_("cannot read column '" + column.name + "' of " + file.path()) {
    parquet::ArrowReaderProperties properties(/*use_threads=*/false);
    properties.set_batch_size(kLibraryBatchRows);
    properties.set_pre_buffer(false);
    properties.set_coerce_int96_timestamp_unit(int96_unit);
    parquet::ReaderProperties buffered;  // Else it reads a whole chunk into memory.
    buffered.enable_buffered_stream();
    buffered.set_buffer_size(kLibraryBufferBytes);
    auto pages =
        parquet::ParquetFileReader::Open(as_arrow_stream(file), buffered, parse_excerpt(footer, row_group));
    file_ = value_or_throw(
        parquet::arrow::FileReader::Make(arrow::default_memory_pool(), std::move(pages), properties),
        context_);
    std::vector<int> leaves(column.leaves);
    std::iota(leaves.begin(), leaves.end(), static_cast<int>(column.first_leaf));
    batches_ = value_or_throw(file_->GetRecordBatchReader({0}, leaves), context_);
  }

  /// The later batch that holds `row`.
  Column advance_to(std::uint64_t row) {
    std::shared_ptr<arrow::RecordBatch> batch;
    while (end_ <= row) {
      batch = value_or_throw(batches_->Next(), context_);
      if (!batch || batch->num_columns() != 1) throw Damage("its pages end before its rows do");
      end_ += batch->num_rows();
    }
    throw_if_failed(batch->Validate(), context_);
    return from_arrow(*batch->column(0));
  }

  /// The row after the last batch.
  [[nodiscard]] std::uint64_t end() const { return end_; }

 private:
  std::string context_;
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::uint64_t end_ = 0;
};

/// The library gives an INT96 as 64 bits of nanoseconds, which wrap outside the years 1677 to 2262, or as
/// whole seconds. Together the two give it exactly.
Column unwrap_timestamps(const Column& wrapped, const Column& coarse) {
  const Column fine = wrapped.flatten();
  const Column rough = coarse.flatten();
  FlatParts parts = fine.parts();
  if (fine.type().kind() == TypeKind::kTimestamp) {
    return tabulate_column<Int128>(fine.type(), fine.size(), parts.validity, [&](std::size_t row) {
      const Int128 start = rough.values<Int128>()[row];
      return start + static_cast<std::int64_t>(fine.values<Int128>()[row] - start);
    });
  }
  for (std::size_t i = 0; i < parts.children.size(); ++i) {
    parts.children[i] = unwrap_timestamps(parts.children[i], rough.child(i));
  }
  return Column::flat(fine.type(), fine.size(), std::move(parts));
}

class LibraryReader final : public ColumnReader {
 public:
  LibraryReader(const InputFile& file, const Footer& footer, std::size_t row_group, const FileColumn& column,
                ValueAdapter adapt)
      : batches_(file, footer, row_group, column, arrow::TimeUnit::NANO), adapt_(std::move(adapt)) {
    if (column.has_int96) in_seconds_.emplace(file, footer, row_group, column, arrow::TimeUnit::SECOND);
  }

  Column read(std::uint64_t first_row, RowIds rows) override {
    std::optional<ColumnBuilder> builder;
    while (true) {
      if (first_row + rows.front() >= batches_.end()) load_batch(first_row + rows.front());
      some_.assign(rows.begin(), std::ranges::lower_bound(rows, batches_.end() - first_row));
      for (RowId& row : some_) row += first_row - (batches_.end() - batch_.size());
      rows = rows.subspan(some_.size());
      if (!builder && rows.empty()) return take(batch_, some_);
      if (!builder) builder.emplace(batch_.type());
      builder->append(batch_, some_);
      if (rows.empty()) return builder->build();
    }
  }

 private:
  void load_batch(std::uint64_t row) {
    const Column values = batches_.advance_to(row);
    batch_ = adapt_(in_seconds_ ? unwrap_timestamps(values, in_seconds_->advance_to(row)) : values);
  }

  LibraryBatches batches_;
  std::optional<LibraryBatches> in_seconds_;
  ValueAdapter adapt_;
  Column batch_;
  std::vector<RowId> some_;
};

}  // namespace

FileDescription describe_file(const Footer& footer) {
  const auto metadata = parse_excerpt(footer, std::nullopt);
  const parquet::SchemaDescriptor& schema = *metadata->schema();
  FileDescription description{.is_from_java = metadata->created_by().starts_with("parquet-mr")};
  for (int index = 0; index < schema.num_columns(); ++index) {
    const parquet::ColumnDescriptor& leaf = *schema.Column(index);
    const parquet::schema::Node& root = *schema.GetColumnRoot(index);
    if (index == 0 || &root != schema.GetColumnRoot(index - 1)) {
      description.columns.push_back({.name = root.name(), .first_leaf = static_cast<std::size_t>(index)});
    }
    FileColumn& column = description.columns.back();
    ++column.leaves;
    column.has_int96 |= leaf.physical_type() == parquet::Type::INT96;
    column.has_instants |= is_instant(*leaf.logical_type());
    if (root.is_primitive() && !root.is_repeated()) {
      column.layout = layout_of(leaf);
      column.has_ordered_bounds = has_ordered_bounds(leaf, metadata->writer_version());
    }
  }
  if (const auto& notes = metadata->key_value_metadata()) {
    for (std::int64_t i = 0; i < notes->size(); ++i) description.notes[notes->key(i)] = notes->value(i);
  }
  return description;
}

Schema schema_of_file(const Footer& footer, const std::string& path) {
  std::shared_ptr<arrow::Schema> fields;
  throw_if_failed(parquet::arrow::FromParquetSchema(parse_excerpt(footer, std::nullopt)->schema(), &fields),
                  "cannot read the schema of " + path);
  Schema schema;
  for (const auto& field : fields->fields()) {
    try {
      schema.push_back({field->name(), from_arrow(*field->type())});
    } catch (const Error& error) {
      throw Error(error.code(),
                  "cannot read column '" + field->name() + "' of " + path + ": " + error.what());
    }
  }
  return schema;
}

std::unique_ptr<ColumnReader> make_library_reader(const InputFile& file, const Footer& footer,
                                                  std::size_t row_group, const FileColumn& column,
                                                  ValueAdapter adapt) {
  return std::make_unique<LibraryReader>(file, footer, row_group, column, std::move(adapt));
}

}  // namespace jaldi
