#include "engine/figures.h"

#include <cstdio>

#include "runtime/text.h"

namespace jaldi {
namespace {

std::string format_count(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string count_of(std::uint64_t count, const std::string& noun) {
  return format_count(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace

std::string describe_tasks(const TaskCount& count, const VertexReport* report) {
  if (report) return report->tasks == 0 ? "not run" : count_of(report->tasks, "task");
  return count.chooser ? "tasks by input size" : count_of(count.fixed, "task");
}

std::vector<std::string> describe_figures(const VertexReport& report) {
  std::vector<std::string> lines{count_of(report.rows_in, "row") + " in, " + format_count(report.rows_out) +
                                 " out; busy " + format_duration(report.busy_time) + ", wall " +
                                 format_duration(report.wall_time)};
  for (const auto& [name, value] : report.counters) {
    lines.push_back(name + " " + (name.ends_with("BYTES") ? format_bytes(value) : format_count(value)));
  }
  return lines;
}

std::string describe_figures(const EdgeReport& report) {
  std::string text = count_of(report.rows, "row") + ", " + format_bytes(report.bytes);
  if (report.spilled_bytes > 0) text += ", " + format_bytes(report.spilled_bytes) + " spilled";
  return text;
}

std::string format_duration(std::chrono::nanoseconds duration) {
  const double seconds = std::chrono::duration<double>(duration).count();
  char text[32];
  if (seconds < 1) {
    std::snprintf(text, sizeof text, "%.1f ms", seconds * 1000);
  } else {
    std::snprintf(text, sizeof text, "%.2f s", seconds);
  }
  return text;
}

}  // namespace jaldi
