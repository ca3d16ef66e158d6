#include <variant>

#include "operators/aggregate/groups/key_runs.h"
#include "tools/api/rows/cells.h"
#include "tools/api/steps/instance.h"
#include "tools/api/steps/operators.h"

namespace jaldi {
namespace {

bool have_equal_keys(const Batch& left, std::size_t left_row, const Batch& right, std::size_t right_row) {
  for (std::size_t key = 0; key < left.columns.size(); ++key) {
    if (compare_rows(left.columns[key], left_row, right.columns[key], right_row) != 0) return false;
  }
  return true;
}

/// A key whose values are all in one batch.
class ShortGroup final : public api::detail::Group {
 public:
  ShortGroup(const api::detail::Cells& values, std::size_t first, std::size_t last) {
    size = last - first;
    cells = &values;
    row = first;
    end = last;
  }
  bool advance() override { return false; }
};

/// A key whose values may go on in later batches. Those that memory has no room for wait on disk.
class OpenGroup final : public api::detail::Group {
 public:
  OpenGroup(const UserStep& step, Batch own_key)
      : key(std::move(own_key)), step_(step), memory_(*step.vertex.resources.memory) {}

  void add(Batch values) {
    size += values.rows;
    if (pieces_.empty() || memory_.try_resize(memory_.size() + retained_bytes(values))) {
      pieces_.emplace_back(std::move(values));
      return;
    }
    if (!file_) file_ = step_.vertex.resources.make_spill_file();
    const SpilledPage page = file_->write(values);
    step_.vertex.counters.add(kSpilledBytes, page.bytes);
    pieces_.emplace_back(page);
  }

  bool advance() override {
    if (next_piece_ == pieces_.size()) return false;
    const auto& piece = pieces_[next_piece_++];
    const auto* page = std::get_if<SpilledPage>(&piece);
    const Batch values = page ? file_->read(*page) : std::get<Batch>(piece);
    // A std::string_view stays valid until the user's function returns.
    if (!borrows(*step_.recipe.input)) read_.clear();
    cells = read_.emplace_back(bind_cells(*step_.recipe.input, step_.values.schema, values)).get();
    row = 0;
    end = values.rows;
    return true;
  }

  /// One row.
  const Batch key;

 private:
  const UserStep& step_;
  Reservation memory_;
  std::unique_ptr<SpillFile> file_;
  std::vector<std::variant<Batch, SpilledPage>> pieces_;
  std::size_t next_piece_ = 0;
  std::vector<SharedCells> read_;
};

class ReducingOperator final : public Operator {
 public:
  ReducingOperator(const UserStep& step, const TaskInfo& task) : step_(step), instance_(step, task) {}

  Demand push(const Batch& input, Emitter& out) override {
    if (bounds_.empty()) begin_batch(input);
    if (instance_.waiting() == 0) reduce_some();
    instance_.send(out);
    if (instance_.waiting() > 0 || next_group_ < last_group()) return Demand::kAgain;
    end_batch();
    return Demand::kMore;
  }

  Demand finish(Emitter& out) override {
    if (open_) close_group();
    instance_.flush();
    instance_.send(out);
    return instance_.waiting() > 0 ? Demand::kAgain : Demand::kEnough;
  }

 private:
  [[nodiscard]] std::size_t last_group() const { return bounds_.size() - 2; }
  [[nodiscard]] Batch values_of(std::size_t group) const {
    return slice(values_, bounds_[group], bounds_[group + 1] - bounds_[group]);
  }

  void begin_batch(const Batch& input) {
    keys_ = step_.keys.of(input);
    values_ = step_.values.of(input);
    key_cells_ = bind_cells(*step_.recipe.key, step_.keys.schema, keys_);
    value_cells_ = bind_cells(*step_.recipe.input, step_.values.schema, values_);
    find_bounds();
    next_group_ = 0;
    if (open_ && have_equal_keys(open_->key, 0, keys_, 0)) open_->add(values_of(next_group_++));
    if (open_ && next_group_ <= last_group()) close_group();
  }

  void find_bounds() {
    std::vector<GroupId> runs(keys_.rows);
    runs_.find(keys_.columns, keys_.rows);
    runs_.number(keys_.columns, keys_.rows, runs.data());
    bounds_ = {0};
    for (std::size_t row = 1; row < keys_.rows; ++row) {
      if (runs[row] != runs[row - 1] && !have_equal_keys(keys_, row - 1, keys_, row)) bounds_.push_back(row);
    }
    bounds_.push_back(keys_.rows);
  }

  void reduce_some() {
    pace_.run([&](std::size_t count) {
      for (; count > 0 && next_group_ < last_group(); --count, ++next_group_) {
        ShortGroup group(*value_cells_, bounds_[next_group_], bounds_[next_group_ + 1]);
        reduce(*key_cells_, group.row, group);
      }
      return instance_.waiting();
    });
  }

  void end_batch() {
    if (!open_) {
      open_ = std::make_unique<OpenGroup>(step_, slice(keys_, bounds_[last_group()], 1));
      open_->add(values_of(last_group()));
    }
    bounds_.clear();
  }

  void close_group() {
    const std::unique_ptr<OpenGroup> group = std::move(open_);
    group->advance();
    reduce(*bind_cells(*step_.recipe.key, step_.keys.schema, group->key), 0, *group);
  }

  void reduce(const api::detail::Cells& keys, std::size_t row, api::detail::Group& group) {
    instance_.call([&](api::detail::Worker& worker) { worker.take_group(keys, row, group); });
  }

  const UserStep& step_;
  Instance instance_;
  Pace pace_;
  KeyRuns runs_;
  std::unique_ptr<OpenGroup> open_;

  // The batch in hand. Group i is its rows from bounds_[i] to bounds_[i + 1].
  Batch keys_;
  Batch values_;
  SharedCells key_cells_;
  SharedCells value_cells_;
  std::vector<std::size_t> bounds_;
  std::size_t next_group_ = 0;
};

}  // namespace

std::unique_ptr<Operator> make_reducing_operator(const UserStep& step, const TaskInfo& task) {
  return std::make_unique<ReducingOperator>(step, task);
}

}  // namespace jaldi
