#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "operators/pipeline/stage.h"

namespace jaldi {

/// The position of the edge from `producer` among the vertex's inputs.
std::size_t input_index(const VertexContext& vertex, const std::string& producer);

/// Turns the stages' preparation rounds into phases, in the order of the stages. An edge can be read only
/// once, so the rounds that want the same edge share one phase: a join's build and a scan's key filter.
class Preparation {
 public:
  using NextRound = std::function<std::optional<Round>(std::size_t stage)>;

  Preparation(std::size_t stages, NextRound next_round, const VertexContext& vertex);

  std::optional<Phase> next_phase();
  /// Those that stand in for rounds, once the phases have ended.
  [[nodiscard]] const std::vector<std::shared_ptr<SideInput>>& side_inputs() const { return side_inputs_; }

 private:
  struct Slot {
    std::optional<Round> round;
    bool ended = false;
  };

  bool pull_instead(const Round& round);

  std::vector<Slot> slots_;
  std::vector<std::shared_ptr<SideInput>> side_inputs_;
  NextRound next_round_;
  const VertexContext& vertex_;
};

}  // namespace jaldi
