#pragma once

#include "planner/plan/plan.h"
#include "planner/statistics/estimator.h"
#include "runtime/settings.h"

namespace jaldi {

/// Rewrites query.plan into one that the DAG compiler takes: without lateral joins or DISTINCT aggregates,
/// and with each scan's partitions chosen.
void optimize(BoundQuery& query, Estimator& estimator, const Settings& settings);

}  // namespace jaldi
