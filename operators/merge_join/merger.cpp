#include "operators/merge_join/merger.h"

#include <utility>

#include "runtime/columns/padding.h"

namespace jaldi {
namespace {

std::vector<RowId> rows_where(const std::vector<bool>& matched, bool wanted, RowId first = 0) {
  std::vector<RowId> rows;
  for (RowId row = first; row < matched.size(); ++row) {
    if (matched[row] == wanted) rows.push_back(row);
  }
  return rows;
}

}  // namespace

Merger::Merger(const MergeJoinSpec& spec, const VertexContext& vertex)
    : spec_(spec),
      join_(spec.join),
      batch_rows_(vertex.resources.batch_rows()),
      probe_columns_(join_.probe_columns),
      build_columns_(join_.build_columns),
      probe_order_(spec.order, "the probe rows"),
      build_order_(spec.order, "the rows of '" + join_.build_vertex + "'"),
      store_(vertex.resources, vertex.counters) {
  if (join_.condition) condition_.emplace(join_.condition);
}

void Merger::add_build(const Batch& input) {
  const KeyedRows rows({build_columns_.evaluate(input), input.rows}, spec_.build_keys, spec_.order);
  build_order_.check(rows.keys);
  if (rows.size() > 0 || join_.yields_unmatched_build_rows()) store_.add(compact(rows.batch));
}

void Merger::end_build() {
  for (SortedRun::Page& page : store_.take_pages()) pages_.push_back({std::move(page)});
}

Demand Merger::probe(const Batch& input, Emitter& out) {
  if (!probe_) {
    probe_.emplace(Batch{probe_columns_.evaluate(input), input.rows}, spec_.probe_keys, spec_.order);
    probe_order_.check(probe_->keys);
    probe_matched_.assign(input.rows, false);
    next_unsettled_ = 0;
    page_ = probe_->size() > 0 ? first_page_ : pages_.size();
  }
  if (meet_page(out)) return Demand::kAgain;
  end_probe_batch(out);
  return Demand::kMore;
}

Demand Merger::finish(Emitter& out) {
  page_ = first_page_;
  if (page_ == pages_.size()) return Demand::kEnough;
  load_page();
  retire_page(out);
  return Demand::kAgain;
}

void Merger::load_page() {
  if (std::exchange(loaded_page_, page_) == page_) return;
  build_ = {store_.read(pages_[page_].rows), spec_.build_keys, spec_.order};
  pages_[page_].matched.resize(build_.batch.rows);
}

std::weak_ordering Merger::compare_last_keys() const {
  return spec_.order.compare(build_.keys, build_.size() - 1, probe_->keys, probe_->size() - 1);
}

bool Merger::meet_page(Emitter& out) {
  if (page_ == pages_.size()) return false;
  load_page();
  if (build_.size() > 0) {
    if (!shared_) shared_.emplace(spec_.order, probe_->keys, build_.keys);
    const bool yields_pairs = !join_.tests_probe_rows() && !join_.tests_build_rows();
    Pairs pairs;
    if (!yields_pairs && !condition_) {
      mark_shared_keys();
    } else if (take_pairs(pairs)) {
      // Rows of the key in hand may yet find a match on the next page.
      const RowId settled = probe_->rows[shared_->probe_run.begin];
      keep_matches(pairs);
      if (join_.pads_probe_rows()) pairs = with_unmatched_probe_rows(pairs, settled);
      if (yields_pairs) out.emit(assemble(join_.output, pairs));
      return true;
    }
    shared_.reset();
    next_probe_ = 0;
  }
  const std::weak_ordering order = build_.size() > 0 ? compare_last_keys() : std::weak_ordering::less;
  if (order > 0 || (order == 0 && join_.tests_probe_rows() && !condition_)) return false;
  if (order < 0 && page_ == first_page_) retire_page(out);
  ++page_;
  return true;
}

bool Merger::take_pairs(Pairs& pairs) {
  const SharedKeys::Run& probe = shared_->probe_run;
  const SharedKeys::Run& build = shared_->build_run;
  while (pairs.probe.size() < batch_rows_) {
    if (probe.begin + next_probe_ == probe.end) {
      if (!shared_->next()) break;
      next_probe_ = 0;
    }
    pairs.probe.push_back(probe_->rows[probe.begin + next_probe_]);
    pairs.build.push_back(build_.rows[build.begin + next_build_]);
    if (build.begin + ++next_build_ < build.end) continue;
    next_build_ = 0;
    ++next_probe_;
  }
  return !pairs.probe.empty();
}

void Merger::mark_shared_keys() {
  const auto mark = [](SharedKeys::Run run, const KeyedRows& side, std::vector<bool>& matched) {
    for (std::size_t row = run.begin; row < run.end; ++row) matched[side.rows[row]] = true;
  };
  while (shared_->next()) {
    mark(shared_->probe_run, *probe_, probe_matched_);
    mark(shared_->build_run, build_, pages_[page_].matched);
  }
}

void Merger::keep_matches(Pairs& pairs) {
  if (condition_) {
    Pairs kept;
    for (const RowId pair : condition_->select(assemble(join_.condition_inputs, pairs))) {
      kept.probe.push_back(pairs.probe[pair]);
      kept.build.push_back(pairs.build[pair]);
    }
    pairs = std::move(kept);
  }
  if (join_.tracks_probe_rows()) {
    for (const RowId row : pairs.probe) probe_matched_[row] = true;
  }
  if (join_.tracks_build_rows()) {
    for (const RowId row : pairs.build) pages_[page_].matched[row] = true;
  }
}

Merger::Pairs Merger::with_unmatched_probe_rows(const Pairs& pairs, RowId settled) {
  Pairs all;
  const auto pad_until = [&](RowId end) {
    for (; next_unsettled_ < end; ++next_unsettled_) {
      if (probe_matched_[next_unsettled_]) continue;
      all.probe.push_back(next_unsettled_);
      all.build.push_back(kPaddingRow);
    }
  };
  for (std::size_t pair = 0; pair < pairs.probe.size(); ++pair) {
    pad_until(std::min(pairs.probe[pair], settled));
    all.probe.push_back(pairs.probe[pair]);
    all.build.push_back(pairs.build[pair]);
  }
  pad_until(settled);
  return all;
}

void Merger::retire_page(Emitter& out) {
  const Page page = std::exchange(pages_[first_page_++], {});
  if (!join_.tracks_build_rows()) return;
  out.emit(assemble(join_.output, {.build = rows_where(page.matched, join_.type == JoinType::kBuildSemi)}));
}

void Merger::end_probe_batch(Emitter& out) {
  if (join_.tracks_probe_rows()) {
    const bool wanted = join_.type == JoinType::kProbeSemi;
    out.emit(assemble(join_.output, {.probe = rows_where(probe_matched_, wanted, next_unsettled_)}));
  }
  probe_.reset();
}

Batch Merger::assemble(std::span<const JoinColumn> columns, const Pairs& pairs) const {
  Batch batch{.rows = std::max(pairs.probe.size(), pairs.build.size())};
  if (batch.rows == 0) return batch;
  for (const auto& [side, position] : columns) {
    const bool is_probe = side == JoinSide::kProbe;
    const RowIds rows = is_probe ? pairs.probe : pairs.build;
    const Type& type = (is_probe ? join_.probe_columns : join_.build_columns)[position].type();
    batch.columns.push_back(rows.empty()
                                ? Column::constant(type, Value(), batch.rows)
                                : take_padded((is_probe ? *probe_ : build_).batch.columns[position], rows));
  }
  return batch;
}

}  // namespace jaldi
