#include "operators/formats/parquet/parquet_writer.h"

#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include "operators/expression/calendar.h"
#include "operators/formats/arrow/arrow_bridge.h"
#include "operators/formats/hybrid_calendar.h"
#include "operators/formats/parquet/parquet_shredding.h"
#include "operators/formats/properties.h"
#include "runtime/text.h"

// Uses the library's column writers and not its Arrow writer, whose timestamps end in the year 2262.

namespace jaldi {
namespace {

using parquet::LogicalType;
using parquet::Repetition;
using parquet::schema::GroupNode;
using parquet::schema::NodePtr;

constexpr std::uint64_t kDefaultRowGroupBytes = 128 << 20;
/// Row groups are what a scan shares out among threads and skips by statistics.
constexpr std::size_t kMaxRowGroupRows = 1 << 20;
constexpr std::int32_t kJulianDayOf1970 = 2'440'588;

NodePtr make_node(const std::string& name, const Type& type,
                  Repetition::type repetition = Repetition::OPTIONAL);

parquet::schema::NodeVector make_nodes(const Schema& fields) {
  parquet::schema::NodeVector nodes;
  for (const Field& field : fields) nodes.push_back(make_node(field.name, field.type));
  return nodes;
}

int decimal_bytes(int precision) {
  int bytes = 1;
  while (static_cast<UInt128>(kPowersOfTen[precision]) > UInt128{1} << (8 * bytes - 1)) ++bytes;
  return bytes;
}

NodePtr make_node(const std::string& name, const Type& type, Repetition::type repetition) {
  using Physical = parquet::Type;
  const auto leaf = [&](Physical::type physical, std::shared_ptr<const LogicalType> logical = nullptr,
                        int length = -1) {
    return parquet::schema::PrimitiveNode::Make(name, repetition, std::move(logical), physical, length);
  };
  const auto repeated = [&](const std::string& entry, const parquet::schema::NodeVector& members,
                            std::shared_ptr<const LogicalType> logical) {
    return GroupNode::Make(name, repetition, {GroupNode::Make(entry, Repetition::REPEATED, members)},
                           std::move(logical));
  };
  switch (type.kind()) {
    case TypeKind::kBoolean: return leaf(Physical::BOOLEAN);
    case TypeKind::kTinyInt: return leaf(Physical::INT32, LogicalType::Int(8, true));
    case TypeKind::kSmallInt: return leaf(Physical::INT32, LogicalType::Int(16, true));
    case TypeKind::kInt: return leaf(Physical::INT32);
    case TypeKind::kBigInt: return leaf(Physical::INT64);
    case TypeKind::kFloat: return leaf(Physical::FLOAT);
    case TypeKind::kDouble: return leaf(Physical::DOUBLE);
    case TypeKind::kDecimal:
      return leaf(Physical::FIXED_LEN_BYTE_ARRAY, LogicalType::Decimal(type.precision(), type.scale()),
                  decimal_bytes(type.precision()));
    case TypeKind::kString:
    case TypeKind::kVarchar:
    case TypeKind::kChar: return leaf(Physical::BYTE_ARRAY, LogicalType::String());
    case TypeKind::kBinary: return leaf(Physical::BYTE_ARRAY);
    case TypeKind::kDate: return leaf(Physical::INT32, LogicalType::Date());
    case TypeKind::kTimestamp: return leaf(Physical::INT96);
    case TypeKind::kArray:
      return repeated("list", {make_node("element", type.element())}, LogicalType::List());
    case TypeKind::kMap:
      return repeated("key_value",
                      {make_node("key", type.element().fields()[0].type, Repetition::REQUIRED),
                       make_node("value", type.element().fields()[1].type)},
                      LogicalType::Map());
    case TypeKind::kStruct: return GroupNode::Make(name, repetition, make_nodes(type.fields()));
    default:
      throw Error(ErrorCode::kUnsupported,
                  "cannot write '" + name + "' to Parquet: it has the type " + type.to_string());
  }
}

parquet::Compression::type compression_of(const FormatProperties& properties) {
  const std::string name = to_upper(trim(text_property(properties, "parquet.compression", "SNAPPY")));
  if (name == "UNCOMPRESSED") return parquet::Compression::UNCOMPRESSED;
  if (name == "SNAPPY") return parquet::Compression::SNAPPY;
  if (name == "GZIP") return parquet::Compression::GZIP;
  if (name == "ZSTD") return parquet::Compression::ZSTD;
  if (name == "LZ4") return parquet::Compression::LZ4_HADOOP;
  if (name == "LZ4_RAW") return parquet::Compression::LZ4;
  if (name == "BROTLI") return parquet::Compression::BROTLI;
  throw Error(ErrorCode::kUnsupported, "cannot write parquet.compression '" + name +
                                           "'; the codecs are UNCOMPRESSED, SNAPPY, GZIP, ZSTD, LZ4, LZ4_RAW "
                                           "and BROTLI");
}

/// Hive reads old INT96 days as Julian ones, whatever the footer says.
parquet::Int96 to_int96(Int128 nanos) {
  const DayAndTime time = split_timestamp(hybrid_from_proleptic_nanos(nanos));
  return {{static_cast<std::uint32_t>(time.nanos), static_cast<std::uint32_t>(time.nanos >> 32),
           static_cast<std::uint32_t>(time.days + kJulianDayOf1970)}};
}

/// Writes the leaves of one batch to their column chunks.
class LeafWriter {
 public:
  void write(const ShreddedLeaf& leaf, parquet::ColumnWriter& out) {
    const Column& values = leaf.values;
    switch (values.type().kind()) {
      case TypeKind::kBoolean: return write_as_is<parquet::BooleanType>(leaf, out);
      case TypeKind::kTinyInt: return write_as<parquet::Int32Type, std::int8_t>(leaf, out, std::identity());
      case TypeKind::kSmallInt: return write_as<parquet::Int32Type, std::int16_t>(leaf, out, std::identity());
      case TypeKind::kInt:
      case TypeKind::kDate: return write_as_is<parquet::Int32Type>(leaf, out);
      case TypeKind::kBigInt: return write_as_is<parquet::Int64Type>(leaf, out);
      case TypeKind::kFloat: return write_as_is<parquet::FloatType>(leaf, out);
      case TypeKind::kDouble: return write_as_is<parquet::DoubleType>(leaf, out);
      case TypeKind::kTimestamp: return write_as<parquet::Int96Type, Int128>(leaf, out, to_int96);
      case TypeKind::kDecimal:
        return values.storage() == Storage::kInt64 ? write_decimals<std::int64_t>(leaf, out)
                                                   : write_decimals<Int128>(leaf, out);
      default:
        return write_as<parquet::ByteArrayType, StringRef>(
            leaf, out, [](const StringRef& text) { return parquet::ByteArray(text.view()); });
    }
  }

