#include "operators/formats/orc/orc_writer.h"

#include <algorithm>
#include <ranges>

#include "operators/expression/calendar.h"
#include "operators/formats/hybrid_calendar.h"
#include "operators/formats/orc/orc_errors.h"
#include "operators/formats/orc/orc_library.h"
#include "operators/formats/orc/orc_tail.h"
#include "operators/formats/properties.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using Vector = orc::ColumnVectorBatch;

/// Half of Hive's default: stripes are what a scan shares out among threads.
constexpr std::uint64_t kDefaultStripeBytes = 32 << 20;
constexpr std::uint64_t kDefaultBlockBytes = 64 << 10;
constexpr std::uint64_t kDefaultIndexStride = 10'000;
/// Hive's default: strings are dictionary-encoded unless more than this share of them is distinct.
constexpr double kDictionaryThreshold = 0.8;

constexpr double kDefaultFalsePositives = 0.01;

/// Hive has an older name for some of ORC's properties.
FormatProperties with_orc_names(FormatProperties properties) {
  for (const auto& [old_name, name] : {std::pair("hive.exec.orc.default.compress", "orc.compress"),
                                       {"hive.exec.orc.default.buffer.size", "orc.compress.size"},
                                       {"hive.exec.orc.default.stripe.size", "orc.stripe.size"},
                                       {"hive.exec.orc.default.row.index.stride", "orc.row.index.stride"}}) {
    if (const auto old = properties.find(old_name); old != properties.end())
      properties.try_emplace(name, old->second);
  }
  return properties;
}

/// A name stands for all the leaves under its column, and may go on to a struct's field.
void add_bloom_columns(const orc::Type& type, const std::string& path, const std::set<std::string>& wanted,
                       bool is_wanted, std::set<std::uint64_t>& ids) {
  is_wanted |= wanted.contains(path);
  if (is_wanted && type.getSubtypeCount() == 0) ids.insert(type.getColumnId());
  for (std::size_t i = 0; i < type.getSubtypeCount(); ++i) {
    const std::string name = type.getKind() == orc::STRUCT ? to_lower(type.getFieldName(i)) : "";
    add_bloom_columns(*type.getSubtype(i), path.empty() ? name : path + "." + name, wanted, is_wanted, ids);
  }
}

/// As in Hive, names that are no column's are passed over.
std::set<std::uint64_t> bloom_columns_of(const orc::Type& row, const FormatProperties& properties) {
  const std::string list = to_lower(text_property(properties, "orc.bloom.filter.columns", ""));
  std::set<std::string> names;
  for (const auto name : std::views::split(list, ',')) names.emplace(trim({name.begin(), name.end()}));
  names.erase("");
  std::set<std::uint64_t> ids;
  add_bloom_columns(row, "", names, names.contains("*"), ids);
  return ids;
}

orc::CompressionKind compression_of(const FormatProperties& properties) {
  const std::string name = to_upper(trim(text_property(properties, "orc.compress", "ZSTD")));
  if (name == "NONE") return orc::CompressionKind_NONE;
  if (name == "ZLIB") return orc::CompressionKind_ZLIB;
  if (name == "SNAPPY") return orc::CompressionKind_SNAPPY;
  if (name == "LZ4") return orc::CompressionKind_LZ4;
  if (name == "ZSTD") return orc::CompressionKind_ZSTD;
  throw Error(ErrorCode::kUnsupported,
              "orc.compress is '" + name + "', but the codecs are NONE, ZLIB, SNAPPY, LZ4 and ZSTD");
}

