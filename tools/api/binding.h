#pragma once

#include "planner/session/session.h"
#include "tools/api/user_code.h"

namespace jaldi {

struct BoundDag {
  proto::DagFile file;
  Schema result;
};

enum class BindFor { kLooking, kRunning };

/// Binds and checks the DAG as a DAG file is, and turns `code` to it. Errors name the vertex or the edge.
BoundDag bind_dag(const api::Dag::Data& dag, BindFor purpose, Session& session, UserCode& code);

}  // namespace jaldi
