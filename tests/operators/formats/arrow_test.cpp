#include <arrow/array/array_base.h>
#include <arrow/io/file.h>
#include <arrow/json/from_string.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>

#include "operators/arrow/arrow_export.h"
#include "operators/arrow/arrow_import.h"
#include "operators/expression/calendar.h"
#include "tests/operators/formats/arrow_bridge.h"
#include "tests/operators/formats/format_files.h"
#include "tests/support/temporary_folder.h"

namespace jaldi::testing {
namespace {

Value number(Int128 value) { return Value::integer(value); }

Row values_from_json(const std::shared_ptr<arrow::DataType>& type, const char* json,
                     std::int64_t offset = 0) {
  return values_of(from_arrow(*arrow::json::ArrayFromJSONString(type, json).ValueOrDie()->Slice(offset)));
}

/// Arrow's nanoseconds end in 2262.
Schema schema_without_timestamps() {
  Schema schema = storable_schema();
  std::erase_if(schema, [](const Field& field) { return field.name == "ts"; });
  return schema;
}

std::unique_ptr<parquet::arrow::FileReader> open_with_library(const std::string& path) {
  parquet::ArrowReaderProperties properties;
  properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  parquet::arrow::FileReaderBuilder builder;
  REQUIRE(builder.OpenFile(path).ok());
  return builder.properties(properties)->Build().ValueOrDie();
}

Rows read_with_library(const std::string& path) {
  const auto table = open_with_library(path)->ReadTable().ValueOrDie()->CombineChunks().ValueOrDie();
  Batch batch{.rows = static_cast<std::size_t>(table->num_rows())};
  for (const auto& column : table->columns()) batch.columns.push_back(from_arrow(*column->chunk(0)));
  return rows_of(batch);
}

TEST_CASE("Arrow arrays become columns of Hive's types") {
  CHECK(values_from_json(arrow::uint8(), "[1, 255, null]", 1) == Row{number(255), Value()});
  CHECK(values_from_json(arrow::uint64(), "[18446744073709551615]") == Row{number(UINT64_MAX)});
  CHECK(values_from_json(arrow::float16(), "[1.5]") == Row{Value::floating(1.5)});
  CHECK(values_from_json(arrow::decimal256(5, 2), R"(["0.01", "-1.25"])", 1) == Row{number(-125)});
  CHECK(values_from_json(arrow::timestamp(arrow::TimeUnit::SECOND), R"(["9999-12-31"])") ==
        Row{number(Int128{253'402'214'400} * kNanosPerSecond)});
  CHECK(values_from_json(arrow::fixed_size_binary(2), R"(["ab", "cd"])", 1) == Row{Value::string("cd")});
  CHECK(values_from_json(arrow::fixed_size_list(arrow::int32(), 2), "[[1, 2], [3, null]]", 1) ==
        Row{Value::list({number(3), Value()})});
  CHECK(values_from_json(arrow::dictionary(arrow::int8(), arrow::utf8()), R"(["a", null, "b", "a"])", 1) ==
        Row{Value(), Value::string("b"), Value::string("a")});
}

TEST_CASE("Arrow's string views are read, whether inline or not") {
  CHECK(values_from_json(arrow::utf8_view(), R"(["x", "", null, "twelve bytes", "more than twelve"])", 1) ==
        Row{Value::string(""), Value(), Value::string("twelve bytes"), Value::string("more than twelve")});
}

TEST_CASE("an Arrow array that breaks the format's rules is refused") {
  const auto import = [](const char* type, ArrowArray array) {
    return import_column(ArrowLayout::of(*export_type(parse_type(type))), array);
  };
  const std::array<std::int32_t, 3> falling{0, 2, 1};
  std::array<const void*, 3> buffers{nullptr, falling.data(), "ab"};
  const ArrowArray strings{.length = 2, .n_buffers = 3, .buffers = buffers.data()};
  CHECK_THROWS_WITH(import("string", strings), doctest::Contains("do not ascend"));
  CHECK_THROWS_WITH(import("int", {.length = 1, .n_buffers = 1, .buffers = buffers.data()}),
                    doctest::Contains("lacks a buffer"));
  CHECK_THROWS_WITH(import("array<int>", strings), doctest::Contains("other children"));

  ArrowArray one_element{.length = 1, .n_buffers = 2, .buffers = buffers.data()};
  ArrowArray* children = &one_element;
  CHECK_THROWS_WITH(
      import(
          "array<int>",
          {.length = 1, .n_buffers = 2, .n_children = 1, .buffers = buffers.data(), .children = &children}),
      doctest::Contains("shorter than its parent"));

  const Int128 thousand = 1000;
  buffers[1] = &thousand;
  CHECK_THROWS_WITH(import("decimal(3,1)", one_element), doctest::Contains("too many digits"));
}

TEST_CASE("Arrow types that Hive lacks are refused with the reason") {
  CHECK_THROWS_WITH(from_arrow(*arrow::time64(arrow::TimeUnit::MICRO)), doctest::Contains("time of day"));
  CHECK_THROWS_WITH(from_arrow(*arrow::decimal256(40, 0)), doctest::Contains("38 digits"));
}

TEST_CASE("columns become valid Arrow arrays, and slices of those the same rows") {
  Random random(1);
  const Schema schema = schema_without_timestamps();
  for (const Column& column : reencode(batch_of(schema, random_rows(schema, 200, random)), random).columns) {
    const auto array = to_arrow(column);
    REQUIRE(array->ValidateFull().ToString() == "OK");
    CHECK(values_of(from_arrow(*array->Slice(13, 100))) == values_of(slice(column, 13, 100)));
  }
  CHECK_THROWS_WITH(to_arrow(Column::constant(TypeKind::kTimestamp, number(Int128{1} << 63), 1)),
                    doctest::Contains("2262"));
}

TEST_CASE("the library reads the Parquet files that we write") {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/file";
  Random random(2);
  const Schema schema = schema_without_timestamps();
  const Rows rows = random_rows(schema, 500, random);
  write_file(parquet_format(), path, schema, rows, {}, /*flush_every=*/2);
  CHECK(open_with_library(path)->num_row_groups() == 3);
  CHECK(read_with_library(path) == rows);

  const Rows times{{number(Int128{253'402'300'799'999'999} * 1000)}, {Value()}, {number(-1000)}};
  write_file(parquet_format(), path, schema_from("ts:timestamp"), times);
  CHECK(read_with_library(path) == times);
}

TEST_CASE("old Parquet timestamps are stored as Julian, as Hive reads them, and dates are not") {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/file";
  const Schema schema = schema_from("d:date,ts:timestamp");
  const std::int32_t day = days_from_civil({1500, 1, 1});
  const Rows rows{{number(day), number(midnight_of(day))}};
  write_file(parquet_format(), path, schema, rows);
  CHECK(read_with_library(path) == Rows{{number(day), number(midnight_of(day + 9))}});
  CHECK(read_file(parquet_format(), path, schema) == rows);
}

TEST_CASE("parquet.compression chooses the codec") {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/file";
  const auto codec_for = [&](const FormatProperties& properties) {
    write_file(parquet_format(), path, schema_from("a:int"), {{number(1)}}, properties);
    return open_with_library(path)->parquet_reader()->metadata()->RowGroup(0)->ColumnChunk(0)->compression();
  };
  CHECK(codec_for({}) == arrow::Compression::SNAPPY);
  CHECK(codec_for({{"parquet.compression", "zstd"}}) == arrow::Compression::ZSTD);
  CHECK_THROWS_WITH(codec_for({{"parquet.compression", "lzo"}}), doctest::Contains("'LZO'"));
}

}  // namespace
}  // namespace jaldi::testing
