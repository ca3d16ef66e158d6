#pragma once

#include "jaldi/batch.h"

// What your own code meets while a DAG runs. It runs on the session's threads; calls on one object come one
// at a time, though not always from the same thread.

namespace jaldi::api {

/// One attempt at one of a vertex's tasks.
struct Task {
  std::string vertex;
  std::size_t index = 0;
  std::size_t count = 1;
  /// How many attempts came before.
  std::size_t attempt = 0;
  /// Adds to a counter of the vertex, unless this attempt fails. It takes a lock, so add in bulk.
  std::function<void(std::string_view name, std::uint64_t amount)> add_to_counter;
};

namespace detail {

/// The batch that an Output is filling.
class Outlet {
 public:
  virtual void flush() = 0;
  virtual void emit(const Batch& rows) = 0;
  virtual Outlet& to(std::string_view consumer) = 0;
  [[nodiscard]] virtual const Task& task() const = 0;
  [[nodiscard]] virtual std::vector<Column> columns() const = 0;

  Slots* slots = nullptr;
  std::size_t size = 0;
  std::size_t capacity = 0;

 protected:
  ~Outlet() = default;
};

/// The values of one key, a piece of a batch at a time.
class Group {
 public:
  /// Moves to the next piece, or returns false.
  virtual bool advance() = 0;

  std::size_t size = 0;
  const Cells* cells = nullptr;
  std::size_t row = 0;
  std::size_t end = 0;

 protected:
  ~Group() = default;
};

}  // namespace detail

/// Where your rows go. An Output<Batch> takes only whole batches, of columns that you declare at run time.
template <typename Row>
class Output {
 public:
  explicit Output(detail::Outlet& outlet) : outlet_(&outlet) {}

  /// Copies the row, strings included.
  void emit(const Row& row)
    requires(!std::same_as<Row, Batch>)
  {
    detail::Codec<Row>::write(*outlet_->slots, outlet_->size, row);
    if (++outlet_->size == outlet_->capacity) outlet_->flush();
  }
  /// Its columns must have this output's types, in order.
  void emit(const std::same_as<Batch> auto& rows) { outlet_->emit(rows); }

  /// The edge to one consumer, where emit() goes to all. Only for a vertex's last step.
  [[nodiscard]] Output to(std::string_view consumer) const { return Output(outlet_->to(consumer)); }
  [[nodiscard]] const Task& task() const { return outlet_->task(); }
  [[nodiscard]] std::vector<Column> columns() const { return outlet_->columns(); }

 private:
  detail::Outlet* outlet_;
};

/// The values of one key, in the order of the sorted edge. They can be read once.
template <typename Value>
class Values {
 public:
  class Iterator {
   public:
    using value_type = Value;
    using difference_type = std::ptrdiff_t;

    Value operator*() const { return detail::read_value<Value>(*group->cells, group->row); }
    Iterator& operator++() {
      if (++group->row == group->end) group->advance();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return group->row == group->end; }

    detail::Group* group;
  };

  explicit Values(detail::Group& group) : group_(&group) {}

  /// Never 0.
  [[nodiscard]] std::size_t size() const { return group_->size; }
  [[nodiscard]] Iterator begin() const { return {group_}; }
  [[nodiscard]] std::default_sentinel_t end() const { return {}; }

 private:
  detail::Group* group_;
};

/// A step with state. Each attempt at a task has its own, which sees all of that task's rows.
template <typename Row>
class Processor {
 public:
  using OutputRow = Row;

  virtual ~Processor() = default;
  /// Inputs are numbered from 0 and come one after the other, each to its end.
  virtual void process(std::size_t input, const Batch& rows, Output<Row>& out) = 0;
  /// Called after the last input, and again while it returns true. Consumers can hold it back between calls.
  virtual bool finish(Output<Row>& /*out*/) { return false; }
};

/// Takes rows out of the DAG; a Sink<Batch> takes them by the batch. Each attempt at a task has its own,
/// which in the end gets commit() or abort(), and both only if commit() throws.
template <typename Row>
class Sink {
 public:
  using InputRow = Row;

  virtual ~Sink() = default;
  virtual void write(const Row& row) = 0;
  /// After the task's last row. A failure here can still be retried.
  virtual void close() {}
  /// The whole DAG has succeeded, and this is the attempt that counts.
  virtual void commit() {}
  virtual void abort() noexcept {}
};

/// What a sink does once a run, however many tasks and attempts it has. Any part may be left out.
struct Committer {
  /// When all tasks have succeeded and before anything is committed. If it throws, nothing is.
  std::function<void()> prepare = {};
  /// After the commit() of each task's Sink.
  std::function<void()> commit = {};
  /// When a run ends before commit has returned.
  std::function<void()> abort = {};
};

}  // namespace jaldi::api
