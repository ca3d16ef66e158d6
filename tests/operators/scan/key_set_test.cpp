#include "operators/scan/key_set.h"

#include <set>

#include "runtime/columns/column_builder.h"
#include "tests/support/rows.h"

namespace jaldi::testing {
namespace {

using Values = std::vector<Value>;

void build(KeySet& set, const Column& keys) {
  set.add(slice(keys, 0, keys.size() / 2));
  set.add(slice(keys, keys.size() / 2, keys.size() - keys.size() / 2));
  set.lay_out();
  while (set.fill_some()) continue;
}

Column bigints(std::initializer_list<std::int64_t> numbers) {
  Values values;
  for (const std::int64_t number : numbers) values.push_back(Value::integer(number));
  return column_of(TypeKind::kBigInt, values);
}

TEST_CASE("a key set passes all its keys, no NULL and few strangers, for any type and encoding") {
  Random random(1);
  for (const char* name : {"tinyint", "smallint", "int", "bigint", "date", "double", "string",
                           "decimal(30,2)", "timestamp", "array<int>"}) {
    CAPTURE(name);
    const Type type = parse_type(name);
    Values keys(60);
    Values probes(2000);
    for (Value& value : keys) value = random_value(type, random, 400);
    for (Value& value : probes) value = random_value(type, random, 400);
    MemoryBudget memory(1 << 30);
    KeySet set(type, memory);
    build(set, reencode(column_of(type, keys), random));

    std::vector<RowId> selected(probes.size());
    selected.resize(set.select(reencode(column_of(type, probes), random), selected.data()));
    const std::set<Value> known(keys.begin(), keys.end());
    std::size_t strangers = 0;
    for (RowId row = 0; row < probes.size(); ++row) {
      const bool passed = std::ranges::binary_search(selected, row);
      if (probes[row].is_null() || known.contains(probes[row])) {
        CHECK(passed == !probes[row].is_null());
      } else {
        strangers += passed;
      }
    }
    CHECK(strangers <= (set.is_exact() ? 0 : probes.size() / 20));
  }
}

TEST_CASE("a key set is exact for close integers, even at the ends of their range") {
  MemoryBudget memory(1 << 30);
  KeySet close(TypeKind::kBigInt, memory);
  build(close, bigints({INT64_MAX, INT64_MAX - 200}));
  std::vector<RowId> selected(4);
  selected.resize(close.select(bigints({INT64_MIN, INT64_MAX, 0, INT64_MAX - 201}), selected.data()));
  CHECK(close.is_exact());
  CHECK(selected == std::vector<RowId>{1});

  KeySet far(TypeKind::kBigInt, memory);
  build(far, bigints({INT64_MIN, INT64_MAX}));
  CHECK(!far.is_exact());
}

TEST_CASE("an exact key set overlaps only ranges that hold a key") {
  MemoryBudget memory(1 << 30);
  KeySet set(TypeKind::kBigInt, memory);
  build(set, bigints({-5, 59, 300}));
  for (int min = -8; min < 305; ++min) {
    for (const int length : {0, 1, 62, 239}) {
      const auto holds = [&](int key) { return min <= key && key <= min + length; };
      CHECK(set.may_overlap(Value::integer(min), Value::integer(min + length)) ==
            (holds(-5) || holds(59) || holds(300)));
    }
  }
  CHECK(set.may_overlap(Value(), Value()));
}

TEST_CASE("a key set makes do with the budget, or gives up and returns its memory") {
  MemoryBudget memory(100);
  KeySet small(TypeKind::kBigInt, memory);
  build(small, bigints({0, 1'000'000}));
  CHECK(!small.has_given_up());
  CHECK(!small.is_exact());

  const std::size_t used = memory.used();
  KeySet large(TypeKind::kBigInt, memory);
  build(large, Column::constant(TypeKind::kBigInt, Value::integer(1), 20));
  CHECK(large.has_given_up());
  CHECK(memory.used() == used);
}

}  // namespace
}  // namespace jaldi::testing
