// With JALDI_TEST_MYSQL set to a server's URL, such as jdbc:mysql://HOST:PORT, each case runs in a new
// database there. tests/cli/test_mysql.py does that.

#include <doctest/doctest.h>
#include <sqlite3.h>

#include <atomic>
#include <random>
#include <thread>

#include "planner/catalog/catalog.h"
#include "planner/catalog/location.h"
#include "planner/catalog/sql/mysql_address.h"
#include "runtime/environment.h"
#include "runtime/error.h"
#include "runtime/io/file_system.h"
#include "runtime/setting_names.h"
#include "tests/support/temporary_folder.h"

namespace jaldi {
namespace {

using Names = std::vector<std::string>;
using Partitions = std::vector<PartitionRecord>;

const std::optional<std::string> kMysqlServer = environment_variable("JALDI_TEST_MYSQL");

Settings new_metastore() {
  Settings settings;
  if (!kMysqlServer) return settings;
  settings.set(settings::kConnectionUrl.name, *kMysqlServer + "/d" + std::to_string(std::random_device()()) +
                                                  "?createDatabaseIfNotExist=true");
  settings.set(settings::kConnectionUser.name, "hive");
  settings.set(settings::kConnectionPassword.name, "it's secret");
  return settings;
}

struct CatalogFixture {
  [[nodiscard]] std::unique_ptr<Catalog> open(const std::string& place) const {
    return std::make_unique<Catalog>(open_metastore(settings, place));
  }

  [[nodiscard]] Table table(const std::string& name) const {
    return {.database = "default",
            .name = name,
            .columns = {{"z", Type::decimal(9, 2)}, {"a", Type::array(TypeKind::kString)}},
            .partition_columns = {{"day", TypeKind::kInt}},
            .format = "orc",
            .location = warehouse + "/" + name};
  }