 private:
  template <typename Physical>
  static void write_batch(const ShreddedLeaf& leaf, parquet::ColumnWriter& out, const void* values) {
    static_cast<parquet::TypedColumnWriter<Physical>&>(out).WriteBatch(
        static_cast<std::int64_t>(leaf.definitions.size()), leaf.definitions.data(), leaf.repetitions.data(),
        static_cast<const typename Physical::c_type*>(values));
  }

  template <typename Physical>
  static void write_as_is(const ShreddedLeaf& leaf, parquet::ColumnWriter& out) {
    write_batch<Physical>(leaf, out, leaf.values.parts().values.data());
  }

  template <typename Physical, typename Native, typename Convert>
  void write_as(const ShreddedLeaf& leaf, parquet::ColumnWriter& out, Convert convert) {
    using Stored = typename Physical::c_type;
    const std::size_t count = leaf.values.size();
    auto* stored = reinterpret_cast<Stored*>(converted_.get(count * sizeof(Stored)));
    std::transform(leaf.values.values<Native>(), leaf.values.values<Native>() + count, stored, convert);
    write_batch<Physical>(leaf, out, stored);
  }

  template <typename Native>
  void write_decimals(const ShreddedLeaf& leaf, parquet::ColumnWriter& out) {
    UInt128* next = big_endian_.get(leaf.values.size());
    const int width = out.descr()->type_length();
    write_as<parquet::FLBAType, Native>(leaf, out, [&](Int128 unscaled) {
      *next++ = UInt128{__builtin_bswap64(unscaled)} << 64 | __builtin_bswap64(unscaled >> 64);
      return parquet::FLBA(reinterpret_cast<const std::uint8_t*>(next) - width);
    });
  }

