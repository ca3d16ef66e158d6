#pragma once

#include <mutex>

#include "jaldi/detail/recipe.h"

// What a vertex does: a source, and then steps, yours among the built-in ones. Expressions are HiveQL over
// the columns of the step's input. Nothing is checked against those until a Session is given the DAG.

namespace jaldi::api {

using Properties = std::map<std::string, std::string>;
using Expressions = std::vector<std::string>;

/// A vertex, or a group of them.
class Producer {
 public:
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  friend class Dag;
  explicit Producer(std::string name) : name_(std::move(name)) {}

  std::string name_;
};

class Vertex : public Producer {
  friend class Dag;
  explicit Vertex(Producer producer) : Producer(std::move(producer)) {}
};

struct ScanOptions {
  /// "parquet", "orc", "tsv" or "text". If empty, the files tell.
  std::string format = {};
  /// Each as "name type". Parquet and ORC files know their own.
  Names columns = {};
  /// Hive's SerDe properties, such as field.delim.
  Properties properties = {};
  /// A condition that rows must meet, by which parts of files are skipped.
  std::string filter = {};
  /// The columns to yield, if not all.
  Names select = {};
};

struct WriteOptions {
  /// If empty, the path's extension tells.
  std::string format = {};
  Properties properties = {};
  bool overwrite = false;
  /// That many of the last columns name folders, as column=value.
  std::uint32_t partition_columns = 0;
};

/// The vertex's own rows are the left side.
enum class JoinType { kInner, kLeftOuter, kRightOuter, kFullOuter, kLeftSemi, kLeftAnti };

struct JoinOptions {
  JoinType type = JoinType::kInner;
  /// What a match must also satisfy, over the columns of both sides.
  std::string condition = {};
};

/// An immutable list of steps: each method gives a longer one.
class JALDI_API [[nodiscard]] Steps {
 public:
  struct Step;

  Steps() = default;
  explicit Steps(std::shared_ptr<const Step> step) : steps_{std::move(step)} {}
  explicit Steps(detail::Recipe recipe, const std::vector<Producer>& inputs = {});

  Steps then(const Steps& more) const;

  Steps filter(const std::string& condition) const;
  /// As in {"region", "price * 2 AS doubled"}.
  Steps project(const Expressions& columns) const;
  /// Repeats each row for each element of an array or a map, as in "split(line, ' ') AS word".
  Steps explode(const std::string& value) const;
  /// A key is "left = right", or one expression for both sides. The edge from `right` decides whether this
  /// is a map join or a shuffle join.
  Steps hash_join(const Producer& right, const Expressions& keys, const JoinOptions& options = {}) const;
  /// For two sides that arrive sorted by the keys.
  Steps merge_join(const Producer& right, const Expressions& keys, const JoinOptions& options = {}) const;
  /// Aggregates each task's rows, with measures such as "sum(amount) AS revenue".
  Steps group_by(const Expressions& keys, const Expressions& measures) const;
  /// The same in two halves, on either side of a ScatterGather edge.
  Steps partial_group_by(const Expressions& keys, const Expressions& measures) const;
  Steps final_group_by() const;
  /// Orders each task's rows, by keys such as "amount DESC".
  Steps sort(const Expressions& keys, std::optional<std::uint64_t> limit = {}) const;
  Steps limit(std::uint64_t rows, std::uint64_t offset = 0) const;
  /// Any step as a DAG file spells it, such as "limit { rows: 3 }".
  Steps step(std::string_view text) const;

  // In these, a function takes a row as one parameter, or as one for each column. `columns` names the
  // output's columns where its type does not; for an Output<Batch> each is "name type", and none means the
  // input's. Each thread calls a copy of the function.

  /// function(row) returns the new row.
  template <typename F>
  Steps map(F function, Names columns = {}) const {
    using In = detail::RowParameters<F, 0>;
    using Out = typename detail::Signature<F>::Result;
    const auto work = [function](typename In::Row row, Output<Out>& out) mutable {
      out.emit(In::call(function, row));
    };
    return then(Steps(detail::transform_recipe<typename In::Row, Out>("map", work, std::move(columns))));
  }

  /// function(row, Output<T>&) emits any number of rows. If it takes a Batch, it is called for each batch.
  template <typename F>
  Steps flat_map(F function, Names columns = {}) const {
    using In = detail::RowParameters<F, 1>;
    using Out = detail::Emitted<F>;
    const auto work = [function](typename In::Row row, Output<Out>& out) mutable {
      In::call(function, row, out);
    };
    return then(Steps(detail::transform_recipe<typename In::Row, Out>("flat_map", work, std::move(columns))));
  }

  /// Keeps the rows, with all their columns, for which function(row) is true.
  template <typename F>
  Steps keep_if(F function) const {
    using In = detail::RowParameters<F, 0>;
    const auto work = [function](const Batch& batch, Output<Batch>& out) mutable {
      const auto rows = batch.rows<typename In::Row>();
      std::vector<std::uint32_t> kept;
      for (std::uint32_t row = 0; row < rows.size(); ++row) {
        auto value = rows[row];
        if (In::call(function, value)) kept.push_back(row);
      }
      out.emit(batch.take(kept));
    };
    detail::Recipe recipe = detail::transform_recipe<Batch, Batch>("keep_if", work, {});
    recipe.input = &detail::shape_of<typename In::Row>();
    return then(Steps(std::move(recipe)));
  }

