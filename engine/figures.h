#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/dag_graph.h"
#include "engine/run_report.h"

// What drawings and EXPLAIN say of a DAG and its run, in the words that they share.

namespace jaldi {

/// The description of an edge whose rows only let a scan skip some of its own.
inline constexpr std::string_view kKeyFilterOnly = "KEY_FILTER only";

/// Texts are empty where there is nothing to say.
struct VertexFigures {
  /// Such as "4 tasks". After a run, the tasks that did run.
  std::string tasks;
  std::string rows;
  std::string time;
  /// Spill, skew and retries.
  std::vector<std::string> troubles;
  std::string counters;
  /// Its part of all vertices' busy time, from 0 to 1.
  double busy_share = 0;
  bool is_critical = false;
};

struct EdgeFigures {
  /// Its keys, order and group, and whether it is persisted.
  std::string routing;
  std::string traffic;
  bool is_persisted = false;
  bool is_critical = false;
};

struct DagFigures {
  /// In the DAG's order.
  std::vector<VertexFigures> vertices;
  std::vector<EdgeFigures> edges;
  /// Producers first.
  std::vector<std::size_t> critical_path;
  std::string total;
};

/// Without a `report`, only what is known before a run.
DagFigures describe_figures(const proto::Dag& dag, const DagGraph& graph, const RunReport* report);

std::string format_duration(std::chrono::nanoseconds duration);

}  // namespace jaldi
