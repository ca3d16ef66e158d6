#pragma once

#include "engine/run_report.h"
#include "planner/session/session.h"
#include "planner/session/session_state.h"

namespace jaldi {

/// Runs a bound DAG under the session's settings, and commits its files and tables in the session's
/// transaction. `column_names`, if given, replace those of the result, which a DAG keeps unique.
RunReport execute_dag(const proto::DagFile& dag, SessionState& session, StatementListener& listener,
                      std::span<const std::string> column_names = {});

/// The same, in a transaction of its own and with the DAG's settings over the session's. Threads, memory and
/// scratch space belong to the machine, so for those a value that the session was given wins.
RunReport execute_with_own_settings(const proto::DagFile& dag, SessionState& session,
                                    StatementListener& listener);

/// Puts into the DAG the settings that another process needs to run it as this session would.
void record_settings(const SessionState& session, proto::DagFile& dag);

/// Runs a statement. If its files contradict their table's buckets or order, which shows before any row does,
/// this warns and runs it again with a plan that relies on neither.
void with_layout_fallback(SessionState& session, const std::function<void()>& work);

}  // namespace jaldi
