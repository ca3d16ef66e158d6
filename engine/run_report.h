#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/counters.h"

// Every `start` and `end` here is the time since the run began.

namespace jaldi {

enum class AttemptOutcome {
  kSucceeded,  ///< Its output counts. It may have stopped early, because no more was wanted.
  kFailed,
  kKilled,  ///< Discarded, while it ran or afterwards, because something else failed.
};

struct AttemptReport {
  std::size_t task = 0;
  /// From 0.
  std::size_t attempt = 0;
  std::chrono::nanoseconds start{};
  std::chrono::nanoseconds end{};
  std::uint64_t rows_in = 0;
  std::uint64_t rows_out = 0;
  std::chrono::nanoseconds busy_time{};
  AttemptOutcome outcome = AttemptOutcome::kSucceeded;
};

/// Its tasks, rows and counters leave discarded attempts out; its times do not.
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
  /// A vertex starts when it is first read, which may be long before its own input comes.
  std::chrono::nanoseconds start{};
  std::chrono::nanoseconds end{};
  /// In the order in which they ended.
  std::vector<AttemptReport> attempts;
  /// The runs of its shared phases, however few those are. Their `task` means nothing.
  std::vector<AttemptReport> shared_attempts;
};

struct EdgeReport {
  /// A broadcast row counts once.
  std::uint64_t rows = 0;
  /// The size of the values, as flat columns.
  std::uint64_t bytes = 0;
  /// As written, after compression.
  std::uint64_t spilled_bytes = 0;
  /// The size of the pages as they travelled: `bytes`, unless the edge is compressed.
  std::uint64_t physical_bytes = 0;
  bool is_compressed = false;
  /// By the DAG's wish or by hive.execution.engine.
  bool is_persisted = false;
  /// Of a shuffle by the engine's hash, if one key stands out in a sample: its text and its part of the rows.
  std::string hottest_key;
  double hottest_share = 0;
  /// The keys whose rows went to several tasks.
  std::size_t split_keys = 0;
};

/// A stretch of time that one thread spent on one vertex.
struct TimeSlice {
  /// From 0, in the order in which threads first worked for the run.
  std::size_t thread = 0;
  std::size_t vertex = 0;
  /// Nothing for shared phases and for the work of ending a vertex.
  std::optional<std::size_t> task;
  std::chrono::nanoseconds start{};
  std::chrono::nanoseconds end{};
};

/// The figures of one run. Vertices and edges are in the order of the DAG's own.
struct RunReport {
  std::vector<VertexReport> vertices;
  std::vector<EdgeReport> edges;
  std::chrono::nanoseconds wall_time{};
  /// The attempts of all vertices, under the four names below.
  CounterValues counters;
  /// Only after DagRun::record_time_slices(). Those of one thread are in order and do not overlap.
  std::vector<TimeSlice> slices;
};

inline constexpr std::string_view kLaunchedTasks = "TOTAL_LAUNCHED_TASKS";
inline constexpr std::string_view kSucceededTasks = "NUM_SUCCEEDED_TASKS";
/// A vertex has these two among its own counters too, unless they are 0. Failures outside tasks count.
inline constexpr std::string_view kFailedTasks = "NUM_FAILED_TASKS";
inline constexpr std::string_view kKilledTasks = "NUM_KILLED_TASKS";

enum class VertexStatus { kWaiting, kRunning, kDone };

/// A vertex at one moment of a run. A rerun sets its status, finished tasks and rows back.
struct VertexProgress {
  std::string name;
  VertexStatus status = VertexStatus::kWaiting;
  /// 0 until the count is chosen.
  std::size_t tasks = 0;
  std::size_t running_tasks = 0;
  /// Tasks that turned out not to be needed count too.
  std::size_t finished_tasks = 0;
  std::size_t failed_attempts = 0;
  std::uint64_t rows_in = 0;
  std::uint64_t rows_out = 0;
  std::chrono::nanoseconds busy_time{};
  /// With those of its running attempts.
  CounterValues counters;
};

}  // namespace jaldi
