#pragma once

#include "planner/dag_file/dag_walk.h"

namespace jaldi {

/// Follows how rows are spread over tasks, and refuses a join or a FINAL aggregate whose tasks would not each
/// have all the rows that belong together. A scan of buckets is taken at its word: the DAG does not say which
/// columns they are by. The file must be bound and well wired. Throws FieldError.
void check_distribution(DagWalk& walk);

}  // namespace jaldi
