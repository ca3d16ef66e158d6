#pragma once

#include "planner/dag_file/dag_walk.h"

namespace jaldi {

/// Gives a task count to the consumers of range edges that have none.
void choose_range_tasks(proto::DagFile& file, std::size_t threads);

/// Has one driver read and write wherever the order of rows matters: after a sorted edge, and on the way to a
/// merge join or an ordered write. `walk` is over `file`.
void keep_orders(proto::DagFile& file, const DagWalk& walk);

/// Binds and checks the edge at `index`, once `walk` has run.
void bind_edge(proto::DagFile::Edge& edge, int index, const DagWalk& walk);

/// Sets the keys, partitioner and order of the engine's edge for the bound one at `index`.
void lower_edge(int index, const DagWalk& walk, proto::Edge& lowered);

/// Whether its range boundaries are to come from a sample.
bool is_sampled(const proto::DagFile::Edge& edge);

/// `bound`, with a vertex in each sampled edge that tells each row its range.
proto::DagFile with_samplers(const proto::DagFile& bound, const FunctionRegistry& functions,
                             const Resources& resources);

}  // namespace jaldi
