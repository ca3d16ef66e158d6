#include <algorithm>

#include "tests/operators/aggregate/aggregate_query.h"

namespace jaldi::testing {
namespace {

const std::vector<std::string> kAddendTypes{"tinyint", "int",          "bigint",        "float",
                                            "double",  "decimal(7,2)", "decimal(18,2)", "decimal(28,3)"};
const std::vector<std::string> kOrderedTypes{"boolean",
                                             "smallint",
                                             "int",
                                             "bigint",
                                             "date",
                                             "double",
                                             "string",
                                             "string",
                                             "char(3)",
                                             "timestamp",
                                             "decimal(30,2)",
                                             "array<string>",
                                             "struct<a:int,b:double>"};

template <typename T>
T pick(const std::vector<T>& choices, Random& random) {
  return choices[random() % choices.size()];
}

AggregateQuery random_query(Random& random) {
  AggregateQuery query{.keys = random() % 4};
  std::vector<std::string> types;
  while (types.size() < query.keys) {
    types.push_back(random() % 20 == 0 ? "map<int,string>" : pick(kOrderedTypes, random));
  }
  const std::uint32_t addend = types.size();
  const std::uint32_t ordered = addend + 1;
  types.push_back(pick(kAddendTypes, random));
  types.push_back(pick(kOrderedTypes, random));
  query.schema = schema_of_types(types);
  const std::vector<AggregateQuery::Measure> measures{{"count", {}},
                                                      {"count", {addend}},
                                                      {"count", {addend, ordered}},
                                                      {"sum", {addend}},
                                                      {"avg", {addend}},
                                                      {"min", {addend}},
                                                      {"min", {ordered}},
                                                      {"max", {ordered}},
                                                      {"collect_list", {ordered}},
                                                      {"collect_set", {ordered}}};
  for (std::size_t count = random() % 7 + (query.keys == 0); count > 0; --count) {
    query.measures.push_back(pick(measures, random));
  }
  return query;
}

/// Stretches that differ in their number of keys, NULLs, order and encoding. The batches of one stretch
/// share their dictionaries.
std::vector<Batch> random_input(const Schema& schema, Random& random) {
  std::vector<Batch> batches;
  for (int stretches = 1 + random() % 4; stretches > 0; --stretches) {
    const auto distinct = pick<std::uint64_t>({1, 2, 3, 9, 14, 300, 100'000}, random);
    const auto null_chance = pick<double>({0, 0, 0, 0.2, 1}, random);
    Rows rows(1 + random() % 300);
    for (Row& row : rows) {
      for (const Field& field : schema)
        row.push_back(random_value(field.type, random, distinct, null_chance));
    }
    if (random() % 3 == 0) std::ranges::sort(rows);
    Batch stretch = reencode(batch_of(schema, rows), random);
    if (random() % 4 == 0) {
      // As from a join, whose columns share their indices.
      std::vector<RowId> indices(2 * rows.size());
      for (RowId& index : indices) index = random() % rows.size();
      const Buffer buffer = Buffer::copy_of<RowId>(indices);
      for (Column& column : stretch.columns)
        column = Column::dictionary(column.flatten(), buffer, indices.size());
      batches.push_back({stretch.columns, indices.size()});
      continue;
    }
    const auto batch_rows = pick<std::size_t>({5, 70, 1000}, random);
    for (std::size_t first = 0; first < stretch.rows; first += batch_rows) {
      batches.push_back(slice(stretch, first, std::min(batch_rows, stretch.rows - first)));
    }
  }
  return batches;
}

TEST_CASE("aggregates of random rows match a model") {
  for (int seed = 0; seed < 250; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const AggregateQuery query = random_query(random);
    const std::vector<Batch> input = random_input(query.schema, random);
    const Rows expected = query.expected(rows_of(input));
    const bool spills = seed % 4 == 0;
    StageHarness harness(aggregate_settings(
        1 + random() % 3, {{"jaldi.batch.rows", pick<std::string>({"3", "50", "2048"}, random)},
                           {"jaldi.memory.limit", "1G"},
                           {"jaldi.spill.force", spills ? "true" : "false"}}));

    CHECK(query.normalized(rows_of(query.complete(harness, input))) == expected);
    CHECK((harness.counters.get(kSpilledBytes) > 0) == spills);
    std::vector<Batch> states = query.partial(harness, input);
    for (Batch& batch : states) batch = reencode(batch, random);
    CHECK(query.normalized(rows_of(query.final(harness, states))) == expected);
    CHECK(harness.resources.memory->used() == 0);
  }
}

}  // namespace
}  // namespace jaldi::testing
