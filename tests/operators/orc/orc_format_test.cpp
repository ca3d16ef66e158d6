#include <orc/ColumnPrinter.hh>
#include <orc/OrcFile.hh>

#include "operators/expression/calendar.h"
#include "operators/formats/hybrid_calendar.h"
#include "runtime/text.h"
#include "tests/operators/formats/format_files.h"
#include "tests/support/temporary_folder.h"

namespace jaldi::testing {
namespace {

Value number(Int128 value) { return Value::integer(value); }

struct OrcFixture {
  TemporaryFolder folder;
  std::string path = folder.path() + "/file.orc";
  Random random{1};
};

std::vector<std::string> print_with_library(const std::string& path) {
  const auto reader = orc::createReader(orc::readLocalFile(path), {})->createRowReader();
  const auto vectors = reader->createRowBatch(1000);
  std::string text;
  const auto printer = orc::createColumnPrinter(text, &reader->getSelectedType());
  std::vector<std::string> lines;
  while (reader->next(*vectors)) {
    printer->reset(*vectors);
    for (std::size_t row = 0; row < vectors->numElements; ++row) {
      printer->printRow(row);
      lines.push_back(std::exchange(text, ""));
    }
  }
  return lines;
}

TEST_CASE_FIXTURE(OrcFixture, "the library reads the ORC files that we write") {
  const Value pair = Value::list({Value::string("k"), number(-125)});
  write_file(orc_format(), path,
             schema_from("c:char(3),t:timestamp,m:map<string,decimal(20,2)>,s:struct<d:date>"),
             {{Value::string("é"), number(1'500'000'000), Value::list({pair}), Value()},
              {Value(), Value(), Value(), Value::list({number(days_from_civil({2024, 2, 29}))})}});
  const std::vector<std::string> expected{
      R"({"c": "é  ", "t": "1970-01-01 00:00:01.5", "m": [{"key": "k", "value": -1.25}], "s": null})",
      R"({"c": null, "t": null, "m": null, "s": {"d": "2024-02-29"}})"};
  CHECK(print_with_library(path) == expected);
}

TEST_CASE_FIXTURE(OrcFixture, "ORC keeps every type, in every codec") {
  const Schema schema = storable_schema();
  for (const char* codec : {"NONE", "ZLIB", "SNAPPY", "LZ4", "ZSTD"}) {
    const Rows rows = random_rows(schema, 350, random, random() % 2 == 0 ? 20 : 100'000);
    write_file(orc_format(), path, schema, rows, {{"orc.compress", codec}}, /*flush_every=*/2);
    CHECK(to_upper(orc::compressionKindToString(
              orc::createReader(orc::readLocalFile(path), {})->getCompression())) == codec);
    CHECK(open_file(orc_format(), path, schema)->split_count() == 2);
    CHECK(orc_format().infer_schema(make_local_file_system()->open(path)) == schema);
    CHECK(read_file(orc_format(), path, schema) == rows);
  }
}

TEST_CASE_FIXTURE(OrcFixture, "ORC columns catch up after windows that did not read them") {
  Schema schema = storable_schema();
  for (int i = 0; i < 20; ++i) schema.push_back({"extra" + std::to_string(i), TypeKind::kInt});
  const Rows rows = random_rows(schema, 2000, random, 50);
  for (const char* stride : {"0", "50"}) {
    write_file(orc_format(), path, schema, rows, {{"orc.row.index.stride", stride}}, /*flush_every=*/12);
    check_sparse_reads(*open_file(orc_format(), path, schema), rows, random, 0.25);
  }
}

TEST_CASE_FIXTURE(OrcFixture, "ORC windows share a dictionary") {
  const Schema schema = schema_from("s:string");
  write_file(orc_format(), path, schema, Rows(100, {Value::string("a  ")}));
  const auto file = open_file(orc_format(), path, schema_from("s:char(5)"));
  const auto reader = file->read_split(0, std::array<std::size_t, 1>{0});
  std::vector<Column> windows;
  while (reader->next_window(50) > 0) windows.push_back(reader->read(0, std::array<RowId, 1>{3}));
  CHECK(windows.at(0).value_at(0) == Value::string("a"));
  CHECK(windows.at(0).base().is_same(windows.at(1).base()));
}

TEST_CASE_FIXTURE(OrcFixture,
                  "ORC columns match by position unless the table asks for names and the file has them") {
  const Schema declared = schema_from("b:bigint,a:bigint,c:string");
  const FormatProperties by_name{{"orc.force.positional.evolution", "false"}};
  write_file(orc_format(), path, schema_from("a:int,b:int"), {{number(1), number(2)}});
  CHECK(read_file(orc_format(), path, declared) == Rows{{number(1), number(2), Value()}});
  CHECK(read_file(orc_format(), path, declared, by_name) == Rows{{number(2), number(1), Value()}});
  write_file(orc_format(), path, schema_from("_col0:int,_col1:int"), {{number(1), number(2)}});
  CHECK(read_file(orc_format(), path, declared, by_name) == Rows{{number(1), number(2), Value()}});
}

TEST_CASE_FIXTURE(OrcFixture, "ORC statistics bound the values, or say nothing") {
  const Schema schema =
      schema_from("i:int,p:decimal(9,2),s:string,d:date,f:double,nan:double,c:char(3),cut:string");
  const Value old_day = number(days_from_civil({1500, 1, 1}));
  const Row low{number(-5),          number(-150),       Value::string("a"), old_day,
                Value::floating(-1), Value::floating(1), Value::string("a"), Value::string("abc")};
  const Row high{number(9),          number(1000),        Value::string("é"),
                 number(3),          Value::floating(2),  Value::floating(std::nan("")),
                 Value::string("b"), Value::string("abd")};
  write_file(orc_format(), path, schema, {low, Row(schema.size()), high});
  Schema declared = schema;
  declared.back().type = Type::varchar(2);
  const auto file = open_file(orc_format(), path, declared);
  for (std::size_t column = 0; column < schema.size(); ++column) {
    const ColumnStatistics statistics = file->statistics(0, column);
    CHECK(statistics.min == (column < 5 ? low[column] : Value()));
    CHECK(statistics.max == (column < 5 ? high[column] : Value()));
    CHECK(statistics.null_count.value_or(0) == (column < 7 ? 1 : 0));
  }
}

TEST_CASE_FIXTURE(OrcFixture, "the library understands our ORC statistics and Bloom filters") {
  const Schema schema = schema_from("i:int,s:string,b:boolean,p:decimal(9,2),t:timestamp");
  write_file(orc_format(), path, schema,
             {{number(-7), Value::string("a longer string"), number(1), number(-150), number(-2'000'000'001)},
              {Value(), Value::string("b"), number(0), number(20), number(1'000'002'000)}},
             {{"orc.bloom.filter.columns", "*"}});
  const auto library = orc::createReader(orc::readLocalFile(path), {});
  const auto all = library->getStatistics();
  const auto& ints = dynamic_cast<const orc::IntegerColumnStatistics&>(*all->getColumnStatistics(1));
  CHECK((ints.getMinimum() == -7 && ints.getMaximum() == -7 && ints.hasNull() &&
         ints.getNumberOfValues() == 1));
  const auto& strings = dynamic_cast<const orc::StringColumnStatistics&>(*all->getColumnStatistics(2));
  CHECK((strings.getMaximum() == "b" && strings.getTotalLength() == 16 && !strings.hasNull()));
  CHECK(dynamic_cast<const orc::BooleanColumnStatistics&>(*all->getColumnStatistics(3)).getTrueCount() == 1);
  CHECK(dynamic_cast<const orc::DecimalColumnStatistics&>(*all->getColumnStatistics(4))
            .getMinimum()
            .toString() == "-1.50");
  const auto& times = dynamic_cast<const orc::TimestampColumnStatistics&>(*all->getColumnStatistics(5));
  CHECK((times.getMinimum() == -2001 && times.getMinimumNanos() == 999'999));
  CHECK((times.getMaximum() == 1000 && times.getMaximumNanos() == 2000));

  auto filters = library->getBloomFilters(0, {1, 2});
  CHECK((filters[1].entries.at(0)->testLong(-7) && !filters[1].entries[0]->testLong(7)));
  CHECK((filters[2].entries.at(0)->testBytes("a longer string", 15) &&
         !filters[2].entries[0]->testBytes("a", 1)));
}

TEST_CASE("before 1900 a zone of Hive's old writers has its standard offset of today") {
  const OldJavaZone zone(TimeZone::named("America/Los_Angeles"));
  CHECK(zone.offset_at(whole_seconds(midnight_of(days_from_civil({1850, 7, 1})))) == -8 * 3600);
  CHECK(zone.offset_at(whole_seconds(midnight_of(days_from_civil({1990, 7, 1})))) == -7 * 3600);
}

TEST_CASE_FIXTURE(OrcFixture, "ORC files that cannot be read are named with the cause") {
  const Schema schema = schema_from("a:int");
  write_file(orc_format(), path, schema, random_rows(schema, 500, random));
  const std::string bytes = read_whole_file(*make_local_file_system(), path);
  for (std::size_t size = 1; size < bytes.size(); size += 7) {
    CHECK_THROWS_WITH(read_file(orc_format(), folder.write("cut", bytes.substr(0, size)), schema),
                      doctest::Contains("/cut', which is truncated"));
  }
  CHECK(read_file(orc_format(), folder.write("empty", ""), schema).empty());

  const Schema acid = schema_from(
      "operation:int,originalTransaction:bigint,bucket:int,rowId:bigint,currentTransaction:bigint,row:struct<"
      "a:int>");
  write_file(orc_format(), path, acid, {Row(acid.size())});
  CHECK_THROWS_WITH(read_file(orc_format(), path, schema), doctest::Contains("ACID"));
}

}  // namespace
}  // namespace jaldi::testing
