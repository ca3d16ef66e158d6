#include "operators/expression/cast.h"
#include "operators/operators.pb.h"
#include "operators/write/bucket_hash.h"
#include "operators/write/bucket_partitioner.h"
#include "operators/write/partition_path.h"
#include "runtime/columns/column_builder.h"
#include "tests/support/rows.h"

// The expected hashes and names are those that Hive 4.1 gave.

namespace jaldi::testing {
namespace {

using Hashes = std::pair<std::int32_t, std::int32_t>;

Value number(Int128 value) { return Value::integer(value); }

Value parsed(const char* type, const char* text) {
  return cast_value(Value::string(text), TypeKind::kString, parse_type(type));
}

std::int32_t hash_of(const char* type, const Value& value, BucketingVersion version) {
  const Column key = Column::constant(parse_type(type), value, 1);
  std::uint32_t hash = 0;
  hive_hash({&key, 1}, 1, version, &hash);
  return static_cast<std::int32_t>(hash);
}

Hashes hashes_of(const char* type, const Value& value) {
  return {hash_of(type, value, BucketingVersion::kJavaHash), hash_of(type, value, BucketingVersion::kMurmur)};
}

Hashes hashes_of(const char* type, const char* text) { return hashes_of(type, parsed(type, text)); }

TEST_CASE("bucket hashes of numbers are Hive's") {
  CHECK(hashes_of("int", Value()) == Hashes(0, 0));
  CHECK(hashes_of("boolean", Value::boolean(true)) == Hashes(1, 1));
  CHECK(hashes_of("tinyint", "-3") == Hashes(-3, -3));
  CHECK(hashes_of("smallint", "-1") == Hashes(-1, -1220617012));
  CHECK(hashes_of("int", "-1") == Hashes(-1, 1626716813));
  CHECK(hashes_of("bigint", "1") == Hashes(1, -913662660));
  CHECK(hashes_of("bigint", "123456789012").first == -1097262584);
  CHECK(hashes_of("float", "1.25") == Hashes(1067450368, 1264425459));
  CHECK(hashes_of("double", "16").first == 1076887552);
  CHECK(hashes_of("double", "1").second == 804388068);
  CHECK(hashes_of("decimal(9,4)", "-12.34") == Hashes(-38252, 973530128));
  CHECK(hashes_of("decimal(9,2)", "100") == Hashes(3100, 275017581));
  CHECK(hashes_of("decimal(9,2)", "0") == Hashes(0, 500407381));
  CHECK(hashes_of("decimal(9,2)", "1.28") == Hashes(3970, -1144278644));
  CHECK(hashes_of("decimal(38,10)", "-6172839450617000000.00035") == Hashes(1762409860, -846111318));
}

TEST_CASE("bucket hashes of strings are Hive's") {
  CHECK(hashes_of("string", "") == Hashes(0, -965378730));
  CHECK(hashes_of("string", "abc") == Hashes(96354, -885266671));
  CHECK(hashes_of("varchar(3)", "é") == Hashes(-1017, -527561221));
  CHECK(hashes_of("char(5)", "ab") == Hashes(4066, 398604456));
  CHECK(hash_of("binary", Value::string("abc"), BucketingVersion::kJavaHash) == 126145);
  CHECK_THROWS_WITH(hashes_of("binary", Value::string("abc")), doctest::Contains("BINARY"));
}

TEST_CASE("bucket hashes of times are Hive's") {
  CHECK(hashes_of("date", "1900-01-01") == Hashes(-25567, 1332963169));
  CHECK(hashes_of("timestamp", "2020-01-02 03:04:05") == Hashes(1468225385, -912431923));
  CHECK(hashes_of("timestamp", "1965-01-11 13:29:07.123456789") == Hashes(988965757, -433876672));
  CHECK(hashes_of("timestamp", "2055-03-11 13:40:07.5") == Hashes(-171834067, -2086981941));
  CHECK(hashes_of("timestamp with local time zone", parsed("timestamp", "2020-01-02 03:04:05.5")) ==
        Hashes(1308130469, -947451334));
  CHECK(hashes_of("interval_year_month", number(14)) == Hashes(14, -2020042701));
  CHECK(hashes_of("interval_day_time", number(-93'784'500'000'000)) == Hashes(-496506756, 1771304741));
}

TEST_CASE("bucket hashes of nested values are Hive's") {
  const auto entry = [](const char* key, int value) {
    return Value::list({Value::string(key), number(value)});
  };
  CHECK(hashes_of("array<int>", Value::list({number(1), Value(), number(3)})) == Hashes(964, -499112669));
  CHECK(hashes_of("map<string,int>", Value::list({entry("a", 1), entry("b", 2)})) == Hashes(192, 1048431053));
  CHECK(hashes_of("struct<a:int,b:string>", Value::list({number(1), Value::string("x")})) ==
        Hashes(151, -1375925603));
}

TEST_CASE("the bucket partitioner takes the bucket of all keys modulo the task count") {
  proto::HiveBucketPartitioner payload;
  payload.set_version(1);
  CHECK_THROWS_AS(make_hive_bucket_partitioner(payload.SerializeAsString()), Error);
  payload.set_buckets(10);
  const std::array keys{column_of(TypeKind::kInt, Row{number(1), number(0)}),
                        column_of(TypeKind::kInt, Row{number(5), number(-1)})};
  std::array<std::uint32_t, 2> partitions{};
  make_hive_bucket_partitioner(payload.SerializeAsString())->partition(keys, 2, 4, partitions.data());
  CHECK(partitions[0] == (31 + 5) % 10 % 4);
  CHECK(partitions[1] == INT32_MAX % 10 % 4);
}

TEST_CASE("partition folders are named as Hive names them, and read back") {
  const auto check = [](const char* type, const char* text, const char* folder) {
    const Field column{"P", parse_type(type)};
    CHECK(partition_folder(column, parsed(type, text)) == folder);
    CHECK(parse_partition_folder(column, folder).value() == parsed(type, text));
  };
  check("string", "a/b=c%41 é+}\n", "p=a%2Fb%3Dc%2541 é+}%0A");
  check("string", "NULL", "p=NULL");
  check("char(4)", "x", "p=x   ");
  check("decimal(5,2)", "1.5", "p=1.5");
  check("decimal(5,2)", "100", "p=100");
  check("double", "1", "p=1.0");
  check("timestamp", "2020-01-02 03:04:05", "p=2020-01-02 03%3A04%3A05");
  check("int", "not a number", "p=__HIVE_DEFAULT_PARTITION__");
}

TEST_CASE("folders that jaldi did not name are read with care") {
  const Field column{"p", TypeKind::kString};
  CHECK(parse_partition_folder(column, "p=100%-%4-%4a").value() == Value::string("100%-%4-J"));
  CHECK(parse_partition_folder(column, "p=__HIVE_DEFAULT_PARTITION__").value().as_string() ==
        kDefaultPartition);
  CHECK_FALSE(parse_partition_folder(column, "q=1").has_value());
  CHECK_FALSE(parse_partition_folder(column, "p").has_value());
}

}  // namespace
}  // namespace jaldi::testing
