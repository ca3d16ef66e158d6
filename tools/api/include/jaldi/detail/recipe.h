#pragma once

#include "jaldi/processor.h"

// A user's step with its types erased. The loops over rows are here, so that the user's code is inlined.

namespace jaldi::api::detail {

/// One instance of the user's code. Its Recipe says which of the three ways of taking rows it has.
class Worker {
 public:
  virtual ~Worker() = default;
  virtual void take_rows(const Cells& /*rows*/, std::size_t /*first*/, std::size_t /*last*/) {}
  virtual void take_batch(std::size_t /*input*/, const Batch& /*rows*/) {}
  virtual void take_group(const Cells& /*keys*/, std::size_t /*row*/, Group& /*values*/) {}
  /// Returns whether it has more to do.
  virtual bool finish() { return false; }
  virtual void commit() {}
  virtual void abort() noexcept {}
};

/// A combined value for each group.
class Combiner {
 public:
  virtual ~Combiner() = default;
  /// Row i belongs to `groups[i]`, which is below `group_count`.
  virtual void add(const Cells& values, std::span<const std::uint32_t> groups, std::size_t group_count) = 0;
  virtual void write(std::size_t first_group, std::size_t count, Slots& slots) const = 0;
};

struct Recipe {
  enum class Kind { kSource, kTransform, kProcessor, kCombiner, kReducer, kSink };

  Kind kind;
  /// For drawings and messages.
  std::string label;
  /// Null where rows are Batches, or where there are none.
  const Shape* input = nullptr;
  const Shape* output = nullptr;
  /// A reducer's.
  const Shape* key = nullptr;
  bool takes_rows = false;
  /// A name for each output column; or, for an Output<Batch>, "name type". If empty, an Output<Batch> has
  /// the input's columns.
  Names columns = {};
  Names keys = {};
  std::function<std::unique_ptr<Worker>(Outlet&)> make_worker = {};
  std::function<std::unique_ptr<Combiner>()> make_combiner = {};
  Committer committer = {};
  /// Its effects cannot be undone, so once it has started, nothing is retried.
  bool is_irreversible = false;
};

template <typename T>
const Shape* shape_or_batch() {
  if constexpr (std::same_as<T, Batch>) {
    return nullptr;
  } else {
    return &shape_of<T>();
  }
}

template <typename Function>
struct SignatureOf;
template <typename R, typename... P>
struct SignatureOf<std::function<R(P...)>> {
  using Result = std::remove_cvref_t<R>;
  using Parameters = std::tuple<std::remove_cvref_t<P>...>;
  static constexpr std::size_t kArity = sizeof...(P);
};

/// Columns are matched with a function's parameters, so those cannot be `auto`.
template <typename F>
using Signature = SignatureOf<decltype(std::function{std::declval<F>()})>;
template <typename F, std::size_t I>
using Parameter = std::tuple_element_t<I, typename Signature<F>::Parameters>;

template <template <typename> class Template, typename T>
T argument_of(const Template<T>&);
/// The T of a last parameter that is an Output<T>.
template <typename F>
using Emitted = decltype(argument_of<Output>(std::declval<Parameter<F, Signature<F>::kArity - 1>>()));

template <typename F, std::size_t... I>
std::tuple<Parameter<F, I>...> first_parameters(std::index_sequence<I...>);

/// The row that a function's parameters, but for the last `kExtra`, make up: one is the row, several its
/// columns.
template <typename F, std::size_t kExtra>
struct RowParameters {
  static constexpr std::size_t kCount = Signature<F>::kArity - kExtra;
  using Row = std::conditional_t<kCount == 1, Parameter<F, 0>,
                                 decltype(first_parameters<F>(std::make_index_sequence<kCount>()))>;

  static auto call(F& function, Row& row, auto&... extra) {
    if constexpr (kCount == 1) {
      return function(std::move(row), extra...);
    } else {
      return std::apply([&](auto&... columns) { return function(std::move(columns)..., extra...); }, row);
    }
  }
};

/// Calls function(row, out), where a row may be a whole Batch.
template <typename In, typename Out, typename F>
class TransformWorker final : public Worker {
 public:
  TransformWorker(F function, Outlet& outlet) : function_(std::move(function)), out_(outlet) {}

  void take_rows(const Cells& rows, std::size_t first, std::size_t last) override {
    if constexpr (!std::same_as<In, Batch>) {
      for (std::size_t row = first; row < last; ++row) function_(read_value<In>(rows, row), out_);
    }
  }
  void take_batch(std::size_t /*input*/, const Batch& rows) override {
    if constexpr (std::same_as<In, Batch>) function_(rows, out_);
  }

