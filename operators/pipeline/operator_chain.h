#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "operators/pipeline/stage.h"

namespace jaldi {

/// Drives one operator of each stage, from the stage whose round it is to the last, and sends what the last
/// emits to the vertex's outputs.
class OperatorChain final : public Driver {
 public:
  /// `first_needed` is the task's first stage whose rows are still wanted; it rises when one has had enough.
  OperatorChain(std::vector<std::unique_ptr<Operator>> operators, std::size_t first_stage,
                std::atomic<std::size_t>& first_needed);

  Demand push(const Batch& input, Outputs& out) override;
  Demand finish(Outputs& out) override;

 private:
  struct Link final : Emitter {
    void emit(Batch batch) override;

    std::unique_ptr<Operator> worker;
    /// Emitted by the link before, and not yet used up.
    std::optional<Batch> input;
  };

  /// Moves the batches in flight on, for a bounded time. Returns whether none is left.
  bool advance(Outputs& out);
  void note_enough(std::size_t link);
  void drop_unneeded_links();
  Emitter& emitter_after(std::size_t link, Outputs& out);

  std::vector<Link> links_;
  std::size_t first_stage_;
  std::atomic<std::size_t>& first_needed_;
  /// The links before it have finished or been dropped.
  std::size_t first_live_ = 0;
  bool input_used_up_ = false;
};

}  // namespace jaldi
