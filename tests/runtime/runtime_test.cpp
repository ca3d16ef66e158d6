#include "runtime/resources.h"
#include "runtime/setting_names.h"
#include "tests/support/rows.h"
#include "tests/support/temporary_folder.h"

namespace jaldi::testing {
namespace {

TEST_CASE("a type reads back from its text, and other text is refused") {
  for (const char* text : {"int", "decimal(38,10)", "timestamp with local time zone", "struct<>",
                           "map<varchar(3),array<struct<a:char(2),`odd ``name`:double>>>"}) {
    CHECK(parse_type(text).to_string() == text);
  }
  CHECK(parse_type(" Array< DECIMAL >") == Type::array(Type::decimal(10, 0)));
  for (const char* text : {"", "integr", "array<int", "int,", "decimal(39)", "decimal(3,4)", "char(256)"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_type(text), Error);
  }
}

TEST_CASE("an error shows its line and counts columns in characters") {
  const std::string text = "SELECT 1;\r\nSELECT 'é', amont FROM t\r\n";
  const auto begin = static_cast<std::uint32_t>(text.find("amont"));
  const std::vector<std::string> names{"id", "amount"};
  const Error error(ErrorCode::kUnknownName, "unknown column", Span{begin, begin + 5},
                    suggest_closest("amont", names));
  CHECK(render_error(error, {"a.sql", text}) ==
        "a.sql:2:13: unknown column\n"
        "  SELECT 'é', amont FROM t\n"
        "              ^^^^^ did you mean 'amount'?");
  CHECK(suggest_closest("price", names).empty());
}

TEST_CASE("settings have types, defaults and old names") {
  Settings values;
  CHECK(values.get(settings::kAutoConvertJoin));
  values.set("jaldi.memory.limit", "512M");
  CHECK(memory_limit(values) == 512 << 20);
  values.set("mapred.reduce.tasks", "7");
  CHECK(values.get(settings::kReducers) == 7);
  CHECK_THROWS_WITH(values.set("hive.map.aggr", "yes"), "hive.map.aggr must be true or false, not 'yes'");
  CHECK_THROWS_WITH(values.set("jaldi.batch.rows", "0"), "jaldi.batch.rows must be at least 1, not '0'");
  CHECK_THROWS_AS(values.set("jaldi.memory.limit", "99999999999T"), Error);
}

TEST_CASE("the manual lists every setting as the table declares it") {
  const std::string page = read_whole_file(*make_local_file_system(), "docs/settings.md");
  const auto code = [](std::string_view text) { return text.empty() ? "" : "`" + std::string(text) + "`"; };
  for (const SettingInfo& setting : known_settings()) {
    const std::string row = "| " + code(setting.name) +
                            (setting.alias.empty() ? "" : ", " + code(setting.alias)) + " | " +
                            code(setting.default_value) + " | " + std::string(setting.help) + " |\n";
    CHECK_MESSAGE(page.find(row) != std::string::npos, "docs/settings.md lacks\n", row);
  }
}

TEST_CASE("a reservation evicts what it can, then fails without waiting") {
  struct Cache final : Evictable {
    explicit Cache(MemoryBudget& budget) : held(budget) { held.resize(600); }
    std::size_t evict(std::size_t /*bytes*/) override {
      const std::size_t freed = held.size();
      held.resize(0);
      return freed;
    }
    Reservation held;
  };
  MemoryBudget budget(1000);
  Cache cache(budget);
  budget.add_evictable(cache);
  {
    Reservation table(budget);
    CHECK(table.try_resize(400));
    CHECK(cache.held.size() == 600);
    CHECK(table.try_resize(900));
    CHECK(cache.held.size() == 0);
    CHECK_FALSE(table.try_resize(1001));
    CHECK(budget.used() == 900);
  }
  budget.remove_evictable(cache);
  CHECK(budget.used() == 0);
  CHECK(budget.peak() == 1000);
}

TEST_CASE("threads share a spill file, which has no name") {
  const TemporaryFolder folder;
  const auto files = make_local_file_system();
  SpillFile spill(*files, folder.path());
  std::vector<SpilledPage> pages(50);
  {
    ThreadPool pool(4);
    for (int i = 0; i < std::ssize(pages); ++i) {
      pool.post(
          [&, i] { pages[i] = spill.write({{Column::constant(TypeKind::kInt, Value::integer(i), 3)}, 3}); });
    }
  }
  for (int i = 0; i < std::ssize(pages); ++i)
    CHECK(rows_of(spill.read(pages[i])) == Rows(3, {Value::integer(i)}));
  CHECK(files->list(folder.path()).empty());
}

TEST_CASE("listing descends into folders and skips Hive's hidden names") {
  const TemporaryFolder folder;
  for (const char* name : {"b", "a/x", "_SUCCESS", ".staging/y", "a/_tmp/z"}) folder.write(name, "abc");
  const auto files = make_local_file_system();
  const auto found = list_data_files(*files, folder.path());
  REQUIRE(found.size() == 2);
  CHECK(found[0].path == folder.path() + "/a/x");
  CHECK(read_whole_file(*files, found[1].path) == "abc");
  CHECK_FALSE(files->rename_if_absent(found[0].path, found[1].path));
  CHECK_THROWS_WITH(list_data_files(*files, folder.path() + "/c"),
                    doctest::Contains("/c: no such file or folder"));
  std::array<char, 4> bytes{};
  CHECK_THROWS_WITH(files->open(found[1].path)->read_at(0, bytes.size(), bytes.data()),
                    doctest::Contains("truncated"));
}

}  // namespace
}  // namespace jaldi::testing
