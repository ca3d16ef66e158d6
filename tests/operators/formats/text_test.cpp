#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/util/compression.h>

#include "operators/expression/text_parsing.h"
#include "operators/expression/value_text.h"
#include "tests/operators/formats/format_files.h"
#include "tests/support/temporary_folder.h"

// Where a case spells out what is read or written, that is what Hive 4.1 gave.

namespace jaldi::testing {
namespace {

struct TextFixture {
  [[nodiscard]] Rows read(const Schema& schema, std::string_view text) const {
    return read_file(text_format(), folder.write("file", text), schema, properties);
  }

  /// The rows as Hive prints them, but with a space between fields.
  [[nodiscard]] std::string printed(const std::string& fields, std::string_view text) const {
    const Schema schema = schema_from(fields);
    const Batch batch = batch_of(schema, read(schema, text));
    std::string out;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      for (const Column& column : batch.columns) {
        append_display_text(column, row, out);
        out += ' ';
      }
      out.back() = '\n';
    }
    return out;
  }

  [[nodiscard]] std::string written(const Schema& schema, const Rows& rows) const {
    write_file(text_format(), folder.path() + "/out", schema, rows, properties);
    return read_whole_file(*make_local_file_system(), folder.path() + "/out");
  }

  TemporaryFolder folder;
  FormatProperties properties{{"field.delim", "|"}, {"collection.delim", ","}, {"mapkey.delim", ":"}};
  Random random{1};
};

std::string compressed(const TemporaryFolder& folder, const std::string& name, arrow::util::Codec& codec,
                       std::string_view text) {
  const std::string path = folder.path() + "/" + name;
  const auto stream =
      *arrow::io::CompressedOutputStream::Make(&codec, arrow::io::FileOutputStream::Open(path).ValueOrDie());
  REQUIRE(stream->Write(text).ok());
  REQUIRE(stream->Close().ok());
  return path;
}

TEST_CASE_FIXTURE(TextFixture, "text that is no value of its type is NULL") {
  CHECK(printed("a:tinyint", "+5\n 3\n1.9\n.5\n-\n1e2\n128\n\n\\N\n") ==
        "5\nNULL\n1\n0\nNULL\nNULL\nNULL\nNULL\nNULL\n");
  CHECK(printed("a:decimal(5,2)", "1.005\n  2.50 \n1e2\n2147483648\n.\n") ==
        "1.01\n2.50\n100.00\nNULL\nNULL\n");
  CHECK(printed("a:double", " 3\n1.5d\nNaN\n0x10\n") == "3.0\n1.5\nNaN\nNULL\n");
  CHECK(printed("a:boolean", "TRUE\nt\n1\n") == "true\nNULL\nNULL\n");
  CHECK(printed("a:date", "2020-02-29\n2021-02-29\n2020-1-2\n2020-01-02 03:04\n") ==
        "2020-02-29\nNULL\n2020-01-02\n2020-01-02\n");
  CHECK(printed("a:timestamp",
                "2020-01-02\n2020-01-02T03:04:05.678\n2020-01-02 03:04\n2020-01-02 03:04:05Z\n") ==
        "NULL\n2020-01-02 03:04:05.678\nNULL\nNULL\n");
  const auto binary = [&](const char* text) { return read(schema_from("a:binary"), text)[0][0].as_string(); };
  CHECK(binary("YQ==") + binary("YQ") + binary("YQ=") + binary("a b") + binary("+5") == "aaYQ=a b\xFB");
}

TEST_CASE_FIXTURE(TextFixture, "the quick parsers agree with the full ones") {
  const auto or_null = [](const auto& parsed) { return parsed ? Value::integer(*parsed) : Value(); };
  std::string text;
  Rows expected;
  for (int row = 0; row < 20'000; ++row) {
    std::string field = random() % 3 == 0 ? "-" : "";
    for (std::size_t digits = random() % 20; digits > 0; --digits)
      field += static_cast<char>('0' + random() % 10);
    if (random() % 2 == 0) field += "." + std::to_string(random() % 200);
    if (random() % 3 == 0) {
      field = std::to_string(1990 + random() % 12) + "-" + std::to_string(100 + random() % 14).substr(1) +
              "-" + std::to_string(100 + random() % 33).substr(1);
    }
    if (!field.empty() && random() % 4 == 0) field[random() % field.size()] = "/:.- +\xB0"[random() % 7];
    for (int column = 0; column < 7; ++column) text += field + (column < 6 ? "|" : "\n");
    expected.push_back({or_null(parse_integer<std::int16_t>(field)), or_null(parse_integer(field)),
                        or_null(parse_decimal(field, 9, 2)), or_null(parse_decimal(field, 18, 0)),
                        or_null(parse_decimal(field, 30, 3)), or_null(parse_decimal(field, 38, 25)),
                        or_null(parse_date(field))});
  }
  const Rows rows =
      read(schema_from(
               "a:smallint,b:bigint,c:decimal(9,2),d:decimal(18,0),e:decimal(30,3),f:decimal(38,25),g:date"),
           text);
  REQUIRE(rows.size() == expected.size());
  for (std::size_t row = 0; row < rows.size(); ++row) REQUIRE(rows[row] == expected[row]);
}

TEST_CASE_FIXTURE(TextFixture, "nested text values") {
  CHECK(printed("a:array<int>,m:map<string,int>,s:struct<x:int,y:string>,aa:array<array<int>>",
                "1,2|a:1,b:2,a:3|1,x,extra|1:2,3\n"
                "||||\n"
                "\\N|\\N|\\N|\\N\n"
                ",|a,\\N:1,:2,c:1:2,|1|,\\N,:\n"
                "x,\\N|b:\\N|\\N,\\N\n") ==
        R"([1,2] {"a":1,"b":2} {"x":1,"y":"x"} [[1,2],[3]]
[] {} {"x":null,"y":null} []
NULL NULL NULL NULL
[null,null] {"a":null,"":2,"c":null} {"x":1,"y":null} [[],null,[null,null]]
[null,null] {"b":null} {"x":null,"y":null} NULL
)");
  properties["serialization.last.column.takes.rest"] = "true";
  CHECK(printed("r:struct<x:int,y:string>,s:string", "1,2,3|a|b\n") == "{\"x\":1,\"y\":\"2,3\"} a|b\n");
}

TEST_CASE_FIXTURE(TextFixture, "an escape protects any byte of a text field but a line break") {
  properties["escape.delim"] = "\\";
  CHECK(printed("s:string,a:array<string>", "a\\|b|x\\,y,z\na\\\\|b\nl\\nr\\t|\\N\nend\\\n|c\n") ==
        "a|b [\"x,y\",\"z\"]\na\\ [\"b\"]\nl\nrt NULL\nend\\ NULL\n [\"c\"]\n");

  properties["serialization.escape.crlf"] = "true";
  const Schema schema = schema_from("a:string,b:string");
  Rows rows(2000);
  for (Row& row : rows) {
    std::string text(random() % 80, ' ');
    for (char& byte : text) byte = "\\\\\\|\n\rnN"[random() % 8];
    row = {Value::string(text), Value::string("x")};
  }
  CHECK(read(schema, written(schema, rows)) == rows);
}

TEST_CASE_FIXTURE(TextFixture, "text is written as Hive writes it") {
  properties = {{"field.delim", "-"}, {"escape.delim", "\\"}};
  CHECK(written(
            schema_from("b:binary,c:char(4),s:string,p:decimal(5,2),m:map<int,array<int>>"),
            {{Value::string("a"), Value::string("x"), Value::string("a-b\\c\2\4\13"), Value::integer(150),
              Value::list({Value::list({Value::integer(1), Value::list({Value::integer(2), Value()})})})}}) ==
        "YQ-x   -a\\-b\\\\c\\\2\\\4\13-1.50-1\0032\4\\N\n");
}

TEST_CASE_FIXTURE(TextFixture, "text keeps every primitive type, and a scan can read any part of it") {
  Schema schema = storable_schema();
  // Text cannot tell an array of one NULL from a NULL array.
  std::erase_if(schema, [](const Field& field) { return field.type.is_nested(); });
  properties = {{"jaldi.text.split.bytes", "50000"}};
  const Rows rows = random_rows(schema, 1500, random);
  const std::string path = folder.write("file", written(schema, rows));
  check_sparse_reads(*open_file(text_format(), path, schema, properties), rows, random);
}

TEST_CASE_FIXTURE(TextFixture, "delimiters and the NULL marker are the table's") {
  properties = {{"field.delim", "9"}, {"serialization.null.format", "-999"}};
  CHECK(printed("a:int,b:string", "-999\t\\N\n-9999\t-999\textra\n") == "NULL \\N\n-9999 NULL\n");
  properties = {{"field.delim", "9"}, {"serialization.null.format", "1900-01-01"}};
  CHECK(printed("a:date,b:string", "1900-01-01\t1900-01-02\n1900-01-02\t1900-01-01\n") ==
        "NULL 1900-01-02\n1900-01-02 NULL\n");
  properties = {{"field.delim", "þ"}, {"serialization.null.format", ""}};
  CHECK(printed("a:int,b:string", "1\xFE\n") == "1 NULL\n");
}

TEST_CASE_FIXTURE(TextFixture, "each line is read once, wherever the splits fall") {
  for (int round = 0; round < 400; ++round) {
    const std::size_t header = random() % 3;
    const std::size_t footer = random() % 3;
    const std::size_t lines = random() % 9;
    std::string text = random() % 2 == 0 ? "\xEF\xBB\xBF" : "";
    Rows expected;
    for (std::size_t line = 0; line < lines; ++line) {
      // An empty line after a CR could make it a CRLF.
      const std::string field(random() % 5 + (text.ends_with('\r') ? 1 : 0), static_cast<char>('a' + line));
      const bool unterminated = line + 1 == lines && !field.empty() && random() % 2 == 0;
      text += field + (unterminated ? "" : std::array{"\n", "\r", "\r\n"}[random() % 3]);
      if (line >= header && line + footer < lines) expected.push_back({Value::string(field)});
    }
    properties = {{"skip.header.line.count", std::to_string(header)},
                  {"skip.footer.line.count", std::to_string(footer)},
                  {"jaldi.text.split.bytes", std::to_string(1 + random() % 12)}};
    CAPTURE(text);
    REQUIRE(read(schema_from("a:string"), text) == expected);
  }
}

TEST_CASE_FIXTURE(TextFixture, "lines may cross blocks and be longer than them") {
  // Its three lengths put a CR, an LF and a letter at the end of the first block.
  for (const std::size_t length : {262'142, 262'143, 1'000'000}) {
    const std::string line(length, 'x');
    const Rows rows = read(schema_from("a:string"), line + "\r\n" + line + "y\r\nz");
    CHECK((rows == Rows{{Value::string(line)}, {Value::string(line + "y")}, {Value::string("z")}}));
  }
}

TEST_CASE_FIXTURE(TextFixture, "compressed text is one split, with its header and footer left out") {
  using arrow::util::Codec;
  std::string text = "\xEF\xBB\xBFheader\n";
  Rows expected;
  for (int i = 0; i < 3000; ++i) {
    text += std::to_string(i) + "|" + std::string(200, 'x') + "\n";
    expected.push_back({Value::integer(i)});
  }
  text += "-1\n-2";
  properties.insert(
      {{"skip.header.line.count", "1"}, {"skip.footer.line.count", "2"}, {"jaldi.text.split.bytes", "9"}});
  arrow::util::GZipCodecOptions zlib;
  zlib.gzip_format = arrow::util::GZipFormat::ZLIB;
  const Schema schema = schema_from("a:int");
  for (const std::string& path :
       {compressed(folder, "a.gz", **Codec::Create(arrow::Compression::GZIP), text),
        compressed(folder, "a.deflate", **Codec::Create(arrow::Compression::GZIP, zlib), text),
        compressed(folder, "a.bz2", **Codec::Create(arrow::Compression::BZ2), text),
        compressed(folder, "a.zst", **Codec::Create(arrow::Compression::ZSTD), text)}) {
    CHECK(read_file(text_format(), path, schema, properties) == expected);
    const std::string bytes = read_whole_file(*make_local_file_system(), path);
    const std::string name = path.substr(path.rfind('/') + 1);
    CHECK(read_file(text_format(), folder.write(name, bytes + bytes), schema).size() == 2 * 3003 - 1);
    CHECK_THROWS_WITH(read_file(text_format(), folder.write(name, bytes.substr(0, bytes.size() / 2)), schema),
                      doctest::Contains(path.c_str()));
  }
}

TEST_CASE_FIXTURE(TextFixture, "text that would be misread is refused by name") {
  CHECK_THROWS_WITH(read_file(text_format(), folder.write("a.lzo", "x"), schema_from("a:int")),
                    doctest::Contains(".lzo files are not supported"));
  const std::string deep = "a:map<int,map<int,map<int,map<int,int>>>>";
  CHECK_THROWS_WITH(std::ignore = printed(deep, "1"), doctest::Contains("nests deeper"));
  properties["hive.serialization.extend.nesting.levels"] = "true";
  CHECK(printed(deep, "1:2\0053\0074\0135") == "{1:{2:{3:{4:5}}}}\n");
}

TEST_CASE_FIXTURE(TextFixture, "the rows of a text file are estimated from a sample") {
  std::string text;
  for (int i = 0; i < 20'000; ++i) text += std::string(random() % 100, 'x') + "\n";
  const auto file = open_file(text_format(), folder.write("file", text), schema_from("a:string"));
  CHECK(static_cast<double>(file->estimated_rows(0)) == doctest::Approx(20'000).epsilon(0.1));
}

}  // namespace
}  // namespace jaldi::testing
