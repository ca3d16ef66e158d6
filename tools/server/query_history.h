#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "engine/run_report.h"

namespace jaldi {

/// What the status page shows of a statement.
struct QueryRecord {
  std::uint64_t number = 0;
  std::string user;
  /// Without secrets, and cut short if it is long.
  std::string text;
  std::string state;
  std::string error;
  std::chrono::system_clock::time_point start = std::chrono::system_clock::now();
  std::optional<std::chrono::system_clock::time_point> end;
  std::uint64_t rows = 0;
  /// Of its latest DAG, if any.
  std::string drawing;
  std::vector<VertexProgress> vertices;
};

/// The statements that have not ended, and the latest that have. Thread-safe.
class QueryHistory {
 public:
  /// Returns its number.
  std::uint64_t add(const std::string& user, std::string_view text);
  void change(std::uint64_t number, const std::function<void(QueryRecord&)>& change);
  /// From the newest to the oldest.
  void visit(const std::function<void(const QueryRecord&)>& visit);

 private:
  std::mutex mutex_;
  std::map<std::uint64_t, QueryRecord, std::greater<>> records_;
  std::uint64_t count_ = 0;
};

}  // namespace jaldi