orc::WriterOptions options_of(const orc::Type& row, const FormatProperties& properties, OrcMemory& memory) {
  const std::uint64_t block = count_property(properties, "orc.compress.size", kDefaultBlockBytes);
  if (block == 0) throw Error(ErrorCode::kInvalid, "orc.compress.size must not be 0");
  const bool has_index = boolean_property(properties, "orc.create.index", true);
  orc::WriterOptions options;
  options.setCompression(compression_of(properties))
      .setCompressionBlockSize(block)
      .setMemoryBlockSize(block)
      .setOutputBufferCapacity(block)
      .setStripeSize(count_property(properties, "orc.stripe.size", kDefaultStripeBytes))
      .setRowIndexStride(has_index ? count_property(properties, "orc.row.index.stride", kDefaultIndexStride)
                                   : 0)
      .setColumnsUseBloomFilter(bloom_columns_of(row, properties))
      .setBloomFilterFPP(share_property(properties, "orc.bloom.filter.fpp", kDefaultFalsePositives))
      .setDictionaryKeySizeThreshold(kDictionaryThreshold)
      .setUseTightNumericVector(true)
      .setMemoryPool(&memory);
  return options;
}

/// Fills the library's vectors from columns, which it keeps alive because strings are not copied.
class VectorFiller {
 public:
  /// Rows that are NULL in `parent` are NULL in `vector` too, as the library requires.
  void fill(const Column& column, Vector& vector, const Vector* parent = nullptr) {
    const Column flat = kept_.emplace_back(column.flatten());
    vector.resize(flat.size());
    vector.numElements = flat.size();
    fill_presence(flat, vector, parent);
    switch (flat.type().kind()) {
      case TypeKind::kBoolean:
      case TypeKind::kTinyInt: return copy(flat, as<orc::ByteVectorBatch>(vector).data);
      case TypeKind::kSmallInt: return copy(flat, as<orc::ShortVectorBatch>(vector).data);
      case TypeKind::kInt: return copy(flat, as<orc::IntVectorBatch>(vector).data);
      case TypeKind::kBigInt: return copy(flat, as<orc::LongVectorBatch>(vector).data);
      case TypeKind::kFloat: return copy(flat, as<orc::FloatVectorBatch>(vector).data);
      case TypeKind::kDouble: return copy(flat, as<orc::DoubleVectorBatch>(vector).data);
      case TypeKind::kDecimal: return fill_decimals(flat, vector);
      case TypeKind::kDate: return fill_dates(flat, as<orc::LongVectorBatch>(vector));
      case TypeKind::kTimestamp:
      case TypeKind::kTimestampLocalTz: return fill_timestamps(flat, as<orc::TimestampVectorBatch>(vector));
      case TypeKind::kArray: return fill_arrays(flat, as<orc::ListVectorBatch>(vector));
      case TypeKind::kMap: return fill_maps(flat, as<orc::MapVectorBatch>(vector));
      case TypeKind::kStruct: return fill_fields(flat.parts().children, vector);
      default: return fill_strings(flat, as<orc::StringVectorBatch>(vector));
    }
  }

