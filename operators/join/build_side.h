#pragma once

#include <mutex>

#include "operators/join/join_table.h"
#include "operators/join/spilled_side.h"

namespace jaldi {

/// Reads a join's build edge into a table, or to disk if it does not fit in its share of the budget.
class BuildSide {
 public:
  BuildSide(const JoinSpec& spec, const VertexContext& vertex, bool is_broadcast);

  /// The first round reads the edge.
  std::optional<Round> next_round();

  /// After the last round: null if the rows were spilled.
  [[nodiscard]] JoinTable* table() { return table_ ? &*table_ : nullptr; }
  [[nodiscard]] const SpilledSide& spilled() const { return spilled_; }

 private:
  class Collector;
  enum class State { kUnread, kRead, kFinishing };

  Round collecting_round(std::optional<std::string> input);
  void add_chunk(Batch chunk);
  std::optional<Batch> take_chunk_to_spill();
  bool try_plan_table();
  void settle_memory();

  const JoinSpec& spec_;
  const VertexContext& vertex_;
  const bool is_broadcast_;
  /// The rest of the budget is for the stages and vertices that run at the same time.
  std::size_t most_bytes_;
  State state_ = State::kUnread;
  std::atomic<bool> spills_;
  std::mutex mutex_;
  BuildRows rows_;
  Reservation memory_;
  SpilledSide spilled_;
  std::optional<JoinTable> table_;
  JobSequence jobs_;
};

}  // namespace jaldi
