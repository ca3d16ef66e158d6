#include "operators/formats/row_formats.h"

#include "operators/expression/text_parsing.h"
#include "tests/operators/formats/format_files.h"
#include "tests/support/temporary_folder.h"

namespace jaldi::testing {
namespace {

constexpr const char* kCodecProperty = "mapreduce.output.fileoutputformat.compress.codec";

struct RowFormatFixture {
  [[nodiscard]] std::string bytes_of(const Format& format, const Schema& schema, const Rows& rows,
                                     const FormatProperties& properties) const {
    write_file(format, folder.path() + "/out", schema, rows, properties, 1);
    return read_whole_file(*make_local_file_system(), folder.path() + "/out");
  }

  std::string damaged(std::string bytes) {
    for (std::size_t changes = 1 + random() % 3; changes > 0 && !bytes.empty(); --changes) {
      const std::size_t at = random() % bytes.size();
      switch (random() % 5) {
        case 0: bytes.resize(at); break;
        case 1: bytes.erase(at, random() % 9); break;
        case 2: bytes.insert(at, bytes.substr(random() % bytes.size(), random() % 20)); break;
        case 3: bytes[at] = "\"\\{}[],:\n\r\xFF\x80"[random() % 12]; break;
        default: bytes[at] = static_cast<char>(random());
      }
    }
    return bytes;
  }

  TemporaryFolder folder;
  Random random{1};
  Schema nested = schema_from(
      "a:int,b:string,c:array<map<string,decimal(30,2)>>,d:struct<e:boolean,f:date,g:array<bigint>>");
  Schema flat = schema_from("a:bigint,b:string,c:date");
};

TEST_CASE_FIXTURE(RowFormatFixture,
                  "JSON and Avro keep nested values, and a scan can read any part of them") {
  const Rows rows = random_rows(nested, 400, random);
  const FormatProperties properties{{"jaldi.text.split.bytes", "3000"}};
  for (const Format* format : {&hive_json_format(), &json_format(), &avro_format()}) {
    const std::string path = folder.write("file", bytes_of(*format, nested, rows, properties));
    const auto file = open_file(*format, path, nested, properties);
    CHECK(file->split_count() > 3);
    check_sparse_reads(*file, rows, random);
  }
}

TEST_CASE_FIXTURE(
    RowFormatFixture,
    "each row of a CSV file is read once, whatever its values hold and wherever the splits fall") {
  const Schema schema = schema_from("a:string,b:string");
  for (int round = 0; round < 150; ++round) {
    const std::string_view alphabet = std::array<std::string_view, 3>{"x,\"\n\r", "x,\"", "x,\n"}[round % 3];
    Rows rows(1 + random() % 30);
    for (Row& row : rows) {
      std::string text(1 + random() % 70, ' ');
      for (char& byte : text) byte = alphabet[random() % alphabet.size()];
      row = {Value::string("r" + std::to_string(random() % 9)), Value::string(text)};
    }
    const FormatProperties properties{{"jaldi.text.split.bytes", std::to_string(20 + random() % 200)},
                                      {"jaldi.csv.header", "true"}};
    const std::string text = bytes_of(csv_format(), schema, rows, {});
    CAPTURE(text);
    REQUIRE(read_file(csv_format(), folder.write("file", text), schema, properties) == rows);
  }
}

TEST_CASE_FIXTURE(RowFormatFixture, "the quick parsers of doubles and timestamps agree with the full ones") {
  std::string text;
  Rows expected;
  for (int row = 0; row < 20'000; ++row) {
    std::string number = (random() % 3 == 0 ? "-" : "") + std::to_string(random() >> random() % 64);
    if (random() % 4 > 0) number.insert(random() % number.size(), ".");
    std::string time = "2021-03-04 25:61:61.1234567890";
    for (const std::size_t at : {11, 12, 14, 15, 17, 18})
      time[at] = static_cast<char>('0' + random() % (time[at] - '0' + 2));
    time.resize(17 + random() % 14);
    if (random() % 4 == 0) number[random() % number.size()] = "/:.-e"[random() % 5];
    if (random() % 4 == 0) time[10 + random() % (time.size() - 10)] = "/:.T "[random() % 5];
    text += number + "\1" + time + "\n";
    const auto value = parse_double(number);
    const auto nanos = time.find(':') == time.npos ? std::nullopt : parse_timestamp(time);
    expected.push_back({value ? Value::floating(*value) : Value(), nanos ? Value::integer(*nanos) : Value()});
  }
  CHECK((read_file(text_format(), folder.write("file", text), schema_from("a:double,b:timestamp")) ==
         expected));
}

TEST_CASE_FIXTURE(RowFormatFixture, "damaged files of rows give errors that name them, and never crash") {
  const std::vector<std::tuple<const Format*, Schema, FormatProperties>> cases{
      {&avro_format(), nested, {}},
      {&avro_format(), nested, {{"avro.output.codec", "deflate"}}},
      {&avro_format(), nested, {{"avro.output.codec", "snappy"}}},
      {&avro_format(), nested, {{"avro.output.codec", "zstandard"}}},
      {&avro_format(), flat, {{"avro.output.codec", "bzip2"}}},
      {&hive_json_format(), nested, {}},
      {&openx_json_format(), nested, {{"ignore.malformed.json", "true"}}},
      {&json_format(), nested, {}},
      {&csv_format(), flat, {}},
      {&open_csv_format(), flat, {}},
      {&multi_delimit_format(),
       nested,
       {{"field.delim", ",,"}, {"escape.delim", "\\"}, {"textinputformat.record.delimiter", "\r\n"}}},
      {&text_format(), nested, {{kCodecProperty, "snappy"}}},
      {&text_format(), nested, {{kCodecProperty, "lz4"}}},
      {&text_format(), nested, {{kCodecProperty, "gzip"}, {"serialization.encoding", "UTF-16"}}},
  };
  const auto files = make_local_file_system();
  for (auto [format, schema, properties] : cases) {
    const std::string whole = bytes_of(*format, schema, random_rows(schema, 12, random), properties);
    properties["jaldi.text.split.bytes"] = "300";
    const bool infers = format == &json_format() || format == &csv_format() || format == &avro_format();
    for (int round = 0; round < 300; ++round) {
      const std::string path = folder.write("damaged" + format->file_suffix(properties), damaged(whole));
      try {
        FormatProperties inferred = properties;
        const Schema columns = infers && round % 2 == 0
                                   ? format->infer_table(*files, list_data_files(*files, path), inferred)
                                   : schema;
        read_file(*format, path, columns, inferred);
      } catch (const Error& error) {
        CAPTURE(std::string(error.what()));
        REQUIRE(std::string(error.what()).find(path) != std::string::npos);
      }
    }
  }
}

}  // namespace
}  // namespace jaldi::testing
