#include <sys/resource.h>

#include "operators/expression/expr_proto.h"
#include "operators/expression/logic.h"
#include "operators/scan/scan_plan.h"
#include "runtime/setting_names.h"
#include "tests/operators/parquet/parquet_files.h"
#include "tests/operators/stage_harness.h"
#include "tests/support/temporary_folder.h"

namespace jaldi::testing {
namespace {

enum { kId, kKind, kAmount, kNote, kYear };

const Schema kFileSchema{{"id", TypeKind::kInt},
                         {"kind", TypeKind::kInt},
                         {"amount", TypeKind::kInt},
                         {"note", TypeKind::kString}};
const Schema kKeySchema{{"key", TypeKind::kInt}};

Expr column(std::uint32_t id) { return Expr::column(id, TypeKind::kInt); }
Expr number(int value) { return Expr::literal(Value::integer(value), TypeKind::kInt); }
Expr compare(std::uint32_t id, std::string_view name, int value) {
  return make_call(name, {column(id), number(value)});
}

Rows table_rows(int first, int count) {
  Random random(first);
  Rows rows;
  for (int id = first; id < first + count; ++id) {
    rows.push_back({Value::integer(id), Value::integer(random() % 10),
                    random() % 9 ? Value::integer(random() % 20) : Value(),
                    Value::string(std::to_string(random()))});
  }
  return rows;
}

Rows ids(int first, int count, int step = 1) {
  Rows rows;
  for (int i = 0; i < count; ++i) rows.push_back({Value::integer(first + i * step)});
  return rows;
}

Settings settings_with(int threads, int batch_rows = 100) {
  Settings result;
  result.set(settings::kThreads.name, std::to_string(threads));
  result.set(settings::kBatchRows.name, std::to_string(batch_rows));
  return result;
}

/// A table partitioned by year, and a scan of it.
struct Table {
  Table() {
    scan.mutable_format()->set_name("parquet");
    to_proto(kFileSchema, *scan.mutable_column());
    to_proto({{"year", TypeKind::kInt}}, *scan.mutable_partition_column());
  }

  void add_year(int year) {
    auto& location = *scan.add_location();
    location.set_path(folder.path() + "/" + std::to_string(year));
    *location.add_partition_value() = to_proto(number(year));
  }
  std::string write(const std::string& name, const Rows& rows, std::int64_t row_group_rows = 1000) const {
    return folder.write(
        name, parquet_bytes(kFileSchema, rows, {.page_bytes = 500, .row_group_rows = row_group_rows}));
  }
  void filter(const Expr& condition) { *scan.add_filter() = to_proto(condition); }
  void filter_keys(const std::string& from, const std::string& name) {
    auto& filter = *scan.add_key_filter();
    filter.set_from(from);
    filter.set_column(name);
    *filter.mutable_key() = to_proto(column(0));
  }
  void select(std::initializer_list<const char*> names) {
    scan.mutable_select()->mutable_column()->Assign(names.begin(), names.end());
  }
  Rows run(StageHarness& harness) const { return sorted(rows_of(harness.run(*harness.make(scan)))); }

