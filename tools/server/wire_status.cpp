#include "tools/server/wire_status.h"

#include <format>

#include "engine/display_text.h"

namespace jaldi {
namespace {

const char* sql_state_of(ErrorCode code) {
  using enum ErrorCode;
  if (code == kSyntax || code == kUnknownName || code == kType || code == kInvalid) return "42000";
  if (code == kUnsupported) return "0A000";
  if (code == kData) return "22000";
  if (code == kOutOfMemory) return "HY001";
  if (code == kLimit) return "54000";
  return code == kCancelled ? "HY008" : "HY000";
}

std::int64_t milliseconds_of(std::chrono::system_clock::time_point time) {
  return std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count();
}

/// Beeline expects just these columns.
hs2::Progress wire_progress(const Operation::Status& status) {
  constexpr std::array kStatusNames{"INITED", "RUNNING", "SUCCEEDED"};
  hs2::Progress progress;
  progress.headings = {"VERTICES", "MODE",    "STATUS", "TOTAL", "COMPLETED",
                       "RUNNING",  "PENDING", "FAILED", "KILLED"};
  std::size_t done = 0;
  for (const VertexProgress& vertex : status.vertices) {
    const std::size_t pending =
        vertex.tasks - std::min(vertex.tasks, vertex.finished_tasks + vertex.running_tasks);
    auto& row = progress.rows.emplace_back(std::vector<std::string>{
        valid_utf8(vertex.name), "local", kStatusNames[static_cast<std::size_t>(vertex.status)]});
    for (const std::size_t count : {vertex.tasks, vertex.finished_tasks, vertex.running_tasks, pending,
                                    vertex.failed_attempts, std::size_t{0}})
      row.push_back(std::to_string(count));
    done += vertex.status == VertexStatus::kDone;
  }
  const std::size_t count = status.vertices.size();
  progress.fraction = count == 0 ? 0 : static_cast<double>(done) / static_cast<double>(count);
  progress.state = count == 0                                  ? hs2::ProgressState::kNotAvailable
                   : status.state > Operation::State::kRunning ? hs2::ProgressState::kComplete
                                                               : hs2::ProgressState::kInProgress;
  progress.summary = std::format("VERTICES: {:02}/{:02}", done, count);
  progress.start_milliseconds = milliseconds_of(status.start);
  return progress;
}

}  // namespace

hs2::Status wire_failure(const Error& error) {
  hs2::Status status;
  status.code = hs2::StatusCode::kFailure;
  status.__set_sql_state(sql_state_of(error.code()));
  status.__set_error_code(1);
  status.__set_message(
      valid_utf8(error.hint().empty() ? error.what() : error.what() + ("; " + error.hint())));
  return status;
}

hs2::StateReply wire_state(const Operation::Status& status, bool with_progress) {
  constexpr std::array kStates{hs2::State::kPending,   hs2::State::kRunning,  hs2::State::kFinished,
                               hs2::State::kCancelled, hs2::State::kTimedOut, hs2::State::kFailed};
  hs2::StateReply reply;
  reply.__set_state(kStates[static_cast<std::size_t>(status.state)]);
  reply.__set_has_result(!status.schema.empty());
  reply.__set_written_rows(status.written_rows ? static_cast<std::int64_t>(*status.written_rows) : -1);
  reply.__set_start_milliseconds(milliseconds_of(status.start));
  if (status.end) reply.__set_end_milliseconds(milliseconds_of(*status.end));
  if (with_progress) reply.__set_progress(wire_progress(status));
  if (!status.error) return reply;
  const hs2::Status failure = wire_failure(*status.error);
  reply.__set_sql_state(failure.sql_state);
  reply.__set_error_code(failure.error_code);
  reply.__set_message(failure.message);
  return reply;
}

}  // namespace jaldi