 private:
  F function_;
  Output<Out> out_;
};

template <typename In, typename Out, typename F>
Recipe transform_recipe(std::string label, F function, Names columns) {
  return {.kind = Recipe::Kind::kTransform,
          .label = std::move(label),
          .input = shape_or_batch<In>(),
          .output = shape_or_batch<Out>(),
          .takes_rows = !std::same_as<In, Batch>,
          .columns = std::move(columns),
          .make_worker = [function = std::move(function)](Outlet& outlet) {
            return std::make_unique<TransformWorker<In, Out, F>>(function, outlet);
          }};
}

template <typename F>
class SourceWorker final : public Worker {
 public:
  SourceWorker(F function, Outlet& outlet) : function_(std::move(function)), out_(outlet) {}

  bool finish() override {
    if constexpr (std::is_void_v<typename Signature<F>::Result>) {
      function_(out_);
      return false;
    } else {
      return function_(out_);
    }
  }

 private:
  F function_;
  Output<Emitted<F>> out_;
};

/// What a factory makes: it returns a std::unique_ptr or a std::shared_ptr.
template <typename Factory>
using Made = typename std::invoke_result_t<const Factory&, const Task&>::element_type;

template <typename Factory>
auto made_by(const Factory& make, const Task& task) {
  auto made = make(task);
  if (!made) throw Error(ErrorCode::kInvalid, "its factory returned a null pointer");
  return made;
}

template <typename Row>
class ProcessorWorker final : public Worker {
 public:
  ProcessorWorker(std::shared_ptr<Processor<Row>> processor, Outlet& outlet)
      : processor_(std::move(processor)), out_(outlet) {}

  void take_batch(std::size_t input, const Batch& rows) override { processor_->process(input, rows, out_); }
  bool finish() override { return processor_->finish(out_); }

 private:
  std::shared_ptr<Processor<Row>> processor_;
  Output<Row> out_;
};

template <typename Factory>
Recipe processor_recipe(Factory make, Names columns) {
  using Row = typename Made<Factory>::OutputRow;
  return {.kind = Recipe::Kind::kProcessor,
          .label = "process",
          .output = shape_or_batch<Row>(),
          .columns = std::move(columns),
          .make_worker = [make = std::move(make)](Outlet& outlet) {
            return std::make_unique<ProcessorWorker<Row>>(made_by(make, outlet.task()), outlet);
          }};
}

template <typename Row>
class SinkWorker final : public Worker {
 public:
  explicit SinkWorker(std::shared_ptr<Sink<Row>> sink) : sink_(std::move(sink)) {}

  void take_rows(const Cells& rows, std::size_t first, std::size_t last) override {
    if constexpr (!std::same_as<Row, Batch>) {
      for (std::size_t row = first; row < last; ++row) sink_->write(read_value<Row>(rows, row));
    }
  }
  void take_batch(std::size_t /*input*/, const Batch& rows) override {
    if constexpr (std::same_as<Row, Batch>) sink_->write(rows);
  }
  bool finish() override {
    sink_->close();
    return false;
  }
  void commit() override { sink_->commit(); }
  void abort() noexcept override { sink_->abort(); }

 private:
  std::shared_ptr<Sink<Row>> sink_;
};

template <typename F>
class ReducerWorker final : public Worker {
 public:
  using Key = Parameter<F, 0>;
  using Value = decltype(argument_of<Values>(std::declval<Parameter<F, 1>>()));

  ReducerWorker(F function, Outlet& outlet) : function_(std::move(function)), out_(outlet) {}

  void take_group(const Cells& keys, std::size_t row, Group& group) override {
    Values<Value> values(group);
    function_(read_value<Key>(keys, row), values, out_);
  }

 private:
  F function_;
  Output<Emitted<F>> out_;
};

template <typename Value, typename F>
class FunctionCombiner final : public Combiner {
 public:
  explicit FunctionCombiner(F function) : function_(std::move(function)) {}

  void add(const Cells& values, std::span<const std::uint32_t> groups, std::size_t group_count) override {
    combined_.resize(group_count);
    for (std::size_t row = 0; row < groups.size(); ++row) {
      std::optional<Value>& combined = combined_[groups[row]];
      Value value = read_value<Value>(values, row);
      combined.emplace(combined ? Value(function_(std::move(*combined), std::move(value)))
                                : std::move(value));
    }
  }
  void write(std::size_t first_group, std::size_t count, Slots& slots) const override {
    for (std::size_t row = 0; row < count; ++row)
      Codec<Value>::write(slots, row, *combined_[first_group + row]);
  }

 private:
  F function_;
  std::vector<std::optional<Value>> combined_;
};

}  // namespace jaldi::api::detail
