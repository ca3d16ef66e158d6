#pragma once

#include "planner/compiler/dag_edges.h"

namespace jaldi {

/// Whether both vertices begin with scans, in one task, that differ only in the columns that they yield.
bool scan_alike(const proto::DagFile::Vertex& first, const proto::DagFile::Vertex& second);

/// Adds a vertex with one scan for both, and makes them read its rows.
void scan_in_common(proto::DagFile::Vertex& first, proto::DagFile::Vertex& second, DagEdges& edges);

}  // namespace jaldi
