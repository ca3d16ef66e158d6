#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "runtime/counters.h"

namespace jaldi {

struct VertexReport {
  /// The tasks that were started: none if nobody read the vertex.
  std::size_t tasks = 0;
  std::uint64_t rows_in = 0;
  /// A row that goes to several edges counts once.
  std::uint64_t rows_out = 0;
  /// The time that threads spent on the vertex, summed.
  std::chrono::nanoseconds busy_time{};
  /// From its start to its end, waits included.
  std::chrono::nanoseconds wall_time{};
  CounterValues counters;
};

struct EdgeReport {
  /// A broadcast row counts once.
  std::uint64_t rows = 0;
  /// The size of the values, as flat columns.
  std::uint64_t bytes = 0;
  /// As written, after compression.
  std::uint64_t spilled_bytes = 0;
};

/// The figures of one run. Vertices and edges are in the order of the DAG's own.
struct RunReport {
  std::vector<VertexReport> vertices;
  std::vector<EdgeReport> edges;
  std::chrono::nanoseconds wall_time{};
};

}  // namespace jaldi
