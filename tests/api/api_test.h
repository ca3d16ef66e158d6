#pragma once

#include <doctest/doctest.h>
#include <jaldi/jaldi.h>

#include <algorithm>
#include <atomic>

namespace jaldi::testing {

using Int = std::int64_t;

/// With small batches, so that a few hundred rows span many.
inline Session small_session(int threads = 3, Properties settings = {}) {
  settings.insert({{"jaldi.threads", std::to_string(threads)}, {"jaldi.batch.rows", "16"}});
  return Session(settings);
}

inline Error error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("nothing was thrown");
}

inline doctest::String message_of(const std::function<void()>& action) { return error_of(action).what(); }

/// The numbers below `end` as the column n, dealt out among the tasks. `made` counts them.
inline Steps numbers(Int end, std::atomic<Int>* made = nullptr) {
  const auto next = [end, made, round = Int{0}](Output<Int>& out) mutable {
    const auto number = static_cast<Int>(round++ * out.task().count + out.task().index);
    if (number >= end) return false;
    if (made) ++*made;
    out.emit(number);
    return true;
  };
  return source(next, {"n"});
}

inline Dag one_vertex(const Steps& steps, std::uint32_t tasks = 0) {
  Dag dag;
  dag.vertex("only", steps, tasks);
  return dag;
}

/// The vertices "first" and "second"; `rest` follows the second's read.
template <typename Edge>
Dag two_vertices(const Steps& first, const Edge& edge, const Steps& rest, std::uint32_t first_tasks = 0,
                 std::uint32_t second_tasks = 0) {
  Dag dag;
  const Vertex producer = dag.vertex("first", first, first_tasks);
  dag.connect(producer, dag.vertex("second", read(producer).then(rest), second_tasks), edge);
  return dag;
}

template <typename T>
std::vector<T> sorted_rows(const Result& result) {
  std::vector<T> rows = result.rows<T>();
  std::sort(rows.begin(), rows.end());
  return rows;
}

}  // namespace jaldi::testing
