#pragma once

#include <mutex>

#include "operators/join/join_table.h"
#include "operators/join/spilled_side.h"
#include "operators/pipeline/warm_input.h"

namespace jaldi {

/// Reads a join's build edge into a table, or to disk if it does not fit in its share of the budget.
class BuildSide {
 public:
  /// Only the side that all tasks share, from a broadcast, is given `warm`.
  BuildSide(std::shared_ptr<const JoinSpec> spec, const VertexContext& vertex, WarmInput* warm = nullptr);

  /// The first round reads the edge.
  std::optional<Round> next_round();

  /// After the last round: null if the rows were spilled.
  [[nodiscard]] JoinTable* table() { return built_ ? &built_->table : nullptr; }
  [[nodiscard]] const SpilledSide& spilled() const { return spilled_; }

 private:
  class Collector;
  enum class State { kUnread, kRead, kFinishing };
  /// It may outlast the run.
  struct Built {
    std::shared_ptr<const JoinSpec> spec;
    JoinTable table;
  };

  Round collecting_round(std::optional<std::string> input);
  void add_chunk(Batch chunk);
  std::optional<Batch> take_chunk_to_spill();
  bool try_use_warm_table();
  bool try_plan_table();
  void settle_memory();

  const std::shared_ptr<const JoinSpec> owned_spec_;
  const JoinSpec& spec_;
  const VertexContext& vertex_;
  WarmInput* const warm_;
  /// The rest of the budget is for the stages and vertices that run at the same time.
  std::size_t most_bytes_;
  State state_ = State::kUnread;
  std::atomic<bool> spills_;
  std::mutex mutex_;
  BuildRows rows_;
  Reservation memory_;
  SpilledSide spilled_;
  std::shared_ptr<Built> built_;
  JobSequence jobs_;
};

}  // namespace jaldi
