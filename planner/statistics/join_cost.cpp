#include "planner/statistics/join_cost.h"

#include <algorithm>
#include <cmath>

#include "runtime/types/native.h"

namespace jaldi {
namespace {

// 1 while a table of that many rows stays in the cache, and slowly more as it outgrows it.
double cache_penalty(double rows) { return 1 + std::max(0.0, std::log2(rows / 100'000)) / 3; }

}  // namespace

double estimated_width(const Type& type) {
  if (type.is_nested()) return 64;
  return type.storage() == Storage::kString
             ? 32
             : static_cast<double>(std::min<std::size_t>(8, width_of(type.storage())));
}

double hash_join_cost(const RelationSize& probe, const RelationSize& build) {
  return (build.rows * 6 + probe.rows) * cache_penalty(build.rows) + build.bytes() / 2;
}

double nested_loop_cost(const RelationSize& first, const RelationSize& second) {
  return first.rows * second.rows * 2;
}

double output_cost(const RelationSize& result) { return result.rows * 2 + result.bytes() / 16; }

}  // namespace jaldi
