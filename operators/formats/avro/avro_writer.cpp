#include "operators/formats/avro/avro_writer.h"

#include <random>

#include "operators/expression/calendar.h"
#include "operators/formats/avro/avro_codec.h"
#include "operators/formats/avro/avro_cursor.h"
#include "operators/formats/conform.h"
#include "operators/formats/properties.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using enum AvroKind;

constexpr std::size_t kBlockBytes = 64 << 10;
constexpr std::size_t kFlushBytes = 256 << 10;

/// Appends rows of flat columns whose types are those that Hive gives the Avro types. A value that the schema
/// does not allow throws kData.
class AvroEncoder {
 public:
  explicit AvroEncoder(std::string& out) : out_(out) {}

  void encode_record(std::span<const Column> fields, std::size_t row, const AvroType& record) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      field_ = &record.members[i].name;
      encode(fields[i], row, *record.members[i].type);
    }
  }

  /// Of int and long, or of float and double, it takes the wider.
  const AvroType& choose_branch(const AvroType& type, bool is_null) {
    std::size_t chosen = type.children.size();
    for (std::size_t i = 0; i < type.children.size(); ++i) {
      const AvroKind kind = type.children[i]->kind;
      if ((kind == kNull) == is_null &&
          (chosen == type.children.size() || kind > type.children[chosen]->kind))
        chosen = i;
    }
    if (chosen == type.children.size()) refuse("NULL");
    append_avro_long(static_cast<std::int64_t>(chosen), out_);
    return *type.children[chosen];
  }

 private:
  [[noreturn]] void refuse(const std::string& value) const {
    throw Error(ErrorCode::kData,
                "the table's Avro schema does not allow " + value + " in the field '" + *field_ + "'");
  }

  void encode(const Column& flat, std::size_t row, const AvroType& declared) {
    const bool is_null = flat.is_null(row);
    const AvroType& type = declared.kind == kUnion ? choose_branch(declared, is_null) : declared;
    if (is_null && type.kind != kNull) refuse("NULL");
    switch (type.kind) {
      case kNull: return;
      case kBoolean: return append_raw(flat.values<std::int8_t>()[row]);
      case kInt: return append_avro_long(flat.values<std::int32_t>()[row], out_);
      case kLong: return append_avro_long(long_at(flat, row), out_);
      case kFloat: return append_raw(flat.values<float>()[row]);
      case kDouble: return append_raw(flat.values<double>()[row]);
      case kRecord: return encode_record(flat.parts().children, row, type);
      case kArray:
      case kMap: return encode_list(flat, row, type);
      default:
        return flat.storage() == Storage::kString ? encode_string(flat, row, type)
                                                  : encode_decimal(flat, row);
    }
  }

  template <typename T>
  void append_raw(T value) {
    out_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  static std::int64_t long_at(const Column& flat, std::size_t row) {
    if (flat.storage() == Storage::kInt64) return flat.values<std::int64_t>()[row];
    return static_cast<std::int64_t>(floor_divide<Int128>(flat.values<Int128>()[row], 1'000'000));
  }

  void encode_list(const Column& flat, std::size_t row, const AvroType& type) {
    const ListRange list = flat.values<ListRange>()[row];
    const Column& elements = flat.child(0);
    if (list.size > 0) append_avro_long(list.size, out_);
    for (RowId i = list.offset; i < list.offset + list.size; ++i) {
      if (type.kind == kMap) append_avro_bytes(elements.child(0).values<StringRef>()[i].view(), out_);
      encode(type.kind == kMap ? elements.child(1) : elements, i, *type.children[0]);
    }
    append_avro_long(0, out_);
  }

  void encode_string(const Column& flat, std::size_t row, const AvroType& type) {
    const std::string_view value = flat.values<StringRef>()[row].view();
    if (type.kind == kEnum) {
      const auto symbol = std::ranges::find(type.symbols, value);
      if (symbol == type.symbols.end()) refuse("'" + std::string(value) + "'");
      return append_avro_long(symbol - type.symbols.begin(), out_);
    }
    if (type.kind != kFixed) return append_avro_bytes(value, out_);
    if (value.size() != type.size) refuse(count_of(value.size(), "byte"));
    out_ += value;
  }

  /// The fewest bytes of big-endian two's complement.
  void encode_decimal(const Column& flat, std::size_t row) {
    const Int128 value =
        flat.storage() == Storage::kInt64 ? flat.values<std::int64_t>()[row] : flat.values<Int128>()[row];
    int size = 1;
    for (Int128 rest = value >> 7; rest != 0 && rest != -1; rest >>= 8) ++size;
    append_avro_long(size, out_);
    while (size-- > 0) out_ += static_cast<char>(value >> 8 * size);
  }

  std::string& out_;
  const std::string* field_ = nullptr;
};

