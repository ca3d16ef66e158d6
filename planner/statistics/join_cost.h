#pragma once

#include "runtime/types/type.h"

// Rough nanoseconds of one core. Only their ratios matter.

namespace jaldi {

struct RelationSize {
  double rows = 0;
  double row_bytes = 0;

  [[nodiscard]] double bytes() const { return rows * row_bytes; }
};

double estimated_width(const Type& type);

double hash_join_cost(const RelationSize& probe, const RelationSize& build);
double nested_loop_cost(const RelationSize& first, const RelationSize& second);
double output_cost(const RelationSize& result);

}  // namespace jaldi
