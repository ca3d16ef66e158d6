#include "operators/join/block_join.h"

#include <utility>

namespace jaldi {

std::size_t table_cost(std::size_t rows, std::size_t bytes) {
  constexpr std::size_t kIndexBytesPerRow = 28;
  return 2 * bytes + kIndexBytesPerRow * rows;
}

BlockJoin::BlockJoin(const JoinSpec& spec, SpilledRows build, SpilledRows probe, std::size_t block_bytes,
                     const Resources& resources)
    : spec_(spec),
      build_(std::move(build)),
      probe_(std::move(probe)),
      block_bytes_(block_bytes),
      batch_rows_(resources.batch_rows()),
      outcome_memory_(*resources.memory),
      block_(spec) {}

bool BlockJoin::step(Emitter& out) {
  switch (state_) {
    case State::kLoading: load_page(); break;
    case State::kBuilding: build(); break;
    case State::kProbing: probe(out); break;
    case State::kEnding: return end_block(out);
  }
  return true;
}

void BlockJoin::load_page() {
  if (!is_last_block()) block_.append(BuildRows(spec_, build_.read(next_build_page_++)));
  const bool is_whole = table_cost(build_.rows, build_.bytes) <= block_bytes_;
  const bool has_room = is_whole || table_cost(block_.rows, block_.bytes) < block_bytes_;
  if (!is_last_block() && has_room && block_.rows < BuildRows::kMaxRows / 2) return;
  ++blocks_;
  table_.emplace(spec_, std::exchange(block_, BuildRows(spec_)), block_bytes_ / 8);
  table_->add_jobs(jobs_);
  state_ = State::kBuilding;
}

void BlockJoin::build() {
  if (jobs_.run_piece()) return;
  prober_.emplace(spec_, *table_, batch_rows_);
  next_probe_page_ = 0;
  state_ = State::kProbing;
}

void BlockJoin::probe(Emitter& out) {
  if (prober_->is_done()) {
    if (next_probe_page_ == probe_.pages.size()) {
      state_ = State::kEnding;
      return;
    }
    Batch page = probe_.read(next_probe_page_);
    Outcome* outcomes = outcomes_of_page(page.rows);
    ++next_probe_page_;
    prober_->start_block(std::move(page), outcomes, is_last_block());
  }
  prober_->step(out);
}

Outcome* BlockJoin::outcomes_of_page(std::size_t rows) {
  if (!spec_.tracks_probe_rows() || (blocks_ == 1 && is_last_block())) return nullptr;
  if (blocks_ == 1) {
    outcomes_.emplace_back(rows, Outcome::kNoMatch);
    outcome_memory_.resize(outcome_memory_.size() + rows);
  }
  return outcomes_[next_probe_page_].data();
}

bool BlockJoin::end_block(Emitter& out) {
  if (spec_.tracks_build_rows() && table_->emit_build_rows(batch_rows_, out)) return true;
  prober_.reset();
  table_.reset();
  state_ = State::kLoading;
  return !is_last_block();
}

}  // namespace jaldi
