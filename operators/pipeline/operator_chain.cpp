#include "operators/pipeline/operator_chain.h"

namespace jaldi {

OperatorChain::OperatorChain(std::vector<std::unique_ptr<Operator>> operators, std::size_t first_stage,
                             std::atomic<std::size_t>& first_needed)
    : links_(operators.size()), first_stage_(first_stage), first_needed_(first_needed) {
  for (std::size_t i = 0; i < operators.size(); ++i) links_[i].worker = std::move(operators[i]);
}

void OperatorChain::Link::emit(Batch batch) {
  if (batch.rows == 0) return;
  if (input) internal_error("an operator emitted two batches in one call");
  input = std::move(batch);
}

Demand OperatorChain::push(const Batch& input, Outputs& out) {
  if (!advance(out)) return Demand::kAgain;
  if (first_live_ == 0 && !input_used_up_) {
    const Demand demand = links_[0].worker->push(input, emitter_after(0, out));
    if (demand == Demand::kEnough) return Demand::kEnough;
    input_used_up_ = demand == Demand::kMore;
    if (!advance(out) || !input_used_up_) return Demand::kAgain;
  }
  input_used_up_ = false;
  return first_live_ == 0 ? Demand::kMore : Demand::kEnough;
}

Demand OperatorChain::finish(Outputs& out) {
  if (!advance(out)) return Demand::kAgain;
  if (first_live_ == links_.size()) return Demand::kEnough;
  if (links_[first_live_].worker->finish(emitter_after(first_live_, out)) != Demand::kAgain) {
    links_[first_live_++].worker.reset();
  }
  advance(out);
  return Demand::kAgain;
}

bool OperatorChain::advance(Outputs& out) {
  drop_unneeded_links();
  // The deepest batch goes first, so that no link is asked for another while its last one waits.
  std::size_t calls = 0;
  for (std::size_t end = links_.size(); end > first_live_;) {
    Link& link = links_[end - 1];
    if (!link.input) {
      --end;
      continue;
    }
    if (calls++ == links_.size()) return false;
    const Demand demand = link.worker->push(*link.input, emitter_after(end - 1, out));
    if (demand != Demand::kAgain) link.input.reset();
    if (demand == Demand::kEnough) note_enough(end - 1);
    end = std::min(end + 1, links_.size());
  }
  return true;
}

void OperatorChain::note_enough(std::size_t link) {
  std::size_t needed = first_needed_;
  while (needed < first_stage_ + link && !first_needed_.compare_exchange_weak(needed, first_stage_ + link)) {
  }
  drop_unneeded_links();
}

void OperatorChain::drop_unneeded_links() {
  for (; first_stage_ + first_live_ < first_needed_; ++first_live_) {
    links_[first_live_].input.reset();
    links_[first_live_].worker.reset();
  }
}

Emitter& OperatorChain::emitter_after(std::size_t link, Outputs& out) {
  return link + 1 < links_.size() ? static_cast<Emitter&>(links_[link + 1]) : out;
}

}  // namespace jaldi