  Scratch<std::byte> converted_;
  Scratch<UInt128> big_endian_;
};

template <typename Action>
void call_library(Action action) {
  try {
    action();
  } catch (const parquet::ParquetStatusException& failure) {
    throw_if_failed(failure.status(), "cannot write a Parquet file");
  } catch (const parquet::ParquetException& failure) {
    throw Error(ErrorCode::kData, std::string("cannot write a Parquet file: ") + failure.what());
  }
}

class ParquetWriter final : public FormatWriter {
 public:
  ParquetWriter(std::unique_ptr<OutputFile> file, const Schema& schema, const FormatProperties& properties)
      : file_(std::move(file)),
        row_group_bytes_(count_property(properties, "parquet.block.size", kDefaultRowGroupBytes)) {
    parquet::WriterProperties::Builder options;
    options.memory_pool(&memory_)->compression(compression_of(properties));
    if (!boolean_property(properties, "parquet.enable.dictionary", true)) options.disable_dictionary();
    // Without these Hive would take old dates for Julian ones.
    const auto metadata =
        arrow::key_value_metadata({"writer.date.proleptic", "writer.time.zone"}, {"true", "UTC"});
    call_library([&] {
      const NodePtr root = GroupNode::Make("hive_schema", Repetition::REQUIRED, make_nodes(schema));
      writer_ = parquet::ParquetFileWriter::Open(
          as_arrow_stream(*file_), std::static_pointer_cast<GroupNode>(root), options.build(), metadata);
    });
  }

  void write(const Batch& batch) override {
    call_library([&] {
      if (row_group_ == nullptr) row_group_ = writer_->AppendBufferedRowGroup();
      int chunk = 0;
      for (const Column& column : batch.columns) {
        shred(column, [&](const ShreddedLeaf& leaf) { leaves_.write(leaf, *row_group_->column(chunk++)); });
      }
    });
    rows_in_group_ += batch.rows;
    if (rows_in_group_ >= kMaxRowGroupRows || encoded_bytes() >= row_group_bytes_) flush();
  }

  [[nodiscard]] std::size_t buffered_bytes() const override { return memory_.bytes_allocated(); }

  void flush() override {
    if (row_group_ != nullptr) call_library([&] { std::exchange(row_group_, nullptr)->Close(); });
    rows_in_group_ = 0;
  }

  void close() override {
    call_library([&] { writer_->Close(); });
    file_->close();
  }

 private:
  [[nodiscard]] std::uint64_t encoded_bytes() const {
    return row_group_->total_compressed_bytes() + row_group_->total_compressed_bytes_written();
  }

  std::unique_ptr<OutputFile> file_;
  std::uint64_t row_group_bytes_;
  arrow::ProxyMemoryPool memory_{arrow::system_memory_pool()};
  std::unique_ptr<parquet::ParquetFileWriter> writer_;
  parquet::RowGroupWriter* row_group_ = nullptr;
  std::size_t rows_in_group_ = 0;
  LeafWriter leaves_;
};

}  // namespace

std::unique_ptr<FormatWriter> make_parquet_writer(std::unique_ptr<OutputFile> file, const Schema& schema,
                                                  const FormatProperties& properties) {
  return std::make_unique<ParquetWriter>(std::move(file), schema, properties);
}

}  // namespace jaldi
