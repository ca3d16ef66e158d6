#include "operators/expression/expr_proto.h"
#include "operators/expression/logic.h"
#include "runtime/setting_names.h"
#include "tests/operators/join/join_case.h"

namespace jaldi::testing {
namespace {

using Join = proto::HashJoin;

struct Conditions {
  std::size_t threads = 1;
  std::size_t batch_rows = 2048;
  std::string memory = "1G";
  bool forces_spill = false;
  std::size_t tasks = 1;
  bool is_broadcast = true;

  [[nodiscard]] Settings settings() const {
    Settings settings;
    settings.set(settings::kThreads.name, std::to_string(threads));
    settings.set(settings::kBatchRows.name, std::to_string(batch_rows));
    settings.set(settings::kMemoryLimit.name, memory);
    settings.set(settings::kForceSpill.name, forces_spill ? "true" : "false");
    return settings;
  }
};

template <typename T>
T one_of(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[random() % choices.size()];
}

std::vector<Batch> encoded_batches(const Schema& schema, const Rows& rows, Random& random) {
  std::vector<Batch> batches = batches_of(schema, rows, one_of<std::size_t>(random, {5, 40, 300}));
  for (Batch& batch : batches) batch = reencode(batch, random);
  return batches;
}

/// Compares the join with its model, and returns how many bytes it spilled.
std::uint64_t check_join(const JoinCase& join, const Conditions& conditions, Random& random) {
  StageHarness harness(conditions.settings());
  const Schema schema = join.schema();
  if (conditions.is_broadcast) {
    harness.add_broadcast_edge("build", schema, encoded_batches(schema, join.build, random));
  } else {
    harness.add_partitioned_edge("build", schema, {encoded_batches(schema, join.build, random)});
  }
  StageHarness::TaskBatches input(join.preserves_build() ? 1 : conditions.tasks);
  for (Batch& batch : encoded_batches(schema, join.probe, random))
    input[random() % input.size()].push_back(batch);
  const auto stage = harness.make(join.step(), schema);
  const std::optional<Rows> expected = join.expected();
  if (!expected) {
    CHECK_THROWS_WITH(harness.run_tasks(*stage, input), "a scalar subquery yields more than one row");
    return harness.counters.get(kSpilledBytes);
  }
  std::vector<Batch> output;
  for (const auto& batches : harness.run_tasks(*stage, input))
    output.insert(output.end(), batches.begin(), batches.end());
  CHECK(std::ranges::all_of(output, [&](const Batch& batch) {
    return batch.rows <= conditions.batch_rows &&
           std::ranges::equal(batch.columns, stage->schema(), {}, &Column::type, &Field::type);
  }));
  REQUIRE(sorted(rows_of(output)) == *expected);
  output.clear();  // Its dictionaries keep the payload.
  CHECK(harness.resources.memory->used() == 0);
  return harness.counters.get(kSpilledBytes);
}

Type random_type(Random& random) {
  return parse_type(
      one_of(random, {"tinyint", "int", "bigint", "decimal(30,2)", "timestamp", "boolean", "double", "float",
                      "string", "string", "array<int>", "struct<a:string,b:bigint>"}));
}

/// How the values of a case's keys are drawn.
struct KeyShape {
  std::uint64_t distinct;
  /// If not 0, keys are BIGINTs this far apart, which steers the choice of table.
  std::int64_t stride;
  double null_chance;
  bool has_hot_key;
};

Rows random_rows(const JoinCase& join, const KeyShape& shape, std::size_t count, Random& random) {
  const auto draw_key = [&](const Type& type) {
    const std::uint64_t distinct = shape.has_hot_key && random() % 2 == 0 ? 1 : shape.distinct;
    Value value = random_value(type, random, distinct, shape.null_chance);
    if (shape.stride == 0 || value.is_null()) return value;
    return Value::integer((static_cast<std::int64_t>(random() % distinct) - 3) * shape.stride);
  };
  Rows rows(count);
  for (Row& row : rows) {
    for (const Type& type : join.key_types) row.push_back(draw_key(type));
    row.push_back(random_value(TypeKind::kInt, random, 20));
    row.push_back(random_value(join.payload, random));
  }
  return rows;
}

Rows with_unique_keys(Rows rows, std::size_t keys, Random& random) {
  rows = sorted(std::move(rows));
  const auto have_same_keys = [&](const Row& left, const Row& right) {
    return std::equal(left.begin(), left.begin() + keys, right.begin());
  };
  rows.erase(std::unique(rows.begin(), rows.end(), have_same_keys), rows.end());
  std::ranges::shuffle(rows, random);
  return rows;
}

JoinCase random_case(Join::Type type, Random& random) {
  JoinCase join{.type = type, .has_condition = random() % 2 == 0, .payload = random_type(random)};
  const std::size_t keys = one_of(random, {0, 1, 1, 1, 1, 2, 2, 3});
  const KeyShape shape{.distinct = keys > 1 ? 6U : one_of(random, {12U, 100U}),
                       .stride = one_of<std::int64_t>(random, {0, 0, 0, 1, 1, 700, 1LL << 24, 1LL << 54}),
                       .null_chance = one_of(random, {0.0, 0.0, 0.1, 0.1, 0.4}),
                       .has_hot_key = random() % 5 == 0};
  for (std::size_t key = 0; key < keys; ++key) {
    join.key_types.push_back(shape.stride == 0 ? random_type(random) : TypeKind::kBigInt);
    join.null_safe.push_back(random() % 4 == 0);
  }
  join.null_aware = (type == Join::PROBE_ANTI || type == Join::MARK) && keys > 0 && random() % 3 != 0;
  if (join.null_aware) join.null_safe.back() = false;
  const auto size = [&] { return random() % 12 == 0 ? random() % 2 : random() % (keys == 0 ? 25 : 80); };
  join.probe = random_rows(join, shape, size(), random);
  join.build = random_rows(join, shape, size(), random);
  if (random() % 5 < (type == Join::SINGLE ? 4 : 2)) join.build = with_unique_keys(join.build, keys, random);
  if (random() % 2 == 0) {
    join.select.emplace(random() % 4);
    for (std::uint32_t& column : *join.select) column = random() % join.offered_columns();
  }
  return join;
}

Conditions random_conditions(Random& random) {
  return {.threads = one_of<std::size_t>(random, {1, 1, 3}),
          .batch_rows = one_of<std::size_t>(random, {1, 3, 16, 2048}),
          .tasks = 1 + random() % 3,
          .is_broadcast = random() % 2 == 0};
}

template <typename Check>
void for_each_seed(std::uint64_t first, std::uint64_t count, Check check) {
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    check(static_cast<Join::Type>(seed % Join::Type_ARRAYSIZE), random);
  }
}

Batch bigints(std::size_t rows, std::int64_t first, std::int64_t step) {
  FlatParts parts{.values = Buffer::of<std::int64_t>(rows)};
  for (std::size_t row = 0; row < rows; ++row) parts.values.data<std::int64_t>()[row] = first + step * row;
  return {{Column::flat(TypeKind::kBigInt, rows, std::move(parts))}, rows};
}

const Schema kOneKey{{"key", TypeKind::kBigInt}};

Join join_on_one_key(Join::Type type) { return JoinCase{type, {TypeKind::kBigInt}, {false}}.step(); }

TEST_CASE("every join type agrees with nested loops") {
  for_each_seed(0, 600, [](Join::Type type, Random& random) {
    const JoinCase join = random_case(type, random);
    CHECK(check_join(join, random_conditions(random), random) == 0);
  });
}

TEST_CASE("every join type agrees with nested loops when made to spill") {
  for_each_seed(1000, 200, [](Join::Type type, Random& random) {
    const JoinCase join = random_case(type, random);
    Conditions conditions = random_conditions(random);
    conditions.forces_spill = true;
    const std::uint64_t spilled = check_join(join, conditions, random);
    CHECK((spilled > 0 || join.probe.empty()));
  });
}

TEST_CASE("a join whose partitions and hot keys exceed the budget goes block by block") {
  for_each_seed(2000, 100, [](Join::Type type, Random& random) {
    JoinCase join = random_case(type, random);
    for (Row& row : join.build) row.back() = Value::string(std::string(2000, 'x'));
    // Narrow probe rows make the sides swap.
    const Value probe_payload = random() % 2 == 0 ? Value() : Value::string(std::string(2000, 'y'));
    for (Row& row : join.probe) row.back() = probe_payload;
    join.payload = TypeKind::kString;
    join.null_safe.assign(join.key_types.size(), !join.null_aware);
    Conditions conditions = random_conditions(random);
    conditions.batch_rows = 4;
    conditions.memory = "16K";
    const std::uint64_t spilled = check_join(join, conditions, random);
    if (join.build.size() > 8 && !join.select && type <= Join::SINGLE) CHECK(spilled > 0);
  });
}

TEST_CASE("large tables of every kind are built in many pieces") {
  constexpr std::size_t kRows = 150'000;
  for (const std::int64_t step : {1LL, 40LL, 1LL << 20, 1LL << 45}) {
    for (const std::size_t copies : {1, 2}) {
      for (const char* memory : {"1G", "2M"}) {
        CAPTURE(step);
        CAPTURE(copies);
        StageHarness harness(Conditions{.threads = 3, .memory = memory}.settings());
        std::vector<Batch> build;
        for (std::size_t first = 0; first < kRows * copies; first += 1000) {
          build.push_back(bigints(1000, first % kRows * step, step));
        }
        harness.add_broadcast_edge("build", kOneKey, build);
        const auto stage = harness.make(join_on_one_key(Join::PROBE_OUTER), kOneKey);
        std::size_t matches = 0;
        for (const Batch& batch : harness.run(*stage, {bigints(kRows / 2, -3 * step, 3 * step)})) {
          const ColumnView<std::int64_t> probe(batch.columns[0]);
          const ColumnView<std::int64_t> found(batch.columns[1]);
          for (std::size_t row = 0; row < batch.rows; ++row)
            matches += found.is_valid(row) && found[row] == probe[row];
        }
        CHECK(matches == kRows / 3 * copies);
        const bool is_tight = memory == std::string_view("2M");
        CHECK((harness.counters.get(kSpilledBytes) > 0) == is_tight);
        if (is_tight) CHECK(harness.resources.memory->peak() <= harness.resources.memory->limit());
      }
    }
  }
}

TEST_CASE("semi joins on a key that fills both sides do not try every pair") {
  constexpr std::size_t kRows = 300'000;
  for (const Join::Type type : {Join::PROBE_SEMI, Join::BUILD_SEMI}) {
    StageHarness harness(Conditions{}.settings());
    const std::vector<Batch> side(kRows / 100, bigints(100, 7, 0));
    harness.add_broadcast_edge("build", kOneKey, side);
    Join step = join_on_one_key(type);
    *step.mutable_condition() = to_proto(make_call(
        calls::kLessEqual, {Expr::column(0, TypeKind::kBigInt), Expr::column(1, TypeKind::kBigInt)}));
    std::size_t rows = 0;
    for (const Batch& batch : harness.run(*harness.make(step, kOneKey), side)) rows += batch.rows;
    CHECK(rows == kRows);
  }
}

TEST_CASE("a join copies neither probe rows that all match once nor build columns") {
  StageHarness harness(Conditions{}.settings());
  harness.add_broadcast_edge("build", kOneKey, {bigints(100, 0, 1)});
  const Batch probe = bigints(50, 0, 2);
  const auto output = harness.run(*harness.make(join_on_one_key(Join::PROBE_OUTER), kOneKey), {probe, probe});
  REQUIRE(output.size() == 2);
  CHECK(output[0].columns[0].is_same(probe.columns[0]));
  CHECK(output[0].columns[1].base().is_same(output[1].columns[1].base()));
}

TEST_CASE("a join computes its keys") {
  StageHarness harness(Conditions{}.settings());
  harness.add_broadcast_edge("build", kOneKey, {bigints(3, 1, 1)});
  Join step = join_on_one_key(Join::INNER);
  const Expr key = Expr::column(0, TypeKind::kBigInt);
  *step.mutable_key(0)->mutable_probe() = to_proto(make_call(calls::kNegate, {key}));
  *step.mutable_key(0)->mutable_build() = to_proto(make_call(calls::kMultiply, {key, key}));
  CHECK(rows_of(harness.run(*harness.make(step, kOneKey), {bigints(3, -2, -1)})) ==
        Rows{{Value::integer(-4), Value::integer(2)}});
}

TEST_CASE("an empty build side stops the probe side if nothing can come of it") {
  for (const Join::Type type : {Join::INNER, Join::PROBE_SEMI, Join::BUILD_ANTI, Join::PROBE_ANTI}) {
    StageHarness harness(Conditions{}.settings());
    harness.add_broadcast_edge("build", kOneKey, {});
    const auto stage = harness.make(join_on_one_key(type), kOneKey);
    while (stage->next_shared_preparation()) {
    }
    struct Discarder : Emitter {
      void emit(Batch /*batch*/) override {}
    } out;
    const auto task = stage->make_task({});
    CHECK((task->make_operator(true)->push(bigints(1, 0, 0), out) == Demand::kEnough) ==
          (type != Join::PROBE_ANTI));
  }
}

TEST_CASE("a join that cannot mean anything is refused") {
  StageHarness harness;
  harness.add_broadcast_edge("build", kOneKey, {});
  Join step = join_on_one_key(Join::INNER);
  const auto check_refused = [&](const char* message) {
    CHECK_THROWS_WITH(harness.run_tasks(*harness.make(step, kOneKey), {{}, {}}), doctest::Contains(message));
  };
  SUBCASE("key types differ") {
    *step.mutable_key(0)->mutable_probe() = to_proto(Expr::boolean(true));
    check_refused("boolean on the probe side but bigint");
  }
  SUBCASE("the condition is a number") {
    *step.mutable_condition() = step.key(0).probe();
    check_refused("must be boolean");
  }
  SUBCASE("a selected column is missing") {
    step.mutable_select()->add_column(2);
    check_refused("selects column 2 but has only 2");
  }
  SUBCASE("an inner join is null-aware") {
    step.set_null_aware(true);
    check_refused("only a PROBE_ANTI or MARK join");
  }
  SUBCASE("several tasks would each yield the unmatched build rows") {
    step.set_type(Join::FULL_OUTER);
    check_refused("must have one task");
  }
}

}  // namespace
}  // namespace jaldi::testing
