#include "runtime/memory/warm_cache.h"

#include <doctest/doctest.h>

#include "runtime/memory/memory_budget.h"

namespace jaldi {
namespace {

constexpr std::size_t kMiB = 1 << 20;

struct WarmFixture {
  void offer(int number) { cache.offer(file.part(number), std::make_shared<int>(number), kMiB); }
  bool has(int number) { return cache.find<int>(file.part(number)) != nullptr; }

  MemoryBudget budget{64 * kMiB};
  WarmCache& cache = budget.cache();
  WarmKey file = WarmKey::of("a file");
};

TEST_CASE_FIXTURE(WarmFixture, "an entry is found by its key and type alone") {
  offer(7);
  CHECK(*cache.find<int>(file.part(7)) == 7);
  CHECK_FALSE(cache.find<int>(WarmKey::of("another file").part(7)));
  CHECK_FALSE(cache.find<double>(file.part(7)));
}

TEST_CASE_FIXTURE(WarmFixture, "the cache gives way to reservations, the least recently used first") {
  for (int number = 0; number < 40; ++number) offer(number);
  REQUIRE(has(0));
  CHECK(budget.used() == 0);
  Reservation query(budget);
  REQUIRE(query.try_resize(40 * kMiB));
  CHECK(cache.bytes() <= 8 * kMiB);
  CHECK(has(0));
  CHECK(has(39));
  CHECK_FALSE(has(1));
  REQUIRE(query.try_resize(64 * kMiB));
  CHECK(cache.bytes() == 0);
}

TEST_CASE_FIXTURE(WarmFixture, "a scan that does not fit still finds much of what does") {
  cache.set_capacity(20 * kMiB);
  int found = 0;
  for (int pass = 0; pass < 5; ++pass) {
    found = 0;
    for (int number = 0; number < 30; ++number) has(number) ? void(++found) : offer(number);
    CHECK(cache.bytes() <= 20 * kMiB);
  }
  CHECK(found >= 15);
}

}  // namespace
}  // namespace jaldi
