#pragma once

#include "jaldi/steps.h"

namespace jaldi::api {

/// Routes the rows of a ScatterGather edge by their keys. The consumer needs a fixed task count.
class Partitioner {
 public:
  /// Writes a task for each of the rows.
  using Route =
      std::function<void(const detail::Cells& keys, std::size_t tasks, std::span<std::int64_t> out)>;

  /// function(key, std::size_t tasks) returns a task below `tasks`. The key is one parameter, or one for each
  /// key column. Each thread calls a copy.
  template <typename F>
    requires(!std::same_as<F, Partitioner>)
  Partitioner(F function)  // NOLINT(google-explicit-constructor)
      : key_(&detail::shape_of<typename detail::RowParameters<F, 1>::Row>()),
        route_([function](const detail::Cells& keys, std::size_t tasks, std::span<std::int64_t> out) mutable {
          using In = detail::RowParameters<F, 1>;
          for (std::size_t row = 0; row < out.size(); ++row) {
            auto key = detail::read_value<typename In::Row>(keys, row);
            out[row] = static_cast<std::int64_t>(In::call(function, key, std::as_const(tasks)));
          }
        }) {}

  [[nodiscard]] const detail::Shape& key() const { return *key_; }
  [[nodiscard]] const Route& route() const { return route_; }

 private:
  const detail::Shape* key_;
  Route route_;
};

// The three kinds of edge. With `sort`, such as {"day", "amount DESC"}, each consumer task gets its rows in
// that order. If `persisted`, the consumer starts once the producer has finished, and a failure on one side
// does not rerun the other.

/// Every task gets all rows.
struct Broadcast {
  Expressions sort = {};
  bool persisted = false;
};

/// Task i feeds task i.
struct OneToOne {
  Expressions sort = {};
  bool persisted = false;
};

/// Each row goes to one task: by the hash of its keys, unless one of the four fields after `sort` says
/// otherwise. Without keys, any task may get it.
struct ScatterGather {
  Names keys = {};
  Expressions sort = {};
  std::optional<Partitioner> partitioner = {};
  /// If not 0, the keys route as in a Hive table of that many buckets, with bucketing_version 2.
  std::uint32_t hive_buckets = 0;
  /// In place of keys: an integer expression, which modulo the task count is the task.
  std::string partition_by = {};
  /// In place of keys: each task gets a range of `sort`, and task 0 the first.
  bool by_range = false;
  bool persisted = false;
};

/// Vertices and the edges between them. A Session checks, draws and runs it, any number of times.
class JALDI_API Dag {
 public:
  struct Data;

  explicit Dag(const std::string& name = {});
  Dag(const Dag& other);
  Dag& operator=(const Dag& other);
  ~Dag();

  /// With 0 tasks it has as many as its OneToOne producer; else, with a ScatterGather input, as many as the
  /// bytes call for; else one. One task can use every thread.
  Vertex vertex(const std::string& name, const Steps& steps, std::uint32_t tasks = 0);
  /// Vertices that yield the same types, seen as one producer.
  Producer group(const std::string& name, const std::vector<Vertex>& members);

  void connect(const Producer& from, const Vertex& to, const Broadcast& edge);
  void connect(const Producer& from, const Vertex& to, const OneToOne& edge);
  void connect(const Producer& from, const Vertex& to, const ScatterGather& edge);

  /// A setting for the runs of this DAG.
  void set(const std::string& name, const std::string& value);

  [[nodiscard]] const Data& data() const { return *data_; }
  [[nodiscard]] Data& data() { return *data_; }

 private:
  std::unique_ptr<Data> data_;
};

}  // namespace jaldi::api
