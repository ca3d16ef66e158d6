#include <numeric>
#include <ranges>

#include "operators/expression/expr_proto.h"
#include "operators/expression/logic.h"
#include "runtime/setting_names.h"
#include "tests/operators/stage_harness.h"

namespace jaldi::testing {
namespace {

Settings make_settings(std::size_t threads, std::size_t batch_rows, const char* memory, bool forces_spill) {
  Settings settings;
  settings.set(settings::kThreads.name, std::to_string(threads));
  settings.set(settings::kBatchRows.name, std::to_string(batch_rows));
  settings.set(settings::kMemoryLimit.name, memory);
  settings.set(settings::kForceSpill.name, forces_spill ? "true" : "false");
  return settings;
}

void add_key(proto::Sort& step, const Expr& value, bool descending = false, bool nulls_first = false) {
  proto::Sort::Key& key = *step.add_key();
  *key.mutable_value() = to_proto(value);
  key.set_descending(descending);
  key.set_nulls_first(nulls_first);
}

/// The columns are the keys, and then the row's place in the input.
struct SortCase {
  Schema schema;
  proto::Sort step;
  Rows rows;

  [[nodiscard]] bool is_before(const Row& left, const Row& right) const {
    for (int index = 0; index < step.key_size(); ++index) {
      const Value& first = left[index];
      const Value& second = right[index];
      if (first == second) continue;
      if (first.is_null() || second.is_null()) return first.is_null() == step.key(index).nulls_first();
      return (first < second) != step.key(index).descending();
    }
    return false;
  }

  [[nodiscard]] Rows expected() const {
    Rows result = rows;
    std::ranges::stable_sort(result,
                             [&](const Row& left, const Row& right) { return is_before(left, right); });
    if (step.has_limit() && step.limit() < result.size()) result.resize(step.limit());
    return result;
  }
};

SortCase random_case(Random& random) {
  constexpr std::array kTypes{"boolean", "tinyint",   "smallint", "int",    "bigint",     "decimal(38,2)",
                              "float",   "timestamp", "double",   "string", "array<int>", "struct<a:string>"};
  SortCase sort;
  for (std::size_t key = 0, keys = random() % 5; key < keys; ++key) {
    sort.schema.push_back({"key", parse_type(kTypes[random() % kTypes.size()])});
    add_key(sort.step, Expr::column(key, sort.schema.back().type), random() % 2, random() % 2);
  }
  const std::uint64_t distinct = std::array{3, 20, 1000}[random() % 3];
  const double null_chance = random() % 2 == 0 ? 0 : 0.15;
  sort.rows.resize(random() % 10 == 0 ? random() % 2 : random() % 400);
  for (std::size_t index = 0; index < sort.rows.size(); ++index) {
    for (const Field& key : sort.schema)
      sort.rows[index].push_back(random_value(key.type, random, distinct, null_chance));
    sort.rows[index].push_back(Value::integer(index));
  }
  sort.schema.push_back({"place", TypeKind::kInt});
  if (random() % 2 == 0)
    sort.step.set_limit(std::array<std::uint64_t, 6>{0, 1, 7, 70, 200, UINT64_MAX}[random() % 6]);
  return sort;
}

Rows run_sort(const SortCase& sort, StageHarness& harness, Random& random) {
  std::vector<Batch> input = batches_of(sort.schema, sort.rows, 3 + random() % 50);
  for (Batch& batch : input) batch = reencode(batch, random);
  const std::vector<Batch> output = harness.run(*harness.make(sort.step, sort.schema), input);
  CHECK(std::ranges::all_of(
      output, [&](const Batch& batch) { return batch.rows <= harness.resources.batch_rows(); }));
  CHECK(harness.resources.memory->used() == 0);
  return rows_of(output);
}

TEST_CASE("one driver sorts as a stable sort does, in memory and on disk") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const SortCase sort = random_case(random);
    const bool forces_spill = seed % 4 == 0;
    const bool is_tight = seed % 4 == 1;
    StageHarness harness(
        make_settings(1, std::array{1, 5, 2048}[seed % 3], is_tight ? "16K" : "1G", forces_spill));
    const Rows expected = sort.expected();
    REQUIRE(run_sort(sort, harness, random) == expected);
    if (!is_tight) CHECK((harness.counters.get(kSpilledBytes) > 0) == (forces_spill && !expected.empty()));
  }
}

