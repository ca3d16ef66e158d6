#include "engine/figures.h"

#include <algorithm>
#include <cstdio>

#include "engine/critical_path.h"
#include "engine/dag.pb.h"
#include "engine/display_text.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using Time = std::chrono::nanoseconds;

std::string format_number(double number, int decimals) {
  char text[32];
  std::snprintf(text, sizeof text, "%.*f", decimals, number);
  return text;
}

std::uint64_t counter(const CounterValues& counters, std::string_view name) {
  const auto found = counters.find(name);
  return found == counters.end() ? 0 : found->second;
}

std::string describe_counters(const CounterValues& counters) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : counters) {
    if (name == kSpilledBytes || name == kFailedTasks || name == kKilledTasks)
      continue;  // They are troubles.
    const bool is_size = name.starts_with("BYTES") || name.ends_with("BYTES");
    parts.push_back(visible(name) + " " + (is_size ? format_bytes(value) : format_count(value)));
  }
  return join(parts, ", ");
}

std::string describe_rows(const DagGraph::Vertex& vertex, const VertexReport& report) {
  if (vertex.inputs.empty()) return vertex.outputs.empty() ? "" : count_of(report.rows_out, "row") + " out";
  const std::string in = count_of(report.rows_in, "row") + " in";
  return vertex.outputs.empty() ? in : in + ", " + format_count(report.rows_out) + " out";
}

/// The largest task against the mean; nothing if there is only one, or none has any of the amount.
template <typename Amount>
std::optional<std::string> describe_skew(const VertexReport& report, const Amount& amount_of) {
  double largest = 0;
  double total = 0;
  std::size_t tasks = 0;
  for (const AttemptReport& attempt : report.attempts) {
    if (attempt.outcome != AttemptOutcome::kSucceeded) continue;
    const auto amount = static_cast<double>(amount_of(attempt));
    largest = std::max(largest, amount);
    total += amount;
    ++tasks;
  }
  if (tasks < 2 || total == 0) return std::nullopt;
  return format_number(largest * static_cast<double>(tasks) / total, 1) + "x";
}

void add_skew(const VertexReport& report, std::vector<std::string>& troubles) {
  const auto time = describe_skew(report, [](const AttemptReport& task) { return task.busy_time.count(); });
  const auto rows =
      describe_skew(report, [](const AttemptReport& task) { return std::max(task.rows_in, task.rows_out); });
  if (time) troubles.push_back("skew " + *time + " in time" + (rows ? ", " + *rows + " in rows" : ""));
}

void add_spill_and_retries(std::uint64_t spilled_bytes, const CounterValues& counters,
                           std::vector<std::string>& troubles) {
  if (spilled_bytes > 0) troubles.push_back(format_bytes(spilled_bytes) + " spilled");
  if (const auto failed = counter(counters, kFailedTasks))
    troubles.push_back(count_of(failed, "failed attempt"));
  if (const auto killed = counter(counters, kKilledTasks))
    troubles.push_back(count_of(killed, "discarded attempt"));
}

VertexFigures describe_vertex(const DagGraph::Vertex& vertex, const VertexReport& report,
                              Time all_busy_time) {
  if (report.tasks == 0) return {.tasks = "not run"};
  VertexFigures figures{.tasks = count_of(report.tasks, "task"),
                        .rows = describe_rows(vertex, report),
                        .counters = describe_counters(report.counters)};
  figures.busy_share = std::chrono::duration<double>(report.busy_time) / std::max(all_busy_time, Time(1));
  figures.time = "busy " + format_duration(report.busy_time) + " (" +
                 format_number(100 * figures.busy_share, 0) + "%), done at " + format_duration(report.end);
  add_skew(report, figures.troubles);
  add_spill_and_retries(counter(report.counters, kSpilledBytes), report.counters, figures.troubles);
  return figures;
}

