// Inputs that are large enough to make an aggregate change its mind.

#include <functional>
#include <unordered_map>

#include "runtime/columns/hash.h"
#include "tests/operators/aggregate/aggregate_query.h"

namespace jaldi::testing {
namespace {

/// Sums the row numbers by a BIGINT key.
class KeyedSums {
 public:
  KeyedSums(std::size_t rows, const std::function<std::int64_t(std::int64_t row)>& key_of) {
    constexpr std::size_t kBatchRows = 2048;
    for (std::size_t first = 0; first < rows; first += kBatchRows) {
      std::vector<std::int64_t> keys;
      std::vector<std::int64_t> values;
      for (std::size_t row = first; row < std::min(rows, first + kBatchRows); ++row) {
        keys.push_back(key_of(row));
        values.push_back(row);
        expected_[keys.back()] += row;
      }
      input_.push_back({{column(keys), column(values)}, keys.size()});
    }
  }

  [[nodiscard]] std::size_t groups() const { return expected_.size(); }
  void check_complete(StageHarness& harness) const { check(query_.complete(harness, input_)); }

  /// Returns the number of states that PARTIAL yielded.
  std::size_t check_two_steps(StageHarness& harness) const {
    const std::vector<Batch> states = query_.partial(harness, input_);
    check(query_.final(harness, states));
    std::size_t count = 0;
    for (const Batch& batch : states) count += batch.rows;
    return count;
  }

 private:
  static Column column(const std::vector<std::int64_t>& values) {
    return Column::flat(TypeKind::kBigInt, values.size(), {.values = Buffer::copy_of<std::int64_t>(values)});
  }

  void check(const std::vector<Batch>& output) const {
    std::unordered_map<std::int64_t, std::int64_t> actual(groups());
    std::size_t rows = 0;
    for (const Batch& batch : output) {
      const ColumnView<std::int64_t> keys(batch.columns[0]);
      const ColumnView<std::int64_t> sums(batch.columns[1]);
      for (std::size_t row = 0; row < batch.rows; ++row) actual[keys[row]] = sums[row];
      rows += batch.rows;
    }
    CHECK(rows == groups());
    CHECK((actual == expected_));
  }

  AggregateQuery query_{schema_of_types({"bigint", "bigint"}), 1, {{"sum", {1}}}};
  std::vector<Batch> input_;
  std::unordered_map<std::int64_t, std::int64_t> expected_;
};

std::int64_t scattered(std::int64_t key) { return static_cast<std::int64_t>(hash_word(key)); }

TEST_CASE("an aggregate follows integer keys as their range grows, breaks and fills") {
  Random random(1);
  const std::vector<std::function<std::int64_t(std::int64_t)>> patterns{
      [&](std::int64_t row) { return static_cast<std::int64_t>(random() % (row + 1)) - row / 2; },
      [&](std::int64_t row) { return row == 20'000 ? 600'000 : random() % 50'000; },
      [&](std::int64_t row) { return row == 20'000 ? INT64_MIN : random() % 1000; },
      [&](std::int64_t) { return INT64_MAX - random() % 100; },
      [&](std::int64_t) { return INT64_MIN + random() % 100; },
  };
  for (const auto& pattern : patterns) {
    StageHarness harness(aggregate_settings(1));
    KeyedSums(80'000, pattern).check_complete(harness);
  }
}

TEST_CASE("an aggregate tells apart keys whose hashes agree in all the bits that it keeps") {
  std::unordered_map<std::uint32_t, std::int64_t> key_by_hash;
  std::vector<std::int64_t> twins;
  for (std::int64_t key = 0; twins.size() < 4; key += 1'000'003) {
    const auto [entry, is_new] = key_by_hash.emplace(hash_key(key), key);
    if (!is_new) twins.insert(twins.end(), {entry->second, key});
  }
  StageHarness harness(aggregate_settings(1));
  KeyedSums(5000, [&](std::int64_t row) { return twins[row % twins.size()]; }).check_complete(harness);
}

TEST_CASE("a partial aggregate keeps its table while keys repeat") {
  Random random(2);
  StageHarness harness(aggregate_settings(1));
  const KeyedSums sums(200'000, [&](std::int64_t) { return scattered(random() % 60'000); });
  CHECK(sums.check_two_steps(harness) == sums.groups());
}

TEST_CASE("a partial aggregate reduces runs without holding on to them") {
  StageHarness harness(aggregate_settings(1));
  const KeyedSums sums(400'000, [](std::int64_t row) { return row / 4; });
  CHECK(sums.check_two_steps(harness) == sums.groups());

  StageHarness partial_only(aggregate_settings(1));
  const AggregateQuery distinct{schema_of_types({"bigint"}), 1};
  std::vector<Batch> input;
  for (std::int64_t first = 0; first < 400'000; first += 2000) {
    Buffer keys = Buffer::of<std::int64_t>(2000);
    for (int row = 0; row < 2000; ++row) keys.data<std::int64_t>()[row] = scattered(first + row);
    input.push_back({{Column::flat(TypeKind::kBigInt, 2000, {.values = keys})}, 2000});
  }
  distinct.partial(partial_only, input);
  CHECK(partial_only.resources.memory->peak() < 400'000 * sizeof(std::int64_t));
}

TEST_CASE("a partial aggregate tries its table again after keys did not repeat") {
  StageHarness harness(aggregate_settings(1));
  const KeyedSums sums(1'000'000, [](std::int64_t row) { return scattered(row < 50'000 ? row : row % 100); });
  const std::size_t states = sums.check_two_steps(harness);
  CHECK(states > 2 * sums.groups());
  CHECK(states < 600'000);
}

TEST_CASE("several drivers merge large tables by partition, in memory") {
  Random random(3);
  StageHarness harness(aggregate_settings(3));
  KeyedSums(200'000, [&](std::int64_t) { return scattered(random() % 100'000); }).check_complete(harness);
  CHECK(harness.counters.get(kSpilledBytes) == 0);
  CHECK(harness.resources.memory->used() == 0);
}

TEST_CASE("an aggregate spills when memory runs out, and splits partitions that are still too large") {
  // Half the keys share the first level's partition.
  std::int64_t next = 0;
  std::vector<std::int64_t> keys;
  while (keys.size() < 120'000) {
    const std::int64_t key = scattered(next++);
    if (keys.size() % 2 == 0 || (hash_key(key) >> 32) % 32 == 0) keys.push_back(key);
  }
  const KeyedSums sums(2 * keys.size(), [&](std::int64_t row) { return keys[row % keys.size()]; });
  for (const int threads : {1, 3}) {
    StageHarness harness(aggregate_settings(threads, {{"jaldi.memory.limit", "1M"}}));
    sums.check_complete(harness);
    CHECK(harness.counters.get(kSpilledBytes) > 0);
    sums.check_two_steps(harness);
    CHECK(harness.resources.memory->used() == 0);
  }
}

}  // namespace
}  // namespace jaldi::testing
