#include "operators/pipeline/preparation.h"

#include <algorithm>
#include <utility>

namespace jaldi {
namespace {

class PreparationDriver final : public Driver {
 public:
  explicit PreparationDriver(const std::vector<Round>& rounds) {
    for (const Round& round : rounds) workers_.push_back({round.make_operator()});
  }

  Demand push(const Batch& input, Outputs& out) override {
    for (; pushing_ < workers_.size(); ++pushing_) {
      Worker& worker = workers_[pushing_];
      if (worker.had_enough) continue;
      const Demand demand = worker.work->push(input, out);
      if (demand == Demand::kAgain) return Demand::kAgain;
      worker.had_enough = demand == Demand::kEnough;
    }
    pushing_ = 0;
    return std::ranges::all_of(workers_, &Worker::had_enough) ? Demand::kEnough : Demand::kMore;
  }

  Demand finish(Outputs& out) override {
    if (workers_[finishing_].work->finish(out) != Demand::kAgain) ++finishing_;
    return finishing_ < workers_.size() ? Demand::kAgain : Demand::kEnough;
  }

 private:
  struct Worker {
    std::unique_ptr<Operator> work;
    bool had_enough = false;
  };

  std::vector<Worker> workers_;
  std::size_t pushing_ = 0;
  std::size_t finishing_ = 0;
};

}  // namespace

std::size_t input_index(const VertexContext& vertex, const std::string& producer) {
  return std::ranges::find(vertex.inputs, producer, &InputInfo::producer) - vertex.inputs.begin();
}

Preparation::Preparation(std::size_t stages, NextRound next_round, const VertexContext& vertex)
    : slots_(stages), next_round_(std::move(next_round)), vertex_(vertex) {}

bool Preparation::pull_instead(const Round& round) {
  if (!round.alternative) return false;
  const std::size_t input = input_index(vertex_, *round.input);
  const auto reads_it = [&](const Slot& slot) { return slot.round && slot.round->input == round.input; };
  if (!vertex_.inputs[input].can_be_pulled || std::ranges::count_if(slots_, reads_it) > 1) return false;
  round.alternative->input = input;
  side_inputs_.push_back(round.alternative);
  return true;
}

std::optional<Phase> Preparation::next_phase() {
  Phase phase;
  std::vector<Round> rounds;
  for (std::size_t stage = 0; stage < slots_.size(); ++stage) {
    Slot& slot = slots_[stage];
    if (!slot.round && !slot.ended) slot.round = next_round_(stage);
    slot.ended = !slot.round;
  }
  for (Slot& slot : slots_) {
    if (slot.round && rounds.empty() && pull_instead(*slot.round)) slot.round.reset();
    slot.ended = !slot.round;
    if (slot.ended || (!rounds.empty() && slot.round->input != rounds.front().input)) continue;
    phase.max_drivers = std::min(phase.max_drivers, slot.round->max_drivers);
    rounds.push_back(*std::exchange(slot.round, std::nullopt));
    if (!rounds.front().input) break;
  }
  if (rounds.empty()) return std::nullopt;
  if (const auto& producer = rounds.front().input) phase.input = input_index(vertex_, *producer);
  phase.make_driver = [rounds = std::move(rounds)] { return std::make_unique<PreparationDriver>(rounds); };
  return phase;
}

}  // namespace jaldi
