#pragma once

#include "operators/join/join_table.h"
#include "operators/join/matcher.h"

namespace jaldi {

/// Streams probe rows past a JoinTable and emits what the join's type makes of them. One driver owns it.
class Prober {
 public:
  Prober(const JoinSpec& spec, JoinTable& table, std::size_t batch_rows);

  /// Starts on rows that have the spec's probe columns, when the table is the whole build side.
  void start(Batch probe) { start_block(std::move(probe), nullptr, true); }
  /// The same when it is one of several blocks. `outcomes` carries each row's from block to block, and is
  /// needed only if the join tracks probe rows.
  void start_block(Batch probe, Outcome* outcomes, bool is_last_block);

  [[nodiscard]] bool is_done() const { return state_ == State::kDone; }
  /// Does a bounded amount of work, and emits at most one batch.
  void step(Emitter& out);

 private:
  enum class State { kStarting, kMatching, kConcluding, kDone };

  void start_piece();
  void start_pass();
  void end_piece();
  void match(Emitter& out);
  void join_pairs(Emitter& out);
  void note_probe_matches(const Pairs& pairs);
  Pairs pad_unique_pairs(const Pairs& pairs);
  void conclude(Emitter& out);
  Pairs probe_rows_with(Outcome outcome);
  [[nodiscard]] Batch marked_piece() const;
  void emit_pairs(const Pairs& pairs, bool has_distinct_probe_rows, Emitter& out) const;

  const JoinSpec& spec_;
  JoinTable& table_;
  std::size_t batch_rows_;
  /// One for each of the table's key tables; a piece makes a pass with each.
  std::vector<Matcher> matchers_;

  State state_ = State::kDone;
  Batch probe_;
  Outcome* carried_outcomes_ = nullptr;
  bool is_last_block_ = true;

  /// At most `batch_rows` of the probe rows.
  Batch piece_;
  std::size_t piece_end_ = 0;
  std::size_t pass_ = 0;
  Outcome* outcomes_ = nullptr;
  Scratch<Outcome> outcome_room_;
  Scratch<RowId> probe_room_;
  Scratch<RowId> build_room_;
};

}  // namespace jaldi