  TemporaryFolder folder;
  proto::Scan scan;
};

TEST_CASE_FIXTURE(Table, "a scan yields the rows that pass its filters, whatever order it runs them in") {
  Rows expected;
  for (const int year : {1, 2}) {
    const Rows rows = table_rows(year * 10'000, 6000);
    add_year(year);
    write(std::to_string(year) + "/data", rows);
    for (const Row& row : rows) {
      if (row[kAmount].is_null() || row[kKind] >= row[kAmount] || row[kAmount] > Value::integer(15)) continue;
      if (row[kKind] <= Value::integer(year) || row[kId] < Value::integer(10'500)) continue;
      expected.push_back({row[kNote], Value::integer(year), row[kAmount], row[kNote]});
    }
  }
  filter(make_and({compare(kAmount, "<=", 15), make_call("<", {column(kKind), column(kAmount)})}));
  filter(make_call(">", {column(kKind), column(kYear)}));
  filter(compare(kId, ">=", 10'500));
  select({"note", "YEAR", "amount", "note"});
  for (const auto& [threads, batch_rows] : {std::pair{1, 3}, {3, 100}, {2, 2048}}) {
    StageHarness harness(settings_with(threads, batch_rows));
    CHECK(run(harness) == sorted(expected));
    CHECK(harness.counters.get(kRowsRead) + harness.counters.get(kRowsSkipped) == 12'000);
    CHECK(harness.counters.get(kRowsYielded) == expected.size());
  }
}

TEST_CASE_FIXTURE(Table, "a scan skips partitions and splits that cannot match") {
  add_year(1);  // It has no folder, so listing it would fail.
  add_year(2);
  write("2/data", table_rows(0, 5000));
  filter(compare(kYear, "=", 2));
  filter(make_and({compare(kId, ">=", 1990), compare(kId, "<", 2010)}));
  select({"id"});
  StageHarness harness(settings_with(2));
  CHECK(run(harness) == ids(1990, 20));
  CHECK(harness.counters.get(kPartitionsPruned) == 1);
  CHECK(harness.counters.get(kSplitsPruned) == 3);
}

TEST_CASE_FIXTURE(Table, "a scan reads no pages to count rows, nor those of a column with no survivors") {
  add_year(1);
  const std::uint64_t file_size =
      make_local_file_system()->status(write("1/data", table_rows(0, 9000), 9000))->size;
  select({});
  StageHarness counting;
  CHECK(run(counting).size() == 9000);
  CHECK(counting.counters.get(kBytesRead) < file_size / 100);

  filter(make_call("=", {make_call("%", {column(kKind), number(5)}), number(7)}));
  select({"note"});
  StageHarness filtering;
  CHECK(run(filtering).empty());
  CHECK(filtering.counters.get(kBytesRead) < file_size / 10);
}

TEST_CASE_FIXTURE(Table, "a scan's batches stay full when few rows survive") {
  add_year(1);
  write("1/data", table_rows(0, 9000), 9000);
  filter(compare(kKind, "<", 2));
  StageHarness harness(settings_with(1));
  const std::vector<Batch> batches = harness.run(*harness.make(scan));
  CHECK(rows_of(batches).size() / batches.size() >= 70);
}

TEST_CASE_FIXTURE(Table, "key filters remove rows, splits and partitions") {
  add_year(1);
  add_year(2);
  write("2/data", table_rows(0, 5000));
  filter_keys("ids", "id");
  filter_keys("years", "year");
  select({"id"});
  Rows keys = ids(1000, 30, 30);
  keys.push_back({Value()});
  keys.push_back({Value::integer(4500)});
  StageHarness harness(settings_with(3));
  harness.add_broadcast_edge("ids", kKeySchema, batches_of(kKeySchema, keys, 4));
  harness.add_partitioned_edge("years", kKeySchema, {batches_of(kKeySchema, ids(2, 5), 4)});
  std::erase(keys, Row{Value()});
  CHECK(run(harness) == keys);
  CHECK(harness.counters.get(kSplitsPruned) == 3);
}

TEST_CASE_FIXTURE(Table, "two key filters can share an edge, and test a dictionary's entries") {
  const Rows rows = table_rows(0, 3000);
  add_year(1);
  write("1/data", rows);
  filter_keys("keys", "kind");
  filter_keys("keys", "amount");
  select({"id"});
  StageHarness harness(settings_with(2));
  harness.add_broadcast_edge("keys", kKeySchema, batches_of(kKeySchema, ids(0, 3), 2));
  const auto is_key = [](const Value& value) { return !value.is_null() && value < Value::integer(3); };
  Rows expected;
  for (const Row& row : rows) {
    if (is_key(row[kKind]) && is_key(row[kAmount])) expected.push_back({row[kId]});
  }
  CHECK(run(harness) == expected);
}

TEST_CASE_FIXTURE(Table, "no keys end a scan before it touches a file") {
  add_year(1);
  filter_keys("keys", "id");
  StageHarness harness;
  harness.add_broadcast_edge("keys", kKeySchema, {batch_of(kKeySchema, {{Value()}})});
  CHECK(run(harness).empty());
}

TEST_CASE_FIXTURE(Table, "a key filter that removes little stops testing") {
  add_year(1);
  write("1/data", table_rows(0, 12'000), 12'000);
  filter_keys("keys", "kind");
  select({"kind"});
  StageHarness harness(settings_with(1));
  harness.add_broadcast_edge("keys", kKeySchema, {batch_of(kKeySchema, ids(0, 9))});
  CHECK(run(harness).back() == Row{Value::integer(9)});
}

TEST_CASE_FIXTURE(Table, "tasks share files out, by bucket if there are buckets") {
  add_year(1);
  for (int bucket = 0; bucket < 4; ++bucket)
    write("1/00000" + std::to_string(bucket) + "_0", table_rows(bucket, 1));
  write("1/000002_0_copy_1", table_rows(4, 1));
  folder.write("1/empty", "");
  folder.write("1/_SUCCESS", "hidden");
  select({"id"});
  StageHarness harness(settings_with(2));
  const auto run_two_tasks = [&] { return harness.run_tasks(*harness.make(scan), {{}, {}}); };
  auto shares = run_two_tasks();
  CHECK(std::min(rows_of(shares[0]).size(), rows_of(shares[1]).size()) == 2);
  shares[0].insert(shares[0].end(), shares[1].begin(), shares[1].end());
  CHECK(sorted(rows_of(shares[0])) == ids(0, 5));

  scan.set_buckets(4);
  shares = run_two_tasks();
  CHECK(sorted(rows_of(shares[0])) == ids(0, 3, 2));
  CHECK(sorted(rows_of(shares[1])) == ids(1, 2, 2));

  scan.set_buckets(3);
  CHECK_THROWS_WITH(run_two_tasks(),
                    doctest::Contains("000003_0 is not that of one of the table's 3 buckets"));
}

TEST_CASE_FIXTURE(Table, "a scan of many files keeps few of them open") {
  add_year(1);
  const std::string bytes = parquet_bytes(kFileSchema, table_rows(0, 2));
  for (int file = 0; file < 300; ++file) folder.write("1/" + std::to_string(file), bytes);
  StageHarness harness(settings_with(4));
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  const rlimit few{64, before.rlim_max};
  setrlimit(RLIMIT_NOFILE, &few);
  CHECK_NOTHROW(run(harness));
  setrlimit(RLIMIT_NOFILE, &before);
  CHECK(harness.counters.get(kRowsYielded) == 600);
}

TEST_CASE_FIXTURE(Table, "a scan names what is wrong with its step or its files") {
  add_year(1);
  StageHarness harness(settings_with(3));
  CHECK_NOTHROW(harness.make(scan));
  CHECK_THROWS_WITH(run(harness), doctest::Contains((folder.path() + "/1").c_str()));
  const std::string path = folder.write("1/data", "these are not the right bytes");
  CHECK_THROWS_WITH(run(harness), ("cannot read " + path + ": it is not in Parquet format").c_str());

  select({"amont"});
  CHECK_THROWS_WITH(harness.make(scan), "the scan has no column 'amont'");
  select({"note"});
  filter_keys("keys", "note");
  harness.add_broadcast_edge("keys", kKeySchema, {});
  CHECK_THROWS_WITH(harness.make(scan), "the keys from 'keys' are int, but the column 'note' is string");
  filter(column(kId));
  CHECK_THROWS_WITH(harness.make(scan), "a scan's filter must be boolean, not int");
  scan.mutable_location(0)->clear_partition_value();
  CHECK_THROWS_WITH(harness.make(scan),
                    doctest::Contains("needs one value for each of the 1 partition columns"));
}

}  // namespace
}  // namespace jaldi::testing
