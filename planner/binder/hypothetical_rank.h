#pragma once

#include <functional>

#include "operators/aggregate/aggregate_call.h"
#include "planner/sql/within_group.h"

namespace jaldi::binding {

inline bool is_hypothetical_rank(std::string_view name) { return name.ends_with(ast::kWithinGroup); }

using AddMeasure = std::function<Expr(AggregateCall call, bool distinct)>;

/// The rank that one more row would have in a group, from counts of the rows that would come before it.
/// The operands are repeated, so they must be deterministic.
Expr hypothetical_rank(std::string_view name, std::span<const Expr> operands, bool nulls_are_largest,
                       const AddMeasure& add_measure);

}  // namespace jaldi::binding
