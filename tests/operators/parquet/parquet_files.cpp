#include "tests/operators/parquet/parquet_files.h"

#include <arrow/io/memory.h>
#include <arrow/table.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/writer.h>

#include "tests/operators/formats/arrow_bridge.h"

namespace jaldi::testing {
namespace {

parquet::Encoding::type newer_encoding(const Type& type, const ParquetOptions& options) {
  using enum parquet::Encoding::type;
  const bool alternative = options.page_v2;
  if (type.kind() == TypeKind::kBoolean) return RLE;
  if (type.storage() == Storage::kString) return alternative ? DELTA_BYTE_ARRAY : DELTA_LENGTH_BYTE_ARRAY;
  if (type.kind() == TypeKind::kDecimal)
    return alternative && !options.decimals_as_integers ? DELTA_BYTE_ARRAY : BYTE_STREAM_SPLIT;
  if (type.is_floating() || (type.is_integer() && options.decimals_as_integers)) return BYTE_STREAM_SPLIT;
  return type.kind() == TypeKind::kTimestamp && options.int96 ? PLAIN : DELTA_BINARY_PACKED;
}

void choose_newer_encodings(const std::string& path, const Type& type, const ParquetOptions& options,
                            parquet::WriterProperties::Builder& builder) {
  if (type.kind() == TypeKind::kStruct) {
    for (const Field& field : type.fields())
      choose_newer_encodings(path + "." + field.name, field.type, options, builder);
  } else if (type.is_nested()) {
    choose_newer_encodings(path + (type.kind() == TypeKind::kMap ? ".key_value" : ".list.element"),
                           type.element(), options, builder);
  } else {
    builder.encoding(path, newer_encoding(type, options));
  }
}

std::shared_ptr<parquet::WriterProperties> writer_properties(const Schema& schema,
                                                             const ParquetOptions& options) {
  parquet::WriterProperties::Builder builder;
  builder.compression(options.codec == "lz4_hadoop" ? arrow::Compression::LZ4_HADOOP
                                                    : *arrow::util::Codec::GetCompressionType(options.codec));
  builder.dictionary_pagesize_limit(options.dictionary_bytes)
      ->data_pagesize(options.page_bytes)
      ->write_batch_size(53);
  if (!options.notes.empty()) builder.created_by("parquet-mr version 1.15.2");
  if (!options.dictionary) builder.disable_dictionary();
  if (options.page_v2) builder.data_page_version(parquet::ParquetDataPageVersion::V2);
  if (options.decimals_as_integers) builder.enable_store_decimal_as_integer();
  for (const Field& field : schema) {
    if (options.newer_encodings) choose_newer_encodings(field.name, field.type, options, builder);
  }
  return builder.build();
}

std::shared_ptr<parquet::ArrowWriterProperties> arrow_properties(const ParquetOptions& options) {
  parquet::ArrowWriterProperties::Builder builder;
  if (options.int96) builder.enable_deprecated_int96_timestamps();
  if (options.timestamp_nanos > 1) {
    builder.coerce_timestamps(options.timestamp_nanos == 1000 ? arrow::TimeUnit::MICRO
                                                              : arrow::TimeUnit::MILLI);
  }
  return builder.build();
}

}  // namespace

std::string parquet_bytes(const Schema& schema, const Rows& rows, const ParquetOptions& options) {
  arrow::FieldVector fields = to_arrow(schema)->fields();
  for (auto& field : fields) field = field->WithNullable(!options.required);
  arrow::ArrayVector arrays;
  for (const Column& column : batch_of(schema, rows).columns) arrays.push_back(to_arrow(column));
  const auto table = arrow::Table::Make(arrow::schema(fields), arrays);

  const auto sink = *arrow::io::BufferOutputStream::Create();
  const auto writer =
      *parquet::arrow::FileWriter::Open(*table->schema(), arrow::default_memory_pool(), sink,
                                        writer_properties(schema, options), arrow_properties(options));
  throw_if_failed(writer->WriteTable(*table, options.row_group_rows), "writing");
  for (const auto& [key, value] : options.notes) {
    throw_if_failed(writer->AddKeyValueMetadata(arrow::key_value_metadata({key}, {value})), "writing");
  }
  throw_if_failed(writer->Close(), "writing");
  return (*sink->Finish())->ToString();
}

std::vector<Value> read_with_library(const std::string& bytes, std::size_t column) {
  const auto reader = value_or_throw(
      parquet::arrow::OpenFile(arrow::io::BufferReader::FromString(bytes), arrow::default_memory_pool()),
      "opening");
  std::shared_ptr<arrow::ChunkedArray> chunks;
  throw_if_failed(reader->ReadColumn(static_cast<int>(column), &chunks), "reading");
  std::vector<Value> values;
  for (const auto& chunk : chunks->chunks()) {
    for (Value& value : values_of(from_arrow(*chunk))) values.push_back(std::move(value));
  }
  return values;
}

}  // namespace jaldi::testing
