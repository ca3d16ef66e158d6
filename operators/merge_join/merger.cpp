#include "operators/merge_join/merger.h"

#include <numeric>
#include <utility>

#include "runtime/columns/padding.h"
#include "runtime/columns/tabulate.h"

namespace jaldi {
namespace {

template <typename Flags>
std::vector<RowId> rows_where(const Flags& matched, bool wanted, RowId first = 0) {
  std::vector<RowId> rows;
  for (RowId row = first; row < matched.size(); ++row) {
    if (static_cast<bool>(matched[row]) == wanted) rows.push_back(row);
  }
  return rows;
}

bool is_one_stretch(RowIds rows) {
  RowId gaps = 0;
  for (std::size_t i = 1; i < rows.size(); ++i) gaps |= rows[i] - rows[i - 1] - 1;
  return gaps == 0;
}

}  // namespace

Merger::Merger(const MergeJoinSpec& spec, const VertexContext& vertex, SideInput& side)
    : spec_(spec),
      join_(spec.join),
      batch_rows_(vertex.resources.batch_rows()),
      probe_columns_(join_.probe_columns),
      build_columns_(join_.build_columns),
      probe_order_("the probe rows"),
      build_order_("the rows of '" + join_.build_vertex + "'"),
      side_(side),
      window_(vertex) {
  if (join_.condition) condition_.emplace(join_.condition);
}

void Merger::add_build(const Batch& input) {
  window_.push_back({build_columns_.evaluate(input), input.rows});
}

Demand Merger::probe(const Batch& input, Emitter& out) {
  if (!probe_) {
    probe_.emplace(Batch{probe_columns_.evaluate(input), input.rows}, spec_.probe_keys, spec_.order);
    probe_order_.check(*probe_);
    if (join_.tracks_probe_rows()) probe_matched_.assign(input.rows, 0);
    firsts_.resize(input.rows);
    next_unpadded_ = 0;
    page_ = 0;
  }
  if (probe_->size() > 0 && (awaits_page() || meet_page(out))) return Demand::kAgain;
  end_probe_batch(out);
  return Demand::kMore;
}

Demand Merger::finish(Emitter& out) {
  page_ = 0;
  if (awaits_page()) return Demand::kAgain;
  if (window_.size() == 0) return Demand::kEnough;
  load_page();
  retire_page(out);
  return Demand::kAgain;
}

bool Merger::awaits_page() {
  if (page_ < window_.size() || has_build_ended_) return false;
  if (!std::exchange(has_asked_, true)) side_.is_wanted = true;
  if (side_.is_wanted) return true;
  has_asked_ = false;
  has_build_ended_ = side_.rows.rows == 0;
  if (!has_build_ended_) add_build(std::exchange(side_.rows, {}));
  return false;
}

void Merger::load_page() {
  const std::size_t number = window_.popped() + page_;
  if (std::exchange(loaded_page_, number) == number) return;
  build_.emplace(window_.read(page_), spec_.build_keys, spec_.order);
  if (number == checked_pages_) {
    build_order_.check(*build_);
    ++checked_pages_;
  }
  if (build_->size() > 0) index_.reset(*build_);
}

bool Merger::meet_page(Emitter& out) {
  if (page_ == window_.size()) return false;
  load_page();
  std::weak_ordering order = std::weak_ordering::less;
  if (build_->size() > 0) {
    if (!meeting_) begin_meeting();
    if (match_some(out)) return true;
    meeting_.reset();
    order = build_->compare(build_->size() - 1, *probe_, probe_->size() - 1);
  }
  if (order > 0 || (order == 0 && join_.tests_probe_rows() && !condition_)) return false;
  if (order < 0 && page_ == 0) {
    retire_page(out);
  } else {
    ++page_;
  }
  return true;
}

void Merger::begin_meeting() {
  const RowId last = build_->size() - 1;
  meeting_ = {probe_->lower_bound(*build_, 0), probe_->upper_bound(*build_, last),
              probe_->lower_bound(*build_, last)};
  index_.find(*probe_, meeting_->next, meeting_->end, firsts_.data());
}

bool Merger::match_some(Emitter& out) {
  const bool yields_pairs = !join_.tests_probe_rows() && !join_.tests_build_rows();
  if (!yields_pairs && !condition_) mark_shared_keys();
  if (meeting_->next == meeting_->end) return false;
  index_.has_unique_keys() ? take_unique_pairs() : take_pairs();
  probe_->to_rows(pairs_.probe);
  build_->to_rows(pairs_.build);
  keep_matches();
  if (join_.pads_probe_rows()) pad_probe_rows(std::min(meeting_->next, meeting_->first_unsettled));
  if (yields_pairs) out.emit(assemble(join_.output, pairs_));
  return true;
}

void Merger::take_unique_pairs() {
  const RowId end = meeting_->end;
  const RowId begin = std::exchange(meeting_->next, end);
  pairs_.probe.resize(end - begin);
  pairs_.build.resize(end - begin);
  RowId* probe = pairs_.probe.data();
  RowId* build = pairs_.build.data();
  const RowId* firsts = firsts_.data();
  std::size_t count = 0;
  for (RowId position = begin; position < end; ++position) {
    const RowId first = firsts[position];
    probe[count] = position;
    build[count] = first;
    count += first != KeyIndex::kNone;
  }
  pairs_.probe.resize(count);
  pairs_.build.resize(count);
}

void Merger::take_pairs() {
  pairs_.probe.clear();
  pairs_.build.clear();
  auto& [next, end, first_unsettled, taken] = *meeting_;
  for (; next < end; ++next, taken = 0) {
    const RowId first = firsts_[next];
    if (first == KeyIndex::kNone || (join_.tests_probe_rows() && probe_matched_[probe_->row(next)])) continue;
    for (const RowId run_end = index_.run_end(first); first + taken < run_end; ++taken) {
      if (pairs_.probe.size() == batch_rows_) return;
      pairs_.probe.push_back(next);
      pairs_.build.push_back(first + taken);
    }
  }
}

void Merger::mark_shared_keys() {
  std::vector<bool>& build_matched = window_.matched(page_);
  for (RowId& next = meeting_->next; next < meeting_->end; ++next) {
    const RowId first = firsts_[next];
    if (first == KeyIndex::kNone) continue;
    if (join_.tests_probe_rows()) {
      probe_matched_[probe_->row(next)] = 1;
    } else if (!build_matched[build_->row(first)]) {
      for (RowId at = first; at < index_.run_end(first); ++at) build_matched[build_->row(at)] = true;
    }
  }
}

void Merger::keep_matches() {
  if (condition_ && !pairs_.probe.empty()) {
    Pairs kept;
    for (const RowId pair : condition_->select(assemble(join_.condition_inputs, pairs_))) {
      kept.probe.push_back(pairs_.probe[pair]);
      kept.build.push_back(pairs_.build[pair]);
    }
    pairs_ = std::move(kept);
  }
  if (join_.tracks_probe_rows()) {
    for (const RowId row : pairs_.probe) {
      if (std::exchange(probe_matched_[row], 1) && join_.type == JoinType::kSingle)
        throw Error(ErrorCode::kData, "a scalar subquery yields more than one row");
    }
  }
  if (join_.tracks_build_rows()) {
    std::vector<bool>& matched = window_.matched(page_);
    for (const RowId row : pairs_.build) matched[row] = true;
  }
}

void Merger::pad_probe_rows(RowId settled) {
  const RowId settled_row = settled < probe_->size() ? probe_->row(settled) : probe_->batch().rows;
  Pairs all;
  const auto pad_until = [&](RowId end) {
    for (; next_unpadded_ < end; ++next_unpadded_) {
      if (probe_matched_[next_unpadded_]) continue;
      all.probe.push_back(next_unpadded_);
      all.build.push_back(kPaddingRow);
    }
  };
  for (std::size_t pair = 0; pair < pairs_.probe.size(); ++pair) {
    pad_until(std::min(pairs_.probe[pair], settled_row));
    all.probe.push_back(pairs_.probe[pair]);
    all.build.push_back(pairs_.build[pair]);
  }
  pad_until(settled_row);
  pairs_ = std::move(all);
}

void Merger::retire_page(Emitter& out) {
  if (join_.tracks_build_rows()) {
    const bool wanted = join_.type == JoinType::kBuildSemi;
    out.emit(assemble(join_.output, {.build = rows_where(window_.matched(0), wanted)}));
  }
  window_.pop_front();
}

void Merger::end_probe_batch(Emitter& out) {
  if (join_.type == JoinType::kMark) {
    Pairs all{.probe = std::vector<RowId>(probe_matched_.size())};
    std::iota(all.probe.begin(), all.probe.end(), 0);
    out.emit(assemble(join_.output, all));
  } else if (join_.tracks_probe_rows()) {
    const bool wanted = join_.type == JoinType::kProbeSemi;
    out.emit(assemble(join_.output, {.probe = rows_where(probe_matched_, wanted, next_unpadded_)}));
  }
  probe_.reset();
}

Batch Merger::assemble(std::span<const JoinColumn> columns, const Pairs& pairs) const {
  Batch batch{.rows = std::max(pairs.probe.size(), pairs.build.size())};
  if (batch.rows == 0) return batch;
  const bool slices_probe = !pairs.probe.empty() && is_one_stretch(pairs.probe);
  const auto column_at = [&](JoinSide side, std::size_t position) {
    if (side == JoinSide::kMark) {
      return tabulate_column<std::int8_t>(TypeKind::kBoolean, batch.rows, {},
                                          [&](std::size_t row) { return probe_matched_[row]; });
    }
    const bool is_probe = side == JoinSide::kProbe;
    const RowIds rows = is_probe ? pairs.probe : pairs.build;
    const Type& type = (is_probe ? join_.probe_columns : join_.build_columns)[position].type();
    if (rows.empty()) return Column::constant(type, Value(), batch.rows);
    const Column& column = (is_probe ? *probe_ : *build_).batch().columns[position];
    if (is_probe) return slices_probe ? slice(column, rows.front(), rows.size()) : take(column, rows);
    return join_.pads_probe_rows() ? take_padded(column, rows) : take(column, rows);
  };
  for (const auto& [side, position] : columns) batch.columns.push_back(column_at(side, position));
  return batch;
}

}  // namespace jaldi
