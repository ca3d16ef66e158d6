#pragma once

#include "operators/scan/split_queue.h"

namespace jaldi {

/// Makes a source of the rows of just these splits, in order.
using MakeSplitSource = std::function<std::unique_ptr<Operator>(std::deque<Split>)>;

/// A source of all the rows of `splits`, which merges their files by the plan's `sorted_by`. It holds a batch
/// of each file. If a file is not sorted then its rows come out of order, for the merge join to notice.
std::unique_ptr<Operator> merge_sorted_files(const ScanPlan& plan, SplitQueue& splits,
                                             MakeSplitSource make_source);

}  // namespace jaldi
