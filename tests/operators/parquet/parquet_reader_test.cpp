#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "operators/expression/calendar.h"
#include "tests/operators/parquet/parquet_files.h"

namespace jaldi::testing {
namespace {

using Values = std::vector<Value>;

Schema schema_of(std::string_view fields) {
  return parse_type("struct<" + std::string(fields) + ">").fields();
}

const Schema& flat_schema() {
  static const Schema schema = schema_of(
      "b:boolean,t:tinyint,s:smallint,i:int,l:bigint,f:float,d:double,text:string,bytes:binary,day:date,"
      "time:timestamp,d5:decimal(5,2),d17:decimal(17,3),d22:decimal(22,0),d38:decimal(38,10)");
  return schema;
}

const Schema& nested_schema() {
  static const Schema schema = schema_of(
      "a:int,list:array<string>,pair:struct<x:int,y:array<bigint>>,grid:array<array<double>>,"
      "pairs:map<string,array<struct<b:boolean,d:decimal(20,2)>>>,deep:struct<s:struct<t:string,u:date>>,z:"
      "string");
  return schema;
}

/// With stretches of one value and of NULLs, so that pages hold both kinds of run.
Rows random_rows(const Schema& schema, std::size_t count, Random& random, double null_chance,
                 std::int64_t timestamp_nanos = 1) {
  Rows rows(count);
  for (const Field& field : schema) {
    const std::uint64_t distinct = std::uint64_t{1} << random() % 12;
    for (std::size_t row = 0; row < count;) {
      Value value = random_value(field.type, random, distinct, null_chance);
      if (field.type.kind() == TypeKind::kTimestamp && !value.is_null()) {
        value = Value::integer(value.as_integer() % (Int128{1} << 62) / timestamp_nanos * timestamp_nanos);
      }
      for (std::size_t run = random() % 40 == 0 ? random() % 150 : 1; run > 0 && row < count; --run) {
        rows[row++].push_back(value);
      }
    }
  }
  return rows;
}

Values column_in(const Rows& rows, std::size_t column) {
  Values values;
  for (const Row& row : rows) values.push_back(row[column]);
  return values;
}

Rows rows_from(const Values& values) {
  Rows rows;
  for (const Value& value : values) rows.push_back({value});
  return rows;
}

Values integers(std::initializer_list<Int128> numbers) {
  Values values;
  for (const Int128 number : numbers) values.push_back(Value::integer(number));
  return values;
}

std::unique_ptr<FormatFile> open(const std::string& bytes, const Schema& declared,
                                 const FormatProperties& properties = {}) {
  return parquet_format().open(memory_file(bytes, "memory.parquet"), declared, properties);
}

std::vector<Column> read_windows(const FormatFile& file, std::size_t column, std::size_t window_rows) {
  std::vector<Column> windows;
  std::vector<RowId> all(window_rows);
  std::iota(all.begin(), all.end(), 0);
  for (std::size_t split = 0; split < file.split_count(); ++split) {
    const auto reader = file.read_split(split, {&column, 1});
    while (const std::size_t rows = reader->next_window(window_rows)) {
      windows.push_back(reader->read(column, RowIds(all).first(rows)));
    }
  }
  return windows;
}

Values read_all(const FormatFile& file, std::size_t column) {
  Values values;
  for (const Column& window : read_windows(file, column, 1000)) {
    for (Value& value : values_of(window)) values.push_back(std::move(value));
  }
  return values;
}

/// Reads windows of any size, and of each all rows, some or none.
void check_selections(const FormatFile& file, std::size_t column, const Type& type, const Values& expected,
                      Random& random) {
  std::size_t first = 0;
  for (std::size_t split = 0; split < file.split_count(); ++split) {
    const auto reader = file.read_split(split, {&column, 1});
    while (const std::size_t rows = reader->next_window(1 + random() % 500)) {
      const std::uint64_t percent = std::array{0, 2, 30, 95, 100}[random() % 5];
      std::vector<RowId> selected;
      Values wanted;
      for (RowId row = 0; row < rows; ++row) {
        if (random() % 100 >= percent) continue;
        selected.push_back(row);
        wanted.push_back(expected[first + row]);
      }
      first += rows;
      if (selected.empty()) continue;
      const Column actual = reader->read(column, selected);
      REQUIRE(actual.type() == type);
      REQUIRE(values_of(actual) == wanted);
    }
  }
  CHECK(first == expected.size());
}

void check_statistics(const FormatFile& file, std::size_t column, const Type& type, const Values& values) {
  auto next = values.begin();
  for (std::size_t split = 0; split < file.split_count(); ++split) {
    const std::span<const Value> some(next, file.estimated_rows(split));
    next += std::ssize(some);
    const ColumnStatistics known = file.statistics(split, column);
    if (known.null_count) CHECK(*known.null_count == std::ranges::count_if(some, &Value::is_null));
    CHECK(std::ranges::all_of(some, [&](const Value& value) {
      if (value.is_null() || known.min.is_null() || (type.is_floating() && std::isnan(value.as_floating())))
        return true;
      return known.min <= value && value <= known.max;
    }));
  }
}

void check_column(const FormatFile& file, const Schema& schema, std::size_t column, const Values& expected,
                  Random& random) {
  CAPTURE(schema[column].name);
  check_selections(file, column, schema[column].type, expected, random);
  check_statistics(file, column, schema[column].type, expected);
}

ParquetOptions random_options(Random& random, std::size_t round) {
  constexpr std::array kCodecs{"snappy", "uncompressed", "zstd", "gzip", "lz4_raw", "lz4_hadoop", "brotli"};
  return {.codec = kCodecs[round % kCodecs.size()],
          .dictionary = random() % 3 > 0,
          .dictionary_bytes = random() % 2 ? 300 : 1 << 20,
          .page_bytes = std::array{1, 700, 1 << 20}[random() % 3],
          .row_group_rows = random() % 2 ? 777 : 1 << 20,
          .page_v2 = random() % 2 == 0,
          .required = random() % 4 == 0,
          .decimals_as_integers = random() % 2 == 0,
          .int96 = random() % 4 == 0,
          .timestamp_nanos = std::array{1, 1'000, 1'000'000}[random() % 3],
          .newer_encodings = random() % 2 == 0};
}

std::string failure_of(const std::string& bytes) {
  try {
    read_all(*open(bytes, schema_of("x:int")), 0);
  } catch (const Error& error) {
    CHECK(error.code() == ErrorCode::kData);
    return error.what();
  }
  return "no error";
}

void check_random_files(const Schema& schema, std::size_t rounds) {
  for (std::size_t round = 0; round < rounds; ++round) {
    CAPTURE(round);
    Random random(round);
    const ParquetOptions options = random_options(random, round);
    const double null_chance = options.required ? 0 : std::array{0.0, 0.002, 0.3, 0.97}[random() % 4];
    const Rows rows = random_rows(schema, 1200, random, null_chance, options.timestamp_nanos);
    const std::string bytes = parquet_bytes(schema, rows, options);
    CHECK(parquet_format().infer_schema(memory_file(bytes, "memory.parquet")) == schema);
    const auto file = open(bytes, schema);
    for (std::size_t column = 0; column < schema.size(); ++column) {
      check_column(*file, schema, column, column_in(rows, column), random);
    }
  }
}

TEST_CASE("Parquet reads back any selection of what the library wrote, with any options") {
  check_random_files(flat_schema(), 56);
}

TEST_CASE("Parquet does so for nested columns between flat ones") { check_random_files(nested_schema(), 28); }

TEST_CASE("Parquet matches columns by name in any case, or by position if asked") {
  const std::string bytes =
      parquet_bytes(schema_of("a:int,b:string"), {{Value::integer(7), Value::string("long  ")}});
  const auto by_name =
      open(bytes, {{"B", Type::varchar(2)}, {"new", TypeKind::kDate}, {"A", TypeKind::kBigInt}});
  CHECK(read_all(*by_name, 0) == Values{Value::string("lo")});
  CHECK(read_all(*by_name, 1) == Values{Value()});
  CHECK(read_all(*by_name, 2) == integers({7}));
  CHECK(by_name->statistics(0, 0).min.is_null());
  CHECK(by_name->statistics(0, 1).null_count == 1);
  CHECK(by_name->statistics(0, 2).max == Value::integer(7));

  const auto by_position =
      open(bytes, schema_of("b:int,a:char(9),c:int"), {{"parquet.column.index.access", "true"}});
  CHECK(read_all(*by_position, 0) == integers({7}));
  CHECK(read_all(*by_position, 1) == Values{Value::string("long")});
  CHECK(read_all(*by_position, 2) == Values{Value()});
}

TEST_CASE("a Parquet chunk with few distinct values keeps one dictionary, and long decimals are narrow") {
  const Schema schema = schema_of("x:decimal(30,2)");
  Rows rows;
  for (int row = 0; row < 5000; ++row) rows.push_back({Value::integer(row % 37 * 1001)});
  const auto file = open(parquet_bytes(schema, rows, {.page_bytes = 100}), schema);
  const std::vector<Column> windows = read_windows(*file, 0, 700);
  for (const Column& window : windows) {
    CHECK(window.encoding() == Encoding::kDictionary);
    CHECK(window.base().is_same(windows[0].base()));
    CHECK(window.storage() == Storage::kInt64);
    CHECK(!window.may_have_nulls());
  }
}

TEST_CASE("Parquet guesses distinct counts to within a factor of two") {
  const Schema schema = schema_of("few:string,some:bigint,all:bigint");
  Random random(1);
  Rows rows;
  for (int row = 0; row < 8000; ++row) {
    rows.push_back({Value::string("kind " + std::to_string(random() % 9)),
                    Value::integer(random() % 600 * 1000), Value::integer(row * 3)});
  }
  const auto file = open(parquet_bytes(schema, rows, {.dictionary_bytes = 10'000}), schema);
  for (std::size_t column = 0; const std::uint64_t truth : {9, 600, 8000}) {
    const std::uint64_t guess = file->statistics(0, column++).distinct_estimate.value();
    CHECK(guess >= truth / 2);
    CHECK(guess <= truth * 2);
  }
}

TEST_CASE("Parquet undoes the calendar and time zone that Hive notes in the footer") {
  const std::map<std::string, std::string> notes{{"writer.date.proleptic", "false"},
                                                 {"writer.time.zone", "GMT+05:30"}};
  const Schema dates = schema_of("x:date");
  const auto day = [](int year, int month, int number) {
    return Int128{days_from_civil({year, month, number})};
  };
  const Values stored = integers({day(1500, 1, 10), day(1582, 10, 14), day(1582, 10, 15), day(0, 12, 30)});
  const auto hybrid = open(parquet_bytes(dates, rows_from(stored), {.notes = notes}), dates);
  CHECK(read_all(*hybrid, 0) ==
        integers({day(1500, 1, 1), day(1582, 10, 4), day(1582, 10, 15), day(1, 1, 1)}));
  CHECK(hybrid->statistics(0, 0).min.is_null());
  CHECK(read_all(*open(parquet_bytes(dates, rows_from(stored)), dates), 0) == stored);

  const Schema times = schema_of("x:timestamp");
  const Rows epoch = rows_from(integers({0}));
  CHECK(read_all(*open(parquet_bytes(times, epoch, {.int96 = true, .notes = notes}), times), 0) ==
        integers({330 * 60 * kNanosPerSecond}));
  const auto nowhere =
      open(parquet_bytes(times, epoch, {.int96 = true, .notes = {{"writer.time.zone", "Mu"}}}), times);
  CHECK_THROWS_WITH(read_all(*nowhere, 0),
                    "cannot read column 'x' of memory.parquet: it was written in the unknown time zone 'Mu'");
}

TEST_CASE("a file that is not whole Parquet gives its path and the cause") {
  const std::string bytes = parquet_bytes(schema_of("x:int"), rows_from(integers({1, 2, 3})));
  CHECK(failure_of("") == "cannot read memory.parquet: it is empty");
  CHECK(failure_of("1,2\n") == "cannot read memory.parquet: it is too short to be Parquet");
  CHECK(failure_of("id,name\n1,one\n2,two\n") == "cannot read memory.parquet: it is not in Parquet format");
  CHECK(failure_of(bytes.substr(0, bytes.size() - 1)) ==
        "cannot read memory.parquet: it is truncated: its footer is missing");
  CHECK(failure_of(bytes.substr(bytes.size() - 50)) ==
        "cannot read memory.parquet: its footer claims to be longer than the file");
  CHECK(failure_of(std::string(bytes).replace(4, 8, 8, '\xFF')) ==
        "cannot read column 'x' of memory.parquet: its metadata is malformed");
}

TEST_CASE("damaged Parquet gives readable values or an error that names the file") {
  Schema schema = flat_schema();
  schema.insert(schema.end(), nested_schema().begin(), nested_schema().end());
  std::size_t errors = 0;
  for (std::size_t round = 0; round < 10 * schema.size(); ++round) {
    Random random(round);
    const Schema one{schema[round % schema.size()]};
    ParquetOptions options = random_options(random, round / schema.size() % 2);
    options.row_group_rows = 200;
    const Rows rows = random_rows(one, 300, random, options.required ? 0 : 0.2, options.timestamp_nanos);
    const std::string intact = parquet_bytes(one, rows, options);
    for (int attempt = 0; attempt < 60; ++attempt) {
      std::string bytes = intact;
      for (int flips = 1 + attempt % 3; flips > 0; --flips)
        bytes[random() % bytes.size()] ^= static_cast<char>(1 << random() % 8);
      try {
        const auto file = open(bytes, one);
        for (std::size_t split = 0; split < file->split_count(); ++split)
          std::ignore = file->statistics(split, 0);
        for (const Column& window : read_windows(*file, 0, 90)) CHECK(compact(window).type() == one[0].type);
      } catch (const Error& error) {
        ++errors;
        CHECK(error.code() != ErrorCode::kInternal);
        CHECK(std::string(error.what()).find("memory.parquet") != std::string::npos);
      }
    }
  }
  CHECK(errors > 1000);
}

TEST_CASE("Parquet agrees with the library on the parquet-testing files" *
          doctest::skip(!std::getenv("JALDI_SHARED"))) {
  const auto files = make_local_file_system();
  Random random(1);
  for (const FileStatus& status :
       files->list(std::string(std::getenv("JALDI_SHARED")) + "/formats/parquet")) {
    CAPTURE(status.path);
    const std::string bytes = read_whole_file(*files, status.path);
    if (status.path.ends_with("incorrect_map_schema.parquet")) continue;  // The library refuses it.
    const Schema schema = parquet_format().infer_schema(memory_file(bytes, "memory.parquet"));
    const auto file = open(bytes, schema);
    if (status.path.ends_with("/int96_from_spark.parquet")) {  // The library's nanoseconds overflow here.
      CHECK(read_all(*file, 0)[2] == Value::integer(Int128{253'402'225'200} * kNanosPerSecond));
      continue;
    }
    for (std::size_t column = 0; column < schema.size(); ++column) {
      const Values expected = read_with_library(bytes, column);
      CHECK(read_all(*file, column) == expected);
      check_column(*file, schema, column, expected, random);
    }
  }
}

}  // namespace
}  // namespace jaldi::testing
