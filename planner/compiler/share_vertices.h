#pragma once

#include "planner/dag_file/dag_file.pb.h"

namespace jaldi {

/// Lets one vertex serve the consumers of all that compute the same aggregate from the same inputs, as the
/// uses of one view or CTE do. Other repeated vertices stay apart: holding a table's rows for a consumer that
/// comes later costs more than reading them again.
void share_vertices(proto::DagFile& dag);

}  // namespace jaldi
