#include "operators/aggregate/groups/group_table.h"
#include "tools/api/rows/cells.h"
#include "tools/api/rows/row_writer.h"
#include "tools/api/steps/operators.h"

namespace jaldi {
namespace {

// The size of the user's values is unknown, so their number is bounded too.
constexpr std::size_t kMostCombinedGroups = 1 << 21;
constexpr std::size_t kAssumedValueBytes = 32;
// Combining only saves work, so it leaves most of the budget to what cannot do without.
constexpr std::size_t kCombinersShareOfBudget = 4;

class CombiningOperator final : public Operator {
 public:
  explicit CombiningOperator(const UserStep& step)
      : step_(step),
        resources_(step.vertex.resources),
        writer_(*step.recipe.input, schema_of(*step.recipe.input, {})),
        memory_(*resources_.memory) {}

  Demand push(const Batch& input, Emitter& out) override {
    if (emitted_ == 0) {
      add(input);
      if (has_room()) return Demand::kMore;
    }
    return emit_some(out) ? Demand::kAgain : Demand::kMore;
  }

  Demand finish(Emitter& out) override {
    return groups_ && emit_some(out) ? Demand::kAgain : Demand::kEnough;
  }

 private:
  void add(const Batch& input) {
    if (!groups_) {
      std::vector<Type> key_types;
      for (const Field& key : step_.keys.schema) key_types.push_back(key.type);
      groups_ = std::make_unique<GroupTable>(key_types);
      combiner_ = step_.call(step_.recipe.make_combiner);
    }
    const GroupId* groups = groups_->find_or_add(step_.keys.of(input).columns, input.rows);
    const SharedCells values = bind_cells(*step_.recipe.input, step_.values.schema, step_.values.of(input));
    step_.call([&] { combiner_->add(*values, {groups, input.rows}, groups_->size()); });
  }

  bool has_room() {
    const std::size_t bytes = groups_->allocated_bytes() + groups_->size() * kAssumedValueBytes;
    const std::size_t share = resources_.memory->limit() / kCombinersShareOfBudget / resources_.pool->size();
    return groups_->size() < kMostCombinedGroups && bytes <= share && memory_.try_resize(bytes);
  }

  /// Returns whether more is left.
  bool emit_some(Emitter& out) {
    const std::size_t count = std::min(resources_.batch_rows(), groups_->size() - emitted_);
    const Batch values = step_.call([&] {
      combiner_->write(emitted_, count, writer_.start(count));
      return writer_.finish(count);
    });
    Batch rows{groups_->keys({emitted_, count}), count};
    rows.columns.insert(rows.columns.end(), values.columns.begin(), values.columns.end());
    out.emit(std::move(rows));
    emitted_ += count;
    if (emitted_ < groups_->size()) return true;
    emitted_ = 0;
    groups_.reset();
    combiner_.reset();
    memory_.resize(0);
    return false;
  }

  const UserStep& step_;
  const Resources& resources_;
  RowWriter writer_;
  Reservation memory_;
  std::unique_ptr<GroupTable> groups_;
  std::unique_ptr<api::detail::Combiner> combiner_;
  std::size_t emitted_ = 0;
};

}  // namespace

std::unique_ptr<Operator> make_combining_operator(const UserStep& step) {
  return std::make_unique<CombiningOperator>(step);
}

}  // namespace jaldi
