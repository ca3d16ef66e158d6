#include "operators/join/spilled_join.h"

#include <utility>

#include "operators/join/prober.h"

namespace jaldi {
namespace {

/// About the most that rows take while they become a table: themselves, their copy and an index.
std::size_t table_cost(std::size_t rows, std::size_t bytes) {
  constexpr std::size_t kIndexBytesPerRow = 28;
  return 2 * bytes + kIndexBytesPerRow * rows;
}

struct SpilledSides {
  const JoinSpec& spec;
  const SpilledSide& build;
  const SpilledSide& probe;
  const Resources& resources;
  /// What one driver's table may cost.
  std::size_t block_bytes;
  std::atomic<std::size_t> next_partition = 0;
};

class PartitionJoiner final : public Operator {
 public:
  explicit PartitionJoiner(std::shared_ptr<SpilledSides> sides)
      : sides_(std::move(sides)),
        spec_(sides_->spec),
        batch_rows_(sides_->resources.batch_rows()),
        block_(spec_),
        table_memory_(*sides_->resources.memory),
        outcome_memory_(*sides_->resources.memory) {}

  Demand finish(Emitter& out) override {
    switch (state_) {
      case State::kClaiming: return claim_partition() ? Demand::kAgain : Demand::kEnough;
      case State::kLoading: load_page(); break;
      case State::kBuilding: build(); break;
      case State::kProbing: probe(out); break;
      case State::kEnding: end_block(out); break;
    }
    return Demand::kAgain;
  }

 private:
  enum class State { kClaiming, kLoading, kBuilding, kProbing, kEnding };

  bool claim_partition() {
    const std::size_t index = sides_->next_partition++;
    if (index >= SpilledSide::kPartitions) return false;
    build_ = &sides_->build.partition(index);
    probe_ = &sides_->probe.partition(index);
    if (build_->rows == 0 && !spec_.yields_unmatched_probe_rows()) return true;
    if (probe_->rows == 0 && !spec_.yields_unmatched_build_rows()) return true;
    next_build_page_ = 0;
    outcomes_ = {};
    outcome_memory_.resize(0);
    state_ = State::kLoading;
    return true;
  }

  [[nodiscard]] bool is_last_block() const { return next_build_page_ == build_->pages.size(); }

  void load_page() {
    if (!is_last_block())
      block_.append(BuildRows(spec_, sides_->build.read(build_->pages[next_build_page_++])));
    if (reserve_block() && !is_last_block()) return;
    if (!is_last_block() && spec_.tracks_probe_rows()) {
      outcomes_.resize(probe_->rows);
      outcome_memory_.resize(outcomes_.size());
    }
    table_.emplace(spec_, std::exchange(block_, BuildRows(spec_)), sides_->block_bytes / 8);
    table_->add_jobs(jobs_);
    state_ = State::kBuilding;
  }

  /// False if the block should grow no further. Part of its share is taken even from a spent budget,
  /// because tiny blocks would make the join quadratic.
  bool reserve_block() {
    const std::size_t cost = table_cost(block_.rows, block_.bytes);
    const bool is_granted = table_memory_.try_resize(cost);
    table_memory_.resize(cost);
    return cost < (is_granted ? sides_->block_bytes : sides_->block_bytes / 4) &&
           block_.rows < BuildRows::kMaxRows / 2;
  }

  void build() {
    if (jobs_.run_piece()) return;
    table_memory_.resize(table_->bytes());
    prober_.emplace(spec_, *table_, batch_rows_);
    next_probe_page_ = 0;
    next_probe_row_ = 0;
    state_ = State::kProbing;
  }

  void probe(Emitter& out) {
    if (prober_->is_done()) {
      if (next_probe_page_ == probe_->pages.size()) {
        state_ = State::kEnding;
        return;
      }
      Batch page = sides_->probe.read(probe_->pages[next_probe_page_++]);
      Outcome* outcomes = outcomes_.empty() ? nullptr : outcomes_.data() + next_probe_row_;
      next_probe_row_ += page.rows;
      prober_->start_block(std::move(page), outcomes, is_last_block());
    }
    prober_->step(out);
  }

  void end_block(Emitter& out) {
    if (spec_.tracks_build_rows() && table_->emit_build_rows(batch_rows_, out)) return;
    prober_.reset();
    table_.reset();
    table_memory_.resize(0);
    state_ = is_last_block() ? State::kClaiming : State::kLoading;
  }

  std::shared_ptr<SpilledSides> sides_;
  const JoinSpec& spec_;
  std::size_t batch_rows_;
  State state_ = State::kClaiming;

  const SpilledSide::Partition* build_ = nullptr;
  const SpilledSide::Partition* probe_ = nullptr;
  std::size_t next_build_page_ = 0;
  std::size_t next_probe_page_ = 0;
  std::size_t next_probe_row_ = 0;
  /// Empty if the partition is one block.
  std::vector<Outcome> outcomes_;

  BuildRows block_;
  std::optional<JoinTable> table_;
  JobSequence jobs_;
  std::optional<Prober> prober_;
  Reservation table_memory_;
  Reservation outcome_memory_;
};

}  // namespace

Round join_spilled_sides(const JoinSpec& spec, const SpilledSide& build, const SpilledSide& probe,
                         const Resources& resources) {
  std::size_t largest = 1;
  for (std::size_t index = 0; index < SpilledSide::kPartitions; ++index) {
    largest = std::max(largest, table_cost(build.partition(index).rows, build.partition(index).bytes));
  }
  // Fewer drivers with whole partitions beat more that read their probe rows again and again.
  const std::size_t share = resources.memory->limit() / 2;
  const std::size_t drivers = std::clamp<std::size_t>(share / largest, 1, thread_count(resources.settings));
  auto sides = std::make_shared<SpilledSides>(spec, build, probe, resources, share / drivers);
  return {.max_drivers = drivers,
          .make_operator = [sides] { return std::make_unique<PartitionJoiner>(sides); }};
}

}  // namespace jaldi