  Settings settings = new_metastore();
  testing::TemporaryFolder folder;
  std::string warehouse = folder.path() + "/warehouse";
  std::unique_ptr<Catalog> catalog = open(warehouse);
  std::shared_ptr<FileSystem> files = make_local_file_system();
};

TEST_CASE_FIXTURE(CatalogFixture, "reading an empty catalog creates nothing, and its files are hidden") {
  CHECK(catalog->database_names() == Names{"default"});
  CHECK(catalog->table_names("default").empty());
  CHECK_FALSE(catalog->find_table("default", "t"));
  CHECK_FALSE(files->status(warehouse));
  REQUIRE(catalog->create_table(table("t")));
  CHECK((kMysqlServer || list_data_files(*files, warehouse).empty()));
}

TEST_CASE_FIXTURE(CatalogFixture, "a table reads back as it was created") {
  Table written = table("it's; a \"name\"");
  written.external = true;
  written.bucketing = Bucketing{{"z", "a"}, 8, 1, {{"z", true}, {"a", false}}};
  written.properties = {{"field.delim", std::string(1, '\0')}, {"empty", ""}};
  written.comments = {{"day", "é"}};
  REQUIRE(catalog->create_table(written));
  CHECK_FALSE(catalog->create_table(written));

  const Table read = open(warehouse)->find_table("default", written.name).value();
  CHECK(read.columns == written.columns);
  CHECK(read.partition_columns == written.partition_columns);
  CHECK(read.properties == written.properties);
  CHECK(read.comments == written.comments);
  CHECK(read.location == written.location);
  CHECK(read.format == "orc");
  CHECK(read.external);
  CHECK_FALSE(read.view_text);
  const Bucketing bucketing = read.bucketing.value();
  CHECK(bucketing.columns == Names{"z", "a"});
  CHECK(std::pair(bucketing.buckets, bucketing.version) == std::pair(8U, 1U));
  CHECK(std::pair(bucketing.sorted_by.at(0).descending, bucketing.sorted_by.at(1).descending) ==
        std::pair(true, false));
}

TEST_CASE_FIXTURE(CatalogFixture, "partitions are added once, and go with their table") {
  const Table sales = table("sales");
  REQUIRE(catalog->create_table(sales));
  const Partitions added{{"day=1", sales.location + "/day=1"}, {"day=2", "/elsewhere"}};
  catalog->add_partitions(sales, added);
  catalog->add_partitions(sales, Partitions{{"day=1", "/ignored"}});
  CHECK(catalog->partitions(sales) == added);
  CHECK(catalog->find_partition(sales, "day=2") == added[1]);
  CHECK(catalog->data_folders().size() == 2);

  catalog->drop_table(sales);
  CHECK_THROWS_WITH(catalog->add_partitions(sales, added), "table 'default.sales' no longer exists");
  REQUIRE(catalog->create_table(sales));
  CHECK(catalog->partitions(sales).empty());
}

TEST_CASE_FIXTURE(CatalogFixture, "a database is dropped only when it is empty") {
  Table inside = table("t");
  inside.database = "d";
  CHECK_THROWS_AS(static_cast<void>(catalog->create_table(inside)), Error);
  REQUIRE(catalog->create_database({"d", "", warehouse + "/d.db"}));
  CHECK_FALSE(catalog->create_database({"d", "", "/other"}));
  REQUIRE(catalog->create_table(inside));
  CHECK_FALSE(catalog->drop_database("d"));
  catalog->drop_table(inside);
  CHECK(catalog->drop_database("d"));
  CHECK(catalog->database_names() == Names{"default"});
}

TEST_CASE_FIXTURE(CatalogFixture,
                  "locations inside a warehouse move with it" * doctest::skip(kMysqlServer.has_value())) {
  Table outside = table("outside");
  outside.location = warehouse + "2/outside";
  REQUIRE(catalog->create_table(outside));
  REQUIRE(catalog->create_table(table("t")));
  catalog->add_partitions(table("t"),
                          Partitions{{"day=1", warehouse + "/t/day=1"}, {"day=2", warehouse + "/x"}});
  catalog.reset();

  const std::string moved = folder.path() + "/moved";
  REQUIRE(files->rename_if_absent(warehouse, moved));
  catalog = open(moved);
  CHECK(catalog->find_table("default", "outside")->location == outside.location);
  CHECK(catalog->partitions(catalog->find_table("default", "t").value()) ==
        Partitions{{"day=1", moved + "/t/day=1"}, {"day=2", moved + "/x"}});
}

TEST_CASE_FIXTURE(CatalogFixture,
                  "a metastore of a newer format is refused" * doctest::skip(kMysqlServer.has_value())) {
  REQUIRE(catalog->create_table(table("t")));
  sqlite3* file = nullptr;
  sqlite3_open((warehouse + "/.jaldi-metastore.sqlite").c_str(), &file);
  REQUIRE(sqlite3_exec(file, "PRAGMA user_version = 2", nullptr, nullptr, nullptr) == SQLITE_OK);
  sqlite3_close(file);
  CHECK_THROWS_WITH(open(warehouse)->table_names("default"), doctest::Contains("needs a newer jaldi"));
}

TEST_CASE_FIXTURE(CatalogFixture, "a damaged metastore is named" * doctest::skip(kMysqlServer.has_value())) {
  const std::string path = folder.write("warehouse/.jaldi-metastore.sqlite", std::string(5000, 'x'));
  CHECK_THROWS_WITH(catalog->table_names("default"), doctest::Contains(path.c_str()));
}

TEST_CASE_FIXTURE(CatalogFixture, "connections that race from the first write on lose nothing") {
  constexpr int kWriters = 8, kEach = 10;
  std::atomic<int> creators = 0;
  std::vector<std::jthread> writers;
  for (int writer = 0; writer < kWriters; ++writer) {
    writers.emplace_back([&, writer] {
      const auto own = open(warehouse);
      creators += own->create_table(table("t"));
      for (int i = 0; i < kEach; ++i) {
        own->add_partitions(table("t"), Partitions{{"day=" + std::to_string(writer * kEach + i), "/x"}});
      }
    });
  }
  writers.clear();
  CHECK(creators == 1);
  CHECK(catalog->partitions(table("t")).size() == kWriters * kEach);
}

TEST_CASE_FIXTURE(CatalogFixture, "changes take effect together, with their mark, or not at all") {
  Table temporary = table("t");
  temporary.temporary = true;
  REQUIRE(catalog->create_table(temporary));
  const auto change = [&] {
    REQUIRE(catalog->create_table(table("u")));
    catalog->drop_table(temporary);
  };
  CHECK_THROWS(catalog->change_atomically("first", [&] {
    change();
    throw Error(ErrorCode::kIo, "late");
  }));
  CHECK(catalog->table_names("default") == Names{"t"});
  CHECK_FALSE(catalog->has_mark("first"));
  catalog->change_atomically("second", change);
  CHECK(catalog->table_names("default") == Names{"u"});
  CHECK(open(warehouse)->has_mark("second"));
  catalog->drop_mark("second");
  CHECK_FALSE(catalog->has_mark("second"));
}

TEST_CASE_FIXTURE(CatalogFixture, "the revision moves with other connections' changes only") {
  REQUIRE(catalog->create_table(table("t")));
  const std::int64_t before = catalog->revision();
  REQUIRE(catalog->create_table(table("u")));
  CHECK(catalog->revision() == before);
  open(warehouse)->drop_table(table("t"));
  CHECK(catalog->revision() != before);
}

TEST_CASE_FIXTURE(CatalogFixture, "partitions' names are bytes, and their layouts and statistics are kept") {
  const Table sales = table("sales");
  REQUIRE(catalog->create_table(sales));
  auto older = std::make_shared<Table>(sales);
  older->format = "text";
  catalog->add_partitions(sales,
                          Partitions{{"day=a", "/1"}, {"day=A", "/2"}, {"day=a ", "/3"}, {"day=é?#", "/4"}});
  catalog->alter_partitions(sales, Partitions{{"day=a", "/5", older}});
  Names names;
  for (const PartitionRecord& partition : catalog->partitions(sales)) names.push_back(partition.name);
  CHECK(names == Names{"day=A", "day=a", "day=a ", "day=é?#"});
  CHECK(catalog->partitions(sales, {.prefix = "day=a"}).size() == 2);
  CHECK(catalog->find_partition(sales, "day=a").value().layout->format == "text");

  const RecordedStatistics figures{{"", {{"numRows", "3"}}}, {"z", {{"max", "9.50"}}}};
  catalog->set_statistics(sales, "day=a", figures);
  CHECK(catalog->statistics(sales, "day=a") == figures);
  catalog->drop_partitions(sales, Partitions{{"day=a"}});
  CHECK(catalog->statistics(sales, "day=a").empty());
  CHECK(catalog->partitions(sales).size() == 3);
}

TEST_CASE("a JDBC URL is read as the drivers of MySQL and MariaDB read it") {
  const auto parse = [](std::string_view url) { return MysqlAddress::parse(url, "u", "p"); };
  CHECK(parse("jdbc:mysql:///meta").name() == "mysql://localhost:3306/meta");
  CHECK(parse("jdbc:mariadb://[::1]:7/m").host == "::1");
  CHECK(parse("jdbc:mysql://h/m?user=a&password=b%26c").password == "b&c");
  CHECK(parse("jdbc:mysql://h/m").tls == MysqlAddress::Tls::kPreferred);
  CHECK(parse("jdbc:mysql://h/m?useSSL=false").tls == MysqlAddress::Tls::kDisabled);
  CHECK(parse("jdbc:mysql://h/m?sslMode=VERIFY_IDENTITY").tls == MysqlAddress::Tls::kVerified);
  for (const char* bad :
       {"jdbc:postgresql://h/m", "jdbc:mysql://h", "jdbc:mysql://h:x/m", "jdbc:mysql://a,b/m"})
    CHECK_THROWS_AS(parse(bad), Error);
}

TEST_CASE("locations are local, absolute and plain") {
  CHECK(absolute_location("file:///a/b/../c//") == "/a/c");
  CHECK(absolute_location("file:/a/./b") == "/a/b");
  CHECK(absolute_location("/a/b:/c") == "/a/b:/c");
  CHECK(absolute_location("a") == absolute_location(".") + "/a");
  CHECK(absolute_location("HDFS://node/../a//b/") == "hdfs://node/a/b");
  CHECK_THROWS_AS(absolute_location(""), Error);
  CHECK(is_within("/a/b", "/a"));
  CHECK(is_within("/a", "/"));
  CHECK_FALSE(is_within("/ab", "/a"));
}

}  // namespace
}  // namespace jaldi