  void fill_fields(std::span<const Column> fields, Vector& vector) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      fill(fields[i], *as<orc::StructVectorBatch>(vector).fields[i], &vector);
    }
  }

 private:
  template <typename Derived>
  static Derived& as(Vector& vector) {
    return dynamic_cast<Derived&>(vector);
  }

  template <typename T>
  static void copy(const Column& flat, orc::DataBuffer<T>& out) {
    std::copy_n(flat.values<T>(), flat.size(), out.data());
  }

  static void fill_presence(const Column& flat, Vector& vector, const Vector* parent) {
    char* present = vector.notNull.data();
    const bool inherits = parent != nullptr && parent->hasNulls;
    vector.hasNulls = inherits || flat.may_have_nulls();
    std::fill_n(present, flat.size(), 1);
    for (std::size_t row = 0; vector.hasNulls && row < flat.size(); ++row) {
      present[row] = static_cast<char>(!flat.is_null(row) && (!inherits || parent->notNull[row] != 0));
    }
  }

  static void fill_decimals(const Column& flat, Vector& vector) {
    if (flat.storage() == Storage::kInt64) return copy(flat, as<orc::Decimal64VectorBatch>(vector).values);
    std::transform(flat.values<Int128>(), flat.values<Int128>() + flat.size(),
                   as<orc::Decimal128VectorBatch>(vector).values.data(), [](Int128 value) {
                     return orc::Int128(static_cast<std::int64_t>(value >> 64),
                                        static_cast<std::uint64_t>(value));
                   });
  }

  static void fill_dates(const Column& flat, orc::LongVectorBatch& vector) {
    const auto* days = flat.values<std::int32_t>();
    std::transform(days, days + flat.size(), vector.data.data(), hybrid_from_proleptic);
  }

  static void fill_timestamps(const Column& flat, orc::TimestampVectorBatch& vector) {
    for (std::size_t row = 0; row < flat.size(); ++row) {
      const DayAndTime time = split_timestamp(flat.values<Int128>()[row]);
      vector.data[row] =
          hybrid_from_proleptic(time.days) * (kNanosPerDay / kNanosPerSecond) + time.nanos / kNanosPerSecond;
      vector.nanoseconds[row] = time.nanos % kNanosPerSecond;
    }
  }

  static void fill_strings(const Column& flat, orc::StringVectorBatch& vector) {
    const auto* strings = flat.values<StringRef>();
    for (std::size_t row = 0; row < flat.size(); ++row) {
      vector.data[row] = const_cast<char*>(strings[row].data());  // The library only reads them.
      vector.length[row] = strings[row].size();
    }
  }

  /// Returns the elements of the lists that are present, end to end.
  static Column fill_offsets(const Column& flat, const Vector& vector,
                             orc::DataBuffer<std::int64_t>& offsets) {
    std::vector<RowId> elements;
    offsets[0] = 0;
    for (std::size_t row = 0; row < flat.size(); ++row) {
      const ListRange list = vector.notNull[row] != 0 ? flat.values<ListRange>()[row] : ListRange{};
      for (RowId i = 0; i < list.size; ++i) elements.push_back(list.offset + i);
      offsets[row + 1] = static_cast<std::int64_t>(elements.size());
    }
    return take(flat.child(0), elements);
  }

  void fill_arrays(const Column& flat, orc::ListVectorBatch& vector) {
    fill(fill_offsets(flat, vector, vector.offsets), *vector.elements);
  }

  void fill_maps(const Column& flat, orc::MapVectorBatch& vector) {
    const Column entries = fill_offsets(flat, vector, vector.offsets).flatten();
    fill(entries.child(0), *vector.keys);
    fill(entries.child(1), *vector.elements);
  }

  std::vector<Column> kept_;
};

class OrcWriter final : public FormatWriter {
 public:
  OrcWriter(std::unique_ptr<OutputFile> file, const Schema& schema, const FormatProperties& properties)
      : stream_(as_orc_stream(std::move(file))) {
    call([&] {
      type_ = to_orc(Type::structure(schema));
      writer_ =
          orc::createWriter(*type_, stream_.get(), options_of(*type_, with_orc_names(properties), memory_));
      // The library cannot state the calendar in the footer, and a reader's default may be another.
      writer_->addUserMetadata(kOrcJulianNote, "true");
      vectors_ = writer_->createRowBatch(1);
    });
  }

  void write(const Batch& batch) override {
    call([&] {
      VectorFiller filler;
      vectors_->resize(batch.rows);
      vectors_->numElements = batch.rows;
      // The library writes these flags out even when hasNulls is false.
      std::fill_n(vectors_->notNull.data(), batch.rows, 1);
      filler.fill_fields(batch.columns, *vectors_);
      writer_->add(*vectors_);
    });
  }

  [[nodiscard]] std::size_t buffered_bytes() const override { return memory_.allocated_bytes(); }

  void flush() override {
    call([&] { writer_->writeIntermediateFooter(); });
  }

  void close() override {
    call([&] { writer_->close(); });
  }

 private:
  static void call(const std::function<void()>& action) { in_context("cannot write an ORC file", action); }

  OrcMemory memory_;
  std::unique_ptr<orc::OutputStream> stream_;
  std::unique_ptr<orc::Type> type_;
  std::unique_ptr<orc::Writer> writer_;
  std::unique_ptr<Vector> vectors_;
};

}  // namespace

std::unique_ptr<FormatWriter> make_orc_writer(std::unique_ptr<OutputFile> file, const Schema& schema,
                                              const FormatProperties& properties) {
  return std::make_unique<OrcWriter>(std::move(file), schema, properties);
}

}  // namespace jaldi
