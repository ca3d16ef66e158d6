#include <cstdlib>
#include <numeric>
#include <orc/Exceptions.hh>

#include "operators/formats/hybrid_calendar.h"
#include "operators/formats/orc/proto_message.h"
#include "operators/formats/orc/run_headers.h"
#include "tests/operators/formats/format_files.h"
#include "tests/operators/orc/orc_oracle.h"
#include "tests/support/simd_targets.h"
#include "tests/support/temporary_folder.h"

namespace jaldi::testing {
namespace {

std::uint64_t rounds(std::uint64_t usual) {
  const char* wanted = std::getenv("JALDI_RANDOM_ORC_FILES");
  return wanted ? std::stoull(wanted) : usual;
}

/// The library converts no calendar.
const FormatProperties kAsStored{{"orc.proleptic.gregorian.default", "true"}};

/// As the library reads it from our files.
Value with_julian_days(const Value& value, const Type& type) {
  if (value.is_null()) return value;
  if (type.kind() == TypeKind::kDate) return Value::integer(hybrid_from_proleptic(value.as<std::int32_t>()));
  if (type.kind() == TypeKind::kTimestamp)
    return Value::integer(hybrid_from_proleptic_nanos(value.as_integer()));
  if (!type.is_nested()) return value;
  Row members;
  for (const Value& member : value.as_list())
    members.push_back(with_julian_days(
        member, type.kind() == TypeKind::kStruct ? type.fields()[members.size()].type : type.element()));
  return Value::list(std::move(members));
}

void require_same(const Rows& found, const Rows& expected) {
  REQUIRE(found.size() == expected.size());
  const auto [left, right] = std::ranges::mismatch(found, expected);
  if (left != found.end()) REQUIRE(*left == *right);
}

struct CodingFixture {
  /// The instruction sets take turns with the seeds.
  void with_seeds(std::uint64_t usual_count, const std::function<void(std::uint64_t)>& check) {
    const std::size_t targets = hwy::SupportedAndGeneratedTargets().size();
    std::uint64_t first = 0;
    with_each_simd_target([&] {
      for (std::uint64_t seed = first++; seed < rounds(usual_count); seed += targets) {
        CAPTURE(seed);
        random.seed(seed);
        check(seed);
      }
    });
  }

  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[random() % choices.size()];
  }

