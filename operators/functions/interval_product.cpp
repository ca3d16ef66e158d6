// What INTERVAL (n) DAY and the like become when n is not constant.

#include "operators/functions/families.h"

namespace jaldi {
namespace {

std::optional<YearMonthInterval> year_month_product(std::int64_t count, YearMonthInterval unit) {
  YearMonthInterval product{};
  return __builtin_mul_overflow(count, unit.months, &product.months) ? std::nullopt : std::optional(product);
}

constexpr DayTimeInterval day_time_product(std::int64_t count, DayTimeInterval unit) {
  return {count * unit.nanos};
}

}  // namespace

void register_interval_product(FunctionRegistry& registry) {
  registry.add<year_month_product>("interval_product");
  registry.add<day_time_product>("interval_product");
}

}  // namespace jaldi
