#pragma once

#include "operators/operators.pb.h"
#include "planner/plan/plan.h"

namespace jaldi {

/// The buckets whose rows can pass the scan's sample and `condition`, which is over positions in the table.
/// Nothing if all can.
std::optional<proto::Scan::BucketFilter> bucket_filter_of(const plan::Scan& scan, const Bucketing& bucketing,
                                                          const Expr& condition);

}  // namespace jaldi