  orc::WriterOptions random_options() {
    const auto chunk = one_of<std::uint64_t>({64, 1024, 8192, 65'536});
    return orc::WriterOptions()
        .setCompression(
            one_of({orc::CompressionKind_NONE, orc::CompressionKind_ZLIB, orc::CompressionKind_ZSTD,
                    orc::CompressionKind_SNAPPY, orc::CompressionKind_LZ4}))
        .setCompressionStrategy(
            one_of({orc::CompressionStrategy_SPEED, orc::CompressionStrategy_COMPRESSION}))
        .setCompressionBlockSize(chunk)
        .setMemoryBlockSize(chunk)
        .setOutputBufferCapacity(chunk)
        .setAlignBlockBoundToRowGroup(random() % 4 == 0)
        .setFileVersion(random() % 4 == 0 ? orc::FileVersion::v_0_11() : orc::FileVersion::v_0_12())
        .setRowIndexStride(one_of({0, 100, 1000}))
        .setDictionaryKeySizeThreshold(one_of({0.0, 0.5, 1.0}))
        .setTimezoneName(one_of({"GMT", "America/Los_Angeles", "Etc/GMT-5"}));
  }

  /// Stretches that the writer encodes in each of its ways.
  std::vector<std::int64_t> patterned_numbers(std::size_t count, std::uint64_t most_bits) {
    std::vector<std::int64_t> numbers;
    while (numbers.size() < count) {
      const std::uint64_t width = 1 + random() % (most_bits - 1);
      const auto some_bits = [&](std::uint64_t bits) {
        return static_cast<std::int64_t>(random() >> (64 - bits));
      };
      const std::int64_t sign = one_of({1, 1, -1});
      const std::int64_t step = one_of<std::int64_t>({0, 0, 1, some_bits(width) / 2048});
      const std::uint64_t pattern = random() % 4;
      std::int64_t value = some_bits(width) / 2;
      for (std::size_t left = 1 + random() % one_of({12, 12, 700}); left > 0; --left) {
        const std::int64_t outlier = random() % 60 == 0 ? some_bits(width) / 2 : some_bits(width / 4 + 1) / 2;
        value += pattern == 0 ? step : pattern == 1 ? some_bits(width) / 2048 : 0;
        numbers.push_back(sign * (pattern < 2 ? value : pattern == 2 ? some_bits(width) : value + outlier));
      }
    }
    return numbers;
  }

  Schema stored_schema(const std::string& file) {
    return orc_format().infer_schema(make_local_file_system()->open(file));
  }
  Rows read_as_stored(const std::string& file) {
    return read_file(orc_format(), file, stored_schema(file), kAsStored);
  }

  /// Reads a few rows, far apart, as a scan with a selective filter does.
  void check_distant_reads(const FormatFile& file, const Rows& expected, std::size_t widest_gap) {
    std::vector<std::size_t> columns(expected[0].size());
    std::iota(columns.begin(), columns.end(), 0);
    for (std::size_t split = 0, end = 0; split < file.split_count(); ++split) {
      const auto reader = file.read_split(split, columns);
      std::size_t first = std::exchange(end, end + file.estimated_rows(split));
      while (first < end) {
        const std::size_t gap = random() % std::min(widest_gap, end - first);
        reader->skip(gap);
        const std::size_t size = reader->next_window(1 + random() % 2000);
        const std::array<RowId, 3> all{0, static_cast<RowId>(size / 2), static_cast<RowId>(size - 1)};
        const RowIds rows = RowIds(all).last(size < 3 ? 1 : 1 + random() % 3);
        for (const std::size_t column : columns) {
          Row values;
          for (const RowId row : rows) values.push_back(expected.at(first + gap + row)[column]);
          REQUIRE(values_of(reader->read(column, rows)) == values);
        }
        first += gap + size;
      }
    }
  }

  void check_all_ways(const std::string& file, const Rows& expected) {
    require_same(read_as_stored(file), expected);
    if (expected.empty()) return;
    const auto opened = open_file(orc_format(), file, stored_schema(file), kAsStored);
    check_sparse_reads(*opened, expected, random, 0.2);
    check_distant_reads(*opened, expected, std::max<std::size_t>(3000, expected.size() / 5));
  }

  /// The library reads all rows, and seeks by the index.
  void check_own_writer(const Schema& schema, const Rows& rows) {
    const FormatProperties properties{{"orc.compress", one_of({"NONE", "ZLIB", "SNAPPY", "LZ4", "ZSTD"})},
                                      {"orc.compress.size", one_of({"50", "1000", "65536"})},
                                      {"orc.stripe.size", one_of({"30000", "10000000"})},
                                      {"orc.row.index.stride", one_of({"0", "77", "1000"})}};
    const auto writer = orc_format().create(make_local_file_system()->create(path), schema, properties);
    for (const Batch& batch : batches_of(schema, rows, one_of({13, 5000})))
      writer->write(reencode(batch, random));
    writer->close();
    check_all_ways(path, rows);
    Rows stored;
    for (const Row& row : rows)
      stored.push_back(with_julian_days(Value::list(row), Type::structure(schema)).as_list());
    require_same(read_with_orc_library(path), stored);
    const std::size_t first = random() % rows.size();
    try {
      require_same(read_with_orc_library(path, first),
                   Rows(stored.begin() + static_cast<std::ptrdiff_t>(first), stored.end()));
    } catch (const orc::ParseError& error) {
      // The library cannot pass over strings that have no bytes, in its own files either.
      CHECK(std::string(error.what()).ends_with("lastBuffer_ is null"));
    }
  }

  TemporaryFolder folder;
  std::string path = folder.path() + "/file.orc";
  Random random{1};
};

TEST_CASE("a field of the wrong kind hides none of ORC's metadata") {
  CHECK(ProtoMessage(std::string_view("\x08\x06\x0A\x01z")).integer(1) == 6);
  CHECK(ProtoMessage(std::string_view("\x0A\x01z\x08\x06")).bytes(1) == "z");
}

TEST_CASE("ORC's widths are those of its specification") {
  const std::vector<std::uint32_t> wide{26, 28, 30, 32, 40, 48, 56, 64};
  for (std::uint32_t code = 0; code < 32; ++code)
    CHECK(packed_width(code) == (code < 24 ? code + 1 : wide[code - 24]));
  for (std::uint32_t bits = 1; bits <= 64; ++bits)
    CHECK(packed_width(width_code(bits)) == (bits <= 24 ? bits : *std::ranges::lower_bound(wide, bits)));
}

TEST_CASE_FIXTURE(CodingFixture, "ORC files of every type read as the library reads them") {
  const Schema all = storable_schema();
  with_seeds(40, [&](std::uint64_t seed) {
    const Schema schema{all[seed % all.size()], {"other", all[random() % all.size()].type}};
    Rows rows(1 + random() % 4000);
    const auto distinct = one_of<std::uint64_t>({2, 20, 1'000'000});
    const double null_chance = one_of({0.0, 0.01, 0.5, 0.999});
    const bool has_null_rows = random() % 8 == 0;
    for (Row& row : rows) {
      if (has_null_rows && random() % 5 == 0) continue;
      row = random_rows(schema, 1, random, distinct, null_chance)[0];
    }
    write_with_orc_library(path, schema, rows, random_options(), one_of<std::size_t>({2500, SIZE_MAX}));
    check_all_ways(path, read_with_orc_library(path));
  });
}

TEST_CASE_FIXTURE(CodingFixture, "the library reads our ORC files of every type as we do") {
  const Schema all = storable_schema();
  with_seeds(all.size(), [&](std::uint64_t seed) {
    const Schema schema{all[seed % all.size()]};
    const std::size_t count = 1 + random() % (schema[0].type.is_text() ? 25'000 : 3000);
    const auto distinct = one_of<std::uint64_t>({1, 20, 1'000'000});
    check_own_writer(schema, random_rows(schema, count, random, distinct, one_of({0.0, 0.01, 0.5, 1.0})));
  });
}

TEST_CASE_FIXTURE(CodingFixture, "ORC's integer runs and varints give back what was written") {
  const Schema schema = schema_from("s:smallint,i:int,b:bigint,n:decimal(18,2),w:decimal(38,4)");
  with_seeds(12, [&](std::uint64_t) {
    Rows rows(6000);
    for (const std::uint64_t bits : {16, 32, 64, 60, 64}) {
      const std::vector<std::int64_t> numbers = patterned_numbers(rows.size(), bits);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        const bool is_wide = rows[row].size() == 4 && row % 1500 == 1499;
        rows[row].push_back(Value::integer(numbers[row] * (is_wide ? kPowersOfTen[18] : 1)));
      }
    }
    write_with_orc_library(path, schema, rows, random_options());
    check_all_ways(path, rows);
    check_own_writer(schema, rows);
  });
}

TEST_CASE_FIXTURE(CodingFixture,
                  "the draft of ORC 2 has short decimals in the new runs, however they are marked") {
  const Rows rows{{Value::integer(24)}, {Value::integer(38)}, {Value::integer(-28)}};
  write_with_orc_library(path, schema_from("d:decimal(12,2)"), rows,
                         orc::WriterOptions()
                             .setCompression(orc::CompressionKind_NONE)
                             .setFileVersion(orc::FileVersion::UNSTABLE_PRE_2_0()));
  CHECK(read_as_stored(path) == rows);
  std::string bytes = read_whole_file(*make_local_file_system(), path);
  constexpr std::string_view kDirectV2("\x12\x04\x08\x02\x10\x00", 6);
  REQUIRE(bytes.find(kDirectV2) != std::string::npos);
  bytes[bytes.find(kDirectV2) + 3] = 0;
  CHECK(read_as_stored(folder.write("as_java_marks_it", bytes)) == rows);
}

TEST_CASE_FIXTURE(CodingFixture, "a large ORC stripe is read in splits, in any order") {
  const Schema schema = schema_from("i:int,s:string");
  Rows rows(400'000);
  for (std::size_t row = 0; row < rows.size(); ++row)
    rows[row] = {Value::integer(row), row % 7 == 0 ? Value() : Value::string(std::to_string(random() % 50))};
  write_with_orc_library(
      path, schema, rows,
      orc::WriterOptions().setCompression(orc::CompressionKind_ZLIB).setDictionaryKeySizeThreshold(1));
  const auto file = open_file(orc_format(), path, schema);
  REQUIRE(file->split_count() == 3);
  const std::array<std::uint64_t, 3> starts{0, file->estimated_rows(0),
                                            file->estimated_rows(0) + file->estimated_rows(1)};
  std::vector<RowId> window(4096);
  std::iota(window.begin(), window.end(), 0);
  for (const std::size_t split : {1, 0, 2, 1}) {
    CHECK(file->statistics(split, 0).min == Value::integer(starts[split]));
    CHECK(file->statistics(split, 0).max == Value::integer(starts[split] + file->estimated_rows(split) - 1));
    CHECK(file->statistics(split, 1).distinct_estimate == 50);
    const auto reader = file->read_split(split, std::array<std::size_t, 2>{0, 1});
    for (std::size_t first = starts[split], size = 0; (size = reader->next_window(window.size())) > 0;
         first += size) {
      for (std::size_t column = 0; column < schema.size(); ++column) {
        const Column values = reader->read(column, RowIds(window).first(size));
        for (const std::size_t row : {std::size_t{0}, size / 2, size - 1})
          REQUIRE(values.value_at(row) == rows[first + row][column]);
      }
    }
  }
}

TEST_CASE_FIXTURE(CodingFixture, "a damaged ORC file gives the library's answer or an error that names it") {
  const Schema all = storable_schema();
  std::size_t errors = 0;
  std::size_t compared = 0;
  with_seeds(40, [&](std::uint64_t seed) {
    const Schema schema{all[seed % all.size()], {"runs", TypeKind::kBigInt}};
    Rows rows = random_rows(schema, 200, random, one_of({20, 1000}));
    const std::vector<std::int64_t> numbers = patterned_numbers(rows.size(), 64);
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row][1] = Value::integer(numbers[row]);
    orc::WriterOptions options = random_options();
    if (seed % 3 > 0) options.setCompression(orc::CompressionKind_NONE);
    write_with_orc_library(path, schema, rows, options);
    const std::string bytes = read_whole_file(*make_local_file_system(), path);
    for (int round = 0; round < 20; ++round) {
      CAPTURE(round);
      std::string damaged = bytes;
      damaged[random() % bytes.size()] ^=
          static_cast<char>(random() % 2 == 0 ? 1 << random() % 8 : 1 + random() % 255);
      const std::string copy = folder.write("damaged", damaged);
      Rows found;
      try {
        const Schema stored = stored_schema(copy);
        const auto file = open_file(orc_format(), copy, stored);
        for (std::size_t i = 0; i < file->split_count() * stored.size(); ++i) {
          std::ignore = file->statistics(i / stored.size(), i % stored.size());
          std::ignore = file->zones(i / stored.size(), i % stored.size());
        }
        found = read_as_stored(copy);
      } catch (const Error& error) {
        REQUIRE(std::string(error.what()).find("/damaged'") != std::string::npos);
        ++errors;
        continue;
      }
      try {
        const Rows expected = read_with_orc_library(copy);
        require_same(found, expected);
        ++compared;
      } catch (const std::exception&) {  // It checks parts that we never look at.
      }
    }
  });
  CHECK(errors > 100);
  CHECK(compared > 100);
}

TEST_CASE_FIXTURE(CodingFixture, "ORC files of Hive and of the ORC project read as the library reads them" *
                                     doctest::skip(std::getenv("JALDI_SHARED") == nullptr)) {
  const std::uint64_t most_rows = 1000 * rounds(30);
  const auto files = make_local_file_system();
  std::size_t checked = 0;
  for (const char* place : {"/formats/orc", "/hive-warehouse/tables"}) {
    for (const FileStatus& sample :
         list_data_files(*files, std::getenv("JALDI_SHARED") + std::string(place))) {
      CAPTURE(sample.path);
      if (!read_whole_file(*files, sample.path).starts_with("ORC")) continue;
      const auto library = orc::createReader(orc::readLocalFile(sample.path), {});
      const std::string type = library->getType().toString();
      if (library->getNumberOfRows() > most_rows || type.find("currentTransaction") != std::string::npos)
        continue;
      check_all_ways(sample.path, read_with_orc_library(sample.path));
      ++checked;
    }
  }
  CHECK(checked > 20);
}

}  // namespace
}  // namespace jaldi::testing
