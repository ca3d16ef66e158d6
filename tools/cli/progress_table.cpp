#include "tools/cli/progress_table.h"

#include <algorithm>
#include <array>

#include "engine/display_text.h"
#include "engine/figures.h"
#include "operators/scan/scan_plan.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr std::size_t kWidestName = 28;
constexpr std::size_t kNarrowestName = 12;

// The columns after the name. A narrow terminal loses them from the right.
using Cells = std::array<std::string, 6>;
constexpr std::array<std::size_t, 6> kCellWidths{9, 10, 15, 15, 10, 8};

/// A task that has started but has had nothing to do yet is still waiting, to whoever watches.
VertexStatus status_of(const VertexProgress& vertex) {
  const bool is_idle = vertex.rows_in == 0 && vertex.busy_time < std::chrono::milliseconds(5);
  return vertex.status == VertexStatus::kRunning && is_idle ? VertexStatus::kWaiting : vertex.status;
}

std::string name_of(VertexStatus status) {
  if (status == VertexStatus::kWaiting) return "waiting";
  return status == VertexStatus::kRunning ? "running" : "done";
}

Cells cells_of(const VertexProgress& vertex) {
  const auto scanned = vertex.counters.find(kRowsRead);
  return {
      name_of(status_of(vertex)),
      std::to_string(vertex.finished_tasks) + "/" + (vertex.tasks > 0 ? std::to_string(vertex.tasks) : "?"),
      format_count(vertex.rows_in + (scanned == vertex.counters.end() ? 0 : scanned->second)),
      format_count(vertex.rows_out),
      format_duration(vertex.busy_time),
      format_count(vertex.failed_attempts)};
}

std::string line_of(const std::string& name, const Cells& cells, std::size_t name_width, std::size_t width) {
  std::string line = shorten(visible(name), name_width);
  std::size_t used = width_of(line);
  for (std::size_t column = 0, edge = name_width; column < cells.size(); ++column) {
    edge += kCellWidths[column];
    const std::size_t end = std::max(edge, used + 1 + cells[column].size());
    if (end > width) break;
    line += std::string(end - used - cells[column].size(), ' ') + cells[column];
    used = end;
  }
  return line;
}

/// At most `room` of them, in their own order.
std::vector<const VertexProgress*> choose_vertices(std::span<const VertexProgress> vertices,
                                                   std::size_t room) {
  std::vector<const VertexProgress*> chosen;
  for (const VertexStatus status : {VertexStatus::kRunning, VertexStatus::kWaiting, VertexStatus::kDone}) {
    for (const VertexProgress& vertex : vertices) {
      if (status_of(vertex) == status && chosen.size() < room) chosen.push_back(&vertex);
    }
  }
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace

std::vector<std::string> progress_table(std::span<const VertexProgress> vertices,
                                        std::chrono::nanoseconds elapsed, std::size_t width,
                                        std::size_t height) {
  const auto shown = choose_vertices(vertices, height > 2 ? height - 2 : 0);
  std::vector<std::string> lines;
  if (!shown.empty()) {
    std::size_t name_width = kNarrowestName;
    for (const VertexProgress* vertex : shown)
      name_width = std::max(name_width, width_of(visible(vertex->name)));
    name_width = std::min({name_width, kWidestName, width / 3});
    lines.push_back(
        line_of("VERTEX", {"STATUS", "TASKS", "ROWS IN", "ROWS OUT", "BUSY", "FAILED"}, name_width, width));
    for (const VertexProgress* vertex : shown)
      lines.push_back(line_of(vertex->name, cells_of(*vertex), name_width, width));
  }
  const auto done = std::ranges::count(vertices, VertexStatus::kDone, &VertexProgress::status);
  std::string summary = format_duration(elapsed) + ", " + format_count(done) + " of " +
                        format_count(vertices.size()) + " vertices done";
  if (shown.size() < vertices.size())
    summary += ", " + format_count(vertices.size() - shown.size()) + " not shown";
  lines.push_back(shorten(summary, width));
  return lines;
}

}  // namespace jaldi