std::string describe_traffic(const EdgeReport& report) {
  std::string text = count_of(report.rows, "row") + ", " + format_bytes(report.bytes);
  if (report.is_compressed) text += ", " + format_bytes(report.physical_bytes) + " compressed";
  if (report.spilled_bytes > 0) text += ", " + format_bytes(report.spilled_bytes) + " spilled";
  if (report.hottest_share > 0) {
    constexpr std::size_t kKeyWidth = 40;
    const std::string key =
        report.hottest_key.empty() ? "" : shorten(visible(report.hottest_key), kKeyWidth) + " ";
    text += ", hottest key " + key + "(" + format_number(100 * report.hottest_share, 0) + "%)";
  }
  if (report.split_keys > 0) text += ", " + count_of(report.split_keys, "key") + " split";
  return text;
}

EdgeFigures describe_edge(const proto::Edge& edge, const EdgeReport* report) {
  const bool is_persisted = edge.persisted() || (report && report->is_persisted);
  std::vector<std::string> parts;
  if (!edge.description().empty()) parts.push_back(visible(edge.description()));
  // An edge that was made in code may have no description.
  const auto mention = [&](bool applies, std::string_view word, const std::string& text) {
    if (applies && edge.description().find(word) == std::string::npos) parts.push_back(visible(text));
  };
  if (edge.description().empty() && !edge.keys().empty()) {
    std::vector<std::string> keys;
    for (const std::uint32_t key : edge.keys()) keys.push_back("#" + std::to_string(key));
    parts.push_back("by " + join(keys, ", "));
    if (edge.has_partitioner()) parts.push_back("with " + visible(edge.partitioner().name()));
  }
  mention(!edge.sort().empty(), "sorted", "sorted");
  mention(!edge.group().empty(), "in group", "in group " + edge.group());
  if (is_persisted) parts.emplace_back("persisted");
  return {join(parts, ", "), report ? describe_traffic(*report) : "", is_persisted};
}

void add_run(const DagGraph& graph, const RunReport& report, DagFigures& figures) {
  Time busy_time{};
  std::uint64_t spilled_bytes = 0;
  std::size_t tasks = 0;
  for (const EdgeReport& edge : report.edges) spilled_bytes += edge.spilled_bytes;
  for (const VertexReport& vertex : report.vertices) {
    busy_time += vertex.busy_time;
    spilled_bytes += counter(vertex.counters, kSpilledBytes);
    tasks += vertex.tasks;
  }
  std::vector<std::string> total{"total " + format_duration(report.wall_time),
                                 "busy " + format_duration(busy_time), count_of(tasks, "task")};
  add_spill_and_retries(spilled_bytes, report.counters, total);
  figures.total = join(total, ", ");

  for (std::size_t index = 0; index < graph.order().size(); ++index) {
    figures.vertices.push_back(describe_vertex(graph.vertex(index), report.vertices.at(index), busy_time));
  }
  CriticalPath path = find_critical_path(graph, report);
  for (const std::size_t vertex : path.vertices) figures.vertices[vertex].is_critical = true;
  for (const std::size_t edge : path.edges) figures.edges[edge].is_critical = true;
  figures.critical_path = std::move(path.vertices);
}

}  // namespace

DagFigures describe_figures(const proto::Dag& dag, const DagGraph& graph, const RunReport* report) {
  DagFigures figures;
  for (int index = 0; index < dag.edges_size(); ++index) {
    figures.edges.push_back(describe_edge(dag.edges(index), report ? &report->edges.at(index) : nullptr));
  }
  if (report) {
    add_run(graph, *report, figures);
    return figures;
  }
  for (int index = 0; index < dag.vertices_size(); ++index) {
    const TaskCount& count = graph.vertex(index).tasks;
    figures.vertices.push_back(
        {.tasks = count.chooser ? "tasks by input size" : count_of(count.fixed, "task")});
  }
  return figures;
}

std::string format_duration(Time duration) {
  const double seconds = std::chrono::duration<double>(duration).count();
  return seconds < 1 ? format_number(seconds * 1000, seconds < 0.001 ? 2 : 1) + " ms"
                     : format_number(seconds, 2) + " s";
}

}  // namespace jaldi
