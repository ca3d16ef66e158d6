#include "operators/join/prober.h"

#include <utility>

namespace jaldi {
namespace {

/// The pass of a null-aware join in which probe rows with a NULL last key meet all build rows.
constexpr std::size_t kNullProbeKeyPass = 2;

Column mark_column(const Outcome* outcomes, std::size_t rows) {
  FlatParts parts{.values = Buffer::of<std::int8_t>(rows)};
  auto* marks = parts.values.data<std::int8_t>();
  for (std::size_t row = 0; row < rows; ++row) marks[row] = outcomes[row] == Outcome::kMatch;
  if (std::count(outcomes, outcomes + rows, Outcome::kUnknown) > 0) {
    parts.validity =
        make_bitmap_from(rows, [&](std::size_t row) { return outcomes[row] != Outcome::kUnknown; });
  }
  return Column::flat(TypeKind::kBoolean, rows, std::move(parts));
}

}  // namespace

Prober::Prober(const JoinSpec& spec, JoinTable& table, std::size_t batch_rows)
    : spec_(spec), table_(table), batch_rows_(batch_rows) {
  matchers_.reserve(table.key_tables().size());
  for (const KeyTable& key_table : table.key_tables()) matchers_.emplace_back(spec, key_table, batch_rows);
}

void Prober::start_block(Batch probe, Outcome* outcomes, bool is_last_block) {
  probe_ = std::move(probe);
  carried_outcomes_ = outcomes;
  is_last_block_ = is_last_block;
  piece_end_ = 0;
  state_ = State::kStarting;
}

void Prober::step(Emitter& out) {
  if (state_ == State::kStarting) start_piece();
  if (state_ == State::kMatching) {
    match(out);
    // A join that emits pairs has used up this call's batch.
    if (!spec_.tests_probe_rows()) return;
  }
  if (state_ == State::kConcluding) conclude(out);
}

void Prober::start_piece() {
  const std::size_t rows = std::min(batch_rows_, probe_.rows - piece_end_);
  piece_ = rows == probe_.rows ? std::exchange(probe_, {}) : slice(probe_, piece_end_, rows);
  if (carried_outcomes_) {
    outcomes_ = carried_outcomes_ + piece_end_;
  } else if (spec_.tracks_probe_rows()) {
    outcomes_ = outcome_room_.get(rows);
    std::fill_n(outcomes_, rows, Outcome::kNoMatch);
  }
  piece_end_ += rows;
  pass_ = 0;
  start_pass();
  state_ = State::kMatching;
}

void Prober::start_pass() {
  Matcher& matcher = matchers_[pass_];
  matcher.start(piece_);
  if (pass_ == 0) return;
  const Column& last_key = piece_.columns[spec_.keys.back().probe];
  matcher.keep_probe_rows([&](RowId row) {
    return outcomes_[row] == Outcome::kNoMatch && (pass_ != kNullProbeKeyPass || last_key.is_null(row));
  });
}

void Prober::end_piece() {
  piece_ = {};
  state_ = piece_end_ < probe_.rows ? State::kStarting : State::kDone;
  if (is_done()) probe_ = {};
}

void Prober::match(Emitter& out) {
  Matcher& matcher = matchers_[pass_];
  if (spec_.tests_probe_rows()) {
    matcher.flag_probe_rows(outcomes_, pass_ == 0 ? Outcome::kMatch : Outcome::kUnknown);
  } else if (spec_.tests_build_rows()) {
    matcher.flag_build_rows(table_.matched());
  } else {
    join_pairs(out);
  }
  if (state_ != State::kMatching || !matcher.is_done()) return;
  if (++pass_ == kNullProbeKeyPass && spec_.null_aware &&
      !piece_.columns[spec_.keys.back().probe].may_have_nulls()) {
    ++pass_;
  }
  if (pass_ < matchers_.size()) return start_pass();
  if (!spec_.tracks_probe_rows() || !is_last_block_) return end_piece();
  state_ = State::kConcluding;
}

void Prober::join_pairs(Emitter& out) {
  const Pairs pairs = matchers_[0].next_pairs();
  const bool is_unique = matchers_[0].table().is_unique();
  if (spec_.tracks_build_rows()) {
    for (const RowId row : RowIds(pairs.build, pairs.count)) table_.matched().set(row);
  }
  if (spec_.pads_probe_rows() && is_unique && !carried_outcomes_) {
    emit_pairs(pad_unique_pairs(pairs), true, out);
    return end_piece();
  }
  if (spec_.pads_probe_rows()) note_probe_matches(pairs);
  emit_pairs(pairs, is_unique, out);
}

void Prober::note_probe_matches(const Pairs& pairs) {
  const bool allows_one = spec_.type == JoinType::kSingle;
  Outcome* outcomes = outcomes_;
  for (const RowId row : RowIds(pairs.probe, pairs.count)) {
    if (allows_one && outcomes[row] == Outcome::kMatch) {
      throw Error(ErrorCode::kData, "a scalar subquery yields more than one row");
    }
    outcomes[row] = Outcome::kMatch;
  }
}

/// Every probe row once, so that the probe columns pass through untouched.
Pairs Prober::pad_unique_pairs(const Pairs& pairs) {
  RowId* build = build_room_.get(piece_.rows);
  std::fill_n(build, piece_.rows, table_.rows());
  for (std::size_t pair = 0; pair < pairs.count; ++pair) build[pairs.probe[pair]] = pairs.build[pair];
  return {nullptr, build, piece_.rows};
}

void Prober::conclude(Emitter& out) {
  if (spec_.type == JoinType::kMark) {
    out.emit(marked_piece());
  } else {
    Pairs pairs = probe_rows_with(spec_.type == JoinType::kProbeSemi ? Outcome::kMatch : Outcome::kNoMatch);
    if (spec_.pads_probe_rows()) {
      pairs.build = build_room_.get(pairs.count);
      std::fill_n(pairs.build, pairs.count, table_.rows());
    }
    emit_pairs(pairs, true, out);
  }
  end_piece();
}

Pairs Prober::probe_rows_with(Outcome outcome) {
  RowId* rows = probe_room_.get(piece_.rows);
  const Outcome* outcomes = outcomes_;
  std::size_t count = 0;
  for (std::size_t row = 0, end = piece_.rows; row < end; ++row) {
    rows[count] = row;
    count += outcomes[row] == outcome;
  }
  return {rows, nullptr, count};
}

Batch Prober::marked_piece() const {
  Batch batch{.rows = piece_.rows};
  for (const JoinColumn& column : spec_.output) {
    batch.columns.push_back(column.side == JoinSide::kMark ? mark_column(outcomes_, piece_.rows)
                                                           : piece_.columns[column.position]);
  }
  return batch;
}

void Prober::emit_pairs(const Pairs& pairs, bool has_distinct_probe_rows, Emitter& out) const {
  if (pairs.count == 0) return;
  const bool is_whole_probe = has_distinct_probe_rows && pairs.count == piece_.rows;
  out.emit(gather_pairs(spec_.output, piece_, matchers_[0].table(), pairs, is_whole_probe));
}

}  // namespace jaldi
