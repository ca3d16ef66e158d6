#include "engine/trace.h"

#include <google/protobuf/json/json.h>
#include <google/protobuf/wrappers.pb.h>

#include <algorithm>
#include <queue>

#include "engine/dag.pb.h"
#include "engine/display_text.h"
#include "runtime/error.h"

namespace jaldi {
namespace {

using Time = std::chrono::nanoseconds;

// The format calls a group of tracks a process, and a track a thread. Viewers treat the number 0 specially.
struct Track {
  std::size_t group = 1;
  std::size_t number = 0;
};

constexpr std::size_t kThreadGroup = 1;

std::string json_string(std::string_view text) {
  google::protobuf::StringValue value;
  value.set_value(valid_utf8(text));
  std::string json;
  if (!google::protobuf::json::MessageToJsonString(value, &json).ok())
    internal_error("a name has no JSON form");
  return json;
}

std::string member(const std::string& name, const std::string& json) { return "\"" + name + "\":" + json; }
std::string member(const std::string& name, std::uint64_t number) {
  return member(name, std::to_string(number));
}

std::string microseconds(Time time) {
  return std::to_string(time.count() / 1000) + "." + std::to_string(1000 + time.count() % 1000).substr(1);
}

std::string rows_and_time(std::uint64_t rows_in, std::uint64_t rows_out, Time busy_time) {
  return member("rows_in", rows_in) + "," + member("rows_out", rows_out) + "," +
         member("busy_us", microseconds(busy_time));
}

std::string outcome_of(const AttemptReport& attempt) {
  if (attempt.outcome == AttemptOutcome::kSucceeded) return "succeeded";
  return attempt.outcome == AttemptOutcome::kFailed ? "failed" : "discarded";
}

/// Appends the events of one run. Names and arguments are given as JSON.
class EventWriter {
 public:
  EventWriter(std::string& events, Time run_start) : events_(events), run_start_(run_start) {}

  void name_group(std::size_t group, std::string_view name) {
    add("M", R"("process_name")", {group}, "", member("name", json_string(name)));
    add("M", R"("process_sort_index")", {group}, "", member("sort_index", group));
  }

  void name_track(Track track, std::string_view name) {
    add("M", R"("thread_name")", track, "", member("name", json_string(name)));
    add("M", R"("thread_sort_index")", track, "", member("sort_index", track.number));
  }

  void add_span(Track track, const std::string& category, const std::string& name, Time start, Time end,
                const std::string& arguments) {
    add("X", name, track,
        member("cat", "\"" + category + "\"") + "," + member("ts", microseconds(run_start_ + start)) + "," +
            member("dur", microseconds(end - start)) + ",",
        arguments);
  }

 private:
  void add(const std::string& phase, const std::string& name, Track track, const std::string& members,
           const std::string& arguments) {
    events_ += events_.empty() ? "\n" : ",\n";
    events_ += R"({"ph":")" + phase + "\"," + member("name", name) + "," + member("pid", track.group) + "," +
               member("tid", track.number) + "," + members + member("args", "{" + arguments + "}") + "}";
  }

  std::string& events_;
  Time run_start_;
};

/// Deals spans, in the order of their starts, to as few lanes as keep them apart.
class Lanes {
 public:
  std::size_t place(Time start, Time end) {
    std::size_t lane = ends_.size();
    if (!ends_.empty() && ends_.top().first <= start) {
      lane = ends_.top().second;
      ends_.pop();
    }
    ends_.emplace(end, lane);
    return lane;
  }
  [[nodiscard]] std::size_t count() const { return ends_.size(); }

 private:
  using End = std::pair<Time, std::size_t>;
  std::priority_queue<End, std::vector<End>, std::greater<>> ends_;
};

/// Takes the tracks after `track`, and leaves it at the last.
void add_attempts(const std::string& name, const VertexReport& vertex, Track& track, EventWriter& writer) {
  std::vector<std::pair<const AttemptReport*, bool>> attempts;
  for (const AttemptReport& attempt : vertex.attempts) attempts.emplace_back(&attempt, false);
  for (const AttemptReport& attempt : vertex.shared_attempts) attempts.emplace_back(&attempt, true);
  std::ranges::sort(attempts, {}, [](const auto& entry) { return entry.first->start; });
  Lanes lanes;
  for (const auto& [attempt, is_shared] : attempts) {
    std::string title = is_shared ? "shared phases" : "task " + std::to_string(attempt->task);
    if (attempt->attempt > 0) title += ", attempt " + std::to_string(attempt->attempt + 1);
    if (attempt->outcome != AttemptOutcome::kSucceeded) title += ", " + outcome_of(*attempt);
    const Track lane{track.group, track.number + 1 + lanes.place(attempt->start, attempt->end)};
    writer.add_span(lane, is_shared ? "shared" : "task", "\"" + title + "\"", attempt->start, attempt->end,
                    member("outcome", "\"" + outcome_of(*attempt) + "\"") + "," +
                        rows_and_time(attempt->rows_in, attempt->rows_out, attempt->busy_time));
  }
  for (std::size_t lane = 0; lane < lanes.count(); ++lane) {
    ++track.number;
    writer.name_track(track, name + " tasks");
  }
}

void add_vertex(const std::string& name, const VertexReport& vertex, Track& track, EventWriter& writer) {
  if (vertex.attempts.empty() && vertex.shared_attempts.empty()) return;
  std::string counters;
  for (const auto& [counter, value] : vertex.counters) {
    counters += (counters.empty() ? "" : ",") + json_string(counter) + ":" + std::to_string(value);
  }
  ++track.number;
  writer.name_track(track, name);
  writer.add_span(track, "vertex", json_string(name), vertex.start, vertex.end,
                  member("tasks", vertex.tasks) + "," +
                      rows_and_time(vertex.rows_in, vertex.rows_out, vertex.busy_time) + "," +
                      member("counters", "{" + counters + "}"));
  add_attempts(name, vertex, track, writer);
}

}  // namespace

void Trace::add_run(const proto::Dag& dag, const RunReport& report, Time start) {
  EventWriter writer(events_, start);
  if (runs_++ == 0) writer.name_group(kThreadGroup, "threads");
  Track track{.group = kThreadGroup + runs_};
  writer.name_group(track.group,
                    "DAG " + std::to_string(runs_) + (dag.name().empty() ? "" : ": " + dag.name()));
  std::vector<std::string> names;
  for (const proto::Vertex& vertex : dag.vertices()) {
    add_vertex(vertex.name(), report.vertices.at(names.size()), track, writer);
    names.push_back(json_string(vertex.name()));
  }
  for (const TimeSlice& slice : report.slices) {
    for (; threads_ <= slice.thread; ++threads_) {
      writer.name_track({kThreadGroup, threads_ + 1}, "thread " + std::to_string(threads_));
    }
    writer.add_span({kThreadGroup, slice.thread + 1}, "driver", names.at(slice.vertex), slice.start,
                    slice.end, slice.task ? member("task", *slice.task) : "");
  }
}

std::string Trace::json() const { return R"({"displayTimeUnit":"ms","traceEvents":[)" + events_ + "\n]}\n"; }

}  // namespace jaldi
