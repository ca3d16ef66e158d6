#include <doctest/doctest.h>

#include <atomic>
#include <thread>

#include "planner/catalog/catalog.h"
#include "planner/catalog/location.h"
#include "planner/catalog/sqlite.h"
#include "runtime/error.h"
#include "runtime/io/file_system.h"
#include "tests/support/temporary_folder.h"

namespace jaldi {
namespace {

using Names = std::vector<std::string>;
using Partitions = std::vector<PartitionRecord>;

struct CatalogFixture {
  [[nodiscard]] Table table(const std::string& name) const {
    return {.database = "default",
            .name = name,
            .columns = {{"z", Type::decimal(9, 2)}, {"a", Type::array(TypeKind::kString)}},
            .partition_columns = {{"day", TypeKind::kInt}},
            .format = "orc",
            .location = warehouse + "/" + name};
  }

  testing::TemporaryFolder folder;
  std::string warehouse = folder.path() + "/warehouse";
  std::unique_ptr<Catalog> catalog = make_sqlite_catalog(warehouse);
  std::shared_ptr<FileSystem> files = make_local_file_system();
};

TEST_CASE_FIXTURE(CatalogFixture, "reading an empty catalog creates nothing, and its files are hidden") {
  CHECK(catalog->database_names() == Names{"default"});
  CHECK(catalog->table_names("default").empty());
  CHECK_FALSE(catalog->find_table("default", "t"));
  CHECK_FALSE(files->status(warehouse));
  REQUIRE(catalog->create_table(table("t")));
  CHECK(list_data_files(*files, warehouse).empty());
}

TEST_CASE_FIXTURE(CatalogFixture, "a table reads back as it was created") {
  Table written = table("it's; a \"name\"");
  written.external = true;
  written.bucketing = Bucketing{{"z", "a"}, 8, 1, {{"z", true}, {"a", false}}};
  written.properties = {{"field.delim", std::string(1, '\0')}, {"empty", ""}};
  written.comments = {{"day", "é"}};
  REQUIRE(catalog->create_table(written));
  CHECK_FALSE(catalog->create_table(written));

  const Table read = make_sqlite_catalog(warehouse)->find_table("default", written.name).value();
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

TEST_CASE_FIXTURE(CatalogFixture, "locations inside a warehouse move with it") {
  Table outside = table("outside");
  outside.location = warehouse + "2/outside";
  REQUIRE(catalog->create_table(outside));
  REQUIRE(catalog->create_table(table("t")));
  catalog->add_partitions(table("t"),
                          Partitions{{"day=1", warehouse + "/t/day=1"}, {"day=2", warehouse + "/x"}});
  catalog.reset();

  const std::string moved = folder.path() + "/moved";
  REQUIRE(files->rename_if_absent(warehouse, moved));
  catalog = make_sqlite_catalog(moved);
  CHECK(catalog->find_table("default", "outside")->location == outside.location);
  CHECK(catalog->partitions(catalog->find_table("default", "t").value()) ==
        Partitions{{"day=1", moved + "/t/day=1"}, {"day=2", moved + "/x"}});
}

TEST_CASE_FIXTURE(CatalogFixture, "a metastore of a newer format is refused") {
  REQUIRE(catalog->create_table(table("t")));
  sqlite::Connection(warehouse + "/.jaldi-metastore.sqlite").execute("PRAGMA user_version = 2");
  CHECK_THROWS_WITH(make_sqlite_catalog(warehouse)->table_names("default"),
                    doctest::Contains("needs a newer jaldi"));
}

TEST_CASE_FIXTURE(CatalogFixture, "a damaged metastore is named") {
  const std::string path = folder.write("warehouse/.jaldi-metastore.sqlite", std::string(5000, 'x'));
  CHECK_THROWS_WITH(catalog->table_names("default"), doctest::Contains(path.c_str()));
}

TEST_CASE_FIXTURE(CatalogFixture, "connections that race from the first write on lose nothing") {
  constexpr int kWriters = 8, kEach = 10;
  std::atomic<int> creators = 0;
  std::vector<std::jthread> writers;
  for (int writer = 0; writer < kWriters; ++writer) {
    writers.emplace_back([&, writer] {
      const auto own = make_sqlite_catalog(warehouse);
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