TEST_CASE("several drivers sort alike, but for the order of ties") {
  for (std::uint64_t seed = 1000; seed < 1060; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    SortCase sort = random_case(random);
    add_key(sort.step, Expr::column(sort.schema.size() - 1, TypeKind::kInt), true);
    StageHarness harness(make_settings(3, std::array{1, 5, 2048}[seed % 3], seed % 2 ? "16K" : "1G", false));
    REQUIRE(run_sort(sort, harness, random) == sort.expected());
  }
}

TEST_CASE("rows that are only their key sort alike") {
  for (std::uint64_t seed = 2000; seed < 2150; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    SortCase sort = random_case(random);
    if (sort.step.key().empty()) continue;
    sort.step.mutable_key()->DeleteSubrange(1, sort.step.key_size() - 1);
    sort.schema.resize(1);
    for (Row& row : sort.rows) row.resize(1);
    StageHarness harness(make_settings(2, seed % 2 ? 1 : 2048, "1G", false));
    REQUIRE(run_sort(sort, harness, random) == sort.expected());
  }
}

TEST_CASE("values that a prefix cannot tell apart are ordered in full") {
  const Int128 huge = Int128{1} << 100;
  const double infinity = std::numeric_limits<double>::infinity();
  const std::vector<std::pair<const char*, Row>> ascending{
      {"string",
       {Value::string(""), Value::string({'\0'}), Value::string("abcdefghijk"), Value::string("abcdefghijkl"),
        Value::string("abcdefghijkla"), Value::string("abcdefghijklb"), Value::string("abcdefghijkm"),
        Value::string("\xc3\xa9")}},
      {"decimal(38,0)",
       {Value::integer(-huge - 1), Value::integer(-huge), Value::integer(INT64_MIN),
        Value::integer(INT64_MAX), Value::integer(huge), Value::integer(huge + 1)}},
      {"double",
       {Value::floating(-infinity), Value::floating(-5e-324), Value::floating(0), Value::floating(infinity),
        Value::floating(-std::numeric_limits<double>::quiet_NaN())}}};
  for (const auto& [type, values] : ascending) {
    SortCase sort{{{"key", parse_type(type)}}};
    add_key(sort.step, Expr::column(0, sort.schema[0].type));
    for (const Value& value : values) sort.rows.insert(sort.rows.begin(), {value});
    Random random(1);
    StageHarness harness;
    CHECK(run_sort(sort, harness, random) == Rows(sort.rows.rbegin(), sort.rows.rend()));
  }
}

TEST_CASE("strings that agree for long stretches are ordered") {
  Random random(1);
  SortCase sort{{{"path", TypeKind::kString}, {"place", TypeKind::kInt}}};
  add_key(sort.step, Expr::column(0, TypeKind::kString), true);
  for (int place = 0; place < 1000; ++place) {
    std::string path;
    while (random() % 12 != 0) path += random() % 10 == 0 ? "/other/folder/" : "/a/rather/long/folder";
    sort.rows.push_back({Value::string(path), Value::integer(place)});
  }
  StageHarness harness(make_settings(1, 5, "1G", false));
  CHECK(run_sort(sort, harness, random) == sort.expected());
}

TEST_CASE("a sort many times larger than the budget stays within it") {
  constexpr std::int32_t kRows = 600'000;
  constexpr std::size_t kBatchRows = 200;
  std::vector<std::int32_t> numbers(kRows);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::shuffle(numbers, Random(1));
  std::vector<Batch> input;
  for (std::size_t first = 0; first < kRows; first += kBatchRows) {
    const Buffer values = Buffer::copy_of(&numbers[first], kBatchRows * sizeof(std::int32_t));
    input.push_back({{Column::flat(TypeKind::kInt, kBatchRows, {values})}, kBatchRows});
  }
  proto::Sort step;
  add_key(step, make_call(calls::kNegate, {Expr::column(0, TypeKind::kInt)}), true);
  StageHarness harness(make_settings(3, kBatchRows, "512K", false));
  numbers.clear();
  for (const Batch& batch : harness.run(*harness.make(step, {{"number", TypeKind::kInt}}), input)) {
    REQUIRE(batch.columns.size() == 1);
    const auto* values = batch.columns[0].values<std::int32_t>();
    numbers.insert(numbers.end(), values, values + batch.rows);
  }
  CHECK(std::ranges::equal(numbers, std::views::iota(0, kRows)));
  CHECK(harness.counters.get(kSpilledBytes) > 0);
  CHECK(harness.resources.memory->peak() <= harness.resources.memory->limit());
}

}  // namespace
}  // namespace jaldi::testing