  /// make(const Task&) returns a pointer to a new Processor.
  template <typename Factory>
  Steps process(Factory make, Names columns = {}) const {
    return then(Steps(detail::processor_recipe(std::move(make), std::move(columns))));
  }

  /// A combiner: merges rows with equal keys as far as memory allows, so a key may still come several times.
  /// function(Value, Value) returns a Value, which stands for the other columns. Yields the keys, then those.
  template <typename F>
  Steps combine(Names keys, F function) const {
    using Value = detail::Parameter<F, 0>;
    return then(Steps({.kind = detail::Recipe::Kind::kCombiner,
                       .label = "combine",
                       .input = &detail::shape_of<Value>(),
                       .keys = std::move(keys),
                       .make_combiner = [function] {
                         return std::make_unique<detail::FunctionCombiner<Value, F>>(function);
                       }}));
  }

  /// Calls function(Key, Values<Value>, Output<T>&) once for each key. It must follow the read of an edge
  /// that is partitioned and sorted by `keys`. Key stands for those columns, and Value for the others.
  template <typename F>
  Steps reduce(Names keys, F function, Names columns = {}) const {
    using Worker = detail::ReducerWorker<F>;
    return then(Steps({.kind = detail::Recipe::Kind::kReducer,
                       .label = "reduce",
                       .input = &detail::shape_of<typename Worker::Value>(),
                       .output = detail::shape_or_batch<detail::Emitted<F>>(),
                       .key = &detail::shape_of<typename Worker::Key>(),
                       .columns = std::move(columns),
                       .keys = std::move(keys),
                       .make_worker = [function](detail::Outlet& out) {
                         return std::make_unique<Worker>(function, out);
                       }}));
  }

  // Sinks, which end a vertex. Without one, its rows go to its outgoing edges.

  /// Hands the rows to whoever runs the DAG.
  Steps result() const;
  /// The files appear under `path` only once the whole DAG has succeeded.
  Steps write(const std::string& path, const WriteOptions& options = {}) const;

  /// make(const Task&) returns a pointer to a new Sink.
  template <typename Factory>
  Steps sink(Factory make, Committer committer = {}) const {
    using Row = typename detail::Made<Factory>::InputRow;
    return then(Steps({.kind = detail::Recipe::Kind::kSink,
                       .label = "sink",
                       .input = detail::shape_or_batch<Row>(),
                       .takes_rows = !std::same_as<Row, Batch>,
                       .make_worker =
                           [make](detail::Outlet& outlet) {
                             return std::make_unique<detail::SinkWorker<Row>>(
                                 detail::made_by(make, outlet.task()));
                           },
                       .committer = std::move(committer)}));
  }

  /// Calls function(row), or function(Batch), one call at a time over all tasks. So that it sees no row
  /// twice, nothing is retried once it has been called.
  template <typename F>
  Steps for_each(F function) const {
    using In = detail::RowParameters<F, 0>;
    const auto shared = std::make_shared<std::pair<F, std::mutex>>(
        std::piecewise_construct, std::forward_as_tuple(std::move(function)), std::tuple());
    const auto work = [shared](typename In::Row row, Output<Batch>& /*out*/) {
      const std::scoped_lock lock(shared->second);
      In::call(shared->first, row);
    };
    detail::Recipe recipe = detail::transform_recipe<typename In::Row, Batch>("for_each", work, {});
    recipe.kind = detail::Recipe::Kind::kSink;
    recipe.is_irreversible = true;
    return then(Steps(std::move(recipe)));
  }

  [[nodiscard]] const std::vector<std::shared_ptr<const Step>>& list() const { return steps_; }

 private:
  std::vector<std::shared_ptr<const Step>> steps_;
};

// Sources, which begin a vertex.

/// A file, a folder or a pattern.
JALDI_API Steps scan(const std::string& path, const ScanOptions& options = {});
/// The lines of text files, as the column `line`.
JALDI_API Steps lines(const std::string& path);
/// The rows of the edges from these, one after the other.
JALDI_API Steps read(const std::vector<Producer>& producers);
inline Steps read(const Producer& producer) { return read(std::vector{producer}); }
/// A few constant rows, which become part of the DAG. Task 0 yields them.
JALDI_API Steps values(const Batch& rows);
template <typename Row>
Steps values(const std::vector<Row>& rows, const Names& names = {}) {
  return values(Batch::of(rows, names));
}
/// Takes over a stream of struct arrays. It can be read by one run only, and without retries.
JALDI_API Steps from_arrow(ArrowArrayStream* stream);

/// Each task calls a copy of function(Output<T>&), again and again while it returns true. Consumers can hold
/// it back between calls; all that one call emits stays in memory.
template <typename F>
Steps source(F function, Names columns = {}) {
  return Steps({.kind = detail::Recipe::Kind::kSource,
                .label = "source",
                .output = detail::shape_or_batch<detail::Emitted<F>>(),
                .columns = std::move(columns),
                .make_worker = [function](detail::Outlet& outlet) {
                  return std::make_unique<detail::SourceWorker<F>>(function, outlet);
                }});
}

/// A Processor that reads several edges, whose columns may differ.
template <typename Factory>
Steps process(const std::vector<Producer>& inputs, Factory make, Names columns = {}) {
  return Steps(detail::processor_recipe(std::move(make), std::move(columns)), inputs);
}

}  // namespace jaldi::api