std::string random_sync_marker() {
  std::random_device entropy;
  std::string marker(kAvroSyncBytes, '\0');
  for (char& byte : marker) byte = static_cast<char>(entropy());
  return marker;
}

class AvroWriter final : public FormatWriter {
 public:
  AvroWriter(std::unique_ptr<OutputFile> file, const std::string& schema_text, const std::string& codec)
      : file_(std::move(file)),
        schema_(schema_text),
        columns_(schema_.columns(/*as_hive=*/true)),
        codec_(codec),
        pending_(kAvroMagic) {
    // Without the last two, Hive would shift timestamps to its own zone, and take old dates for Julian ones.
    const std::pair<std::string_view, std::string_view> notes[]{{"avro.schema", schema_text},
                                                                {"avro.codec", codec},
                                                                {"writer.time.zone", "UTC"},
                                                                {"writer.proleptic", "true"}};
    append_avro_long(std::ssize(notes), pending_);
    for (const auto& [key, value] : notes) {
      append_avro_bytes(key, pending_);
      append_avro_bytes(value, pending_);
    }
    append_avro_long(0, pending_);
    pending_ += sync_;
  }

  void write(const Batch& batch) override {
    if (batch.columns.size() != columns_.size()) {
      throw Error(ErrorCode::kInvalid, "the Avro schema has " + count_of(columns_.size(), "field") +
                                           ", but the rows have " + count_of(batch.columns.size(), "column"));
    }
    std::vector<Column> columns;
    for (const Column& column : batch.columns)
      columns.push_back(conform(column, columns_[columns.size()].type).flatten());
    AvroEncoder encoder(block_);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const AvroType& root = schema_.root();
      encoder.encode_record(columns, row,
                            root.kind == kUnion ? encoder.choose_branch(root, /*is_null=*/false) : root);
      ++block_rows_;
      if (block_.size() >= kBlockBytes || block_rows_ == kBlockBytes) end_block();
      if (pending_.size() >= kFlushBytes) flush();
    }
  }

  [[nodiscard]] std::size_t buffered_bytes() const override {
    return block_.capacity() + pending_.capacity();
  }

  void flush() override {
    end_block();
    file_->write(pending_);
    pending_.clear();
  }

  void close() override {
    flush();
    file_->close();
  }

 private:
  void end_block() {
    if (block_rows_ == 0) return;
    append_avro_long(static_cast<std::int64_t>(std::exchange(block_rows_, 0)), pending_);
    append_avro_bytes(codec_.compress(block_), pending_);
    pending_ += sync_;
    block_.clear();
  }

  std::unique_ptr<OutputFile> file_;
  AvroSchema schema_;
  Schema columns_;
  AvroCodec codec_;
  std::string sync_ = random_sync_marker();
  /// Whole blocks that are not yet in the file.
  std::string pending_;
  std::string block_;
  std::size_t block_rows_ = 0;
};

}  // namespace

std::unique_ptr<FormatWriter> make_avro_writer(std::unique_ptr<OutputFile> file, const Schema& schema,
                                               const FormatProperties& properties) {
  const std::string literal = text_property(properties, "avro.schema.literal", "");
  return std::make_unique<AvroWriter>(std::move(file), literal.empty() ? avro_schema_text(schema) : literal,
                                      to_lower(trim(text_property(properties, "avro.output.codec", "null"))));
}

}  // namespace jaldi
