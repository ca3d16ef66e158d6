#include "operators/join/matcher.h"

#include <utility>

#include "runtime/columns/equal_rows.h"

namespace jaldi {
namespace {

template <typename IsWanted>
Pairs keep_pairs(Pairs pairs, IsWanted is_wanted) {
  std::size_t kept = 0;
  for (std::size_t pair = 0; pair < pairs.count; ++pair) {
    const RowId probe = pairs.probe[pair];
    const RowId build = pairs.build[pair];
    pairs.probe[kept] = probe;
    pairs.build[kept] = build;
    kept += is_wanted(probe, build);
  }
  return {pairs.probe, pairs.build, kept};
}

/// Writes whole blocks, into the padding if need be, so that short groups cost no mispredicted branch.
void append_group(Pairs& pairs, RowId probe_row, RowId first, RowId count) {
  constexpr RowId kBlock = 8;
  static_assert(kBlock * sizeof(RowId) <= Buffer::kPadding);
  RowId* __restrict probe = pairs.probe + pairs.count;
  RowId* __restrict build = pairs.build + pairs.count;
  pairs.count += count;
  for (const RowId end = first + count; first < end; first += kBlock, probe += kBlock, build += kBlock) {
    for (RowId member = 0; member < kBlock; ++member) probe[member] = probe_row;
    for (RowId member = 0; member < kBlock; ++member) build[member] = first + member;
  }
}

}  // namespace

Batch gather_pairs(std::span<const JoinColumn> columns, const Batch& probe, const KeyTable& table,
                   const Pairs& pairs, bool is_whole_probe) {
  Batch probe_part{.rows = probe.rows};
  for (const JoinColumn& column : columns) {
    if (column.side == JoinSide::kProbe) probe_part.columns.push_back(probe.columns[column.position]);
  }
  if (!is_whole_probe) probe_part = take(probe_part, {pairs.probe, pairs.count});
  Batch result{.rows = pairs.count};
  result.columns.reserve(columns.size());
  auto next_probe_column = probe_part.columns.begin();
  Buffer indices;
  for (const JoinColumn& column : columns) {
    if (column.side == JoinSide::kProbe) {
      result.columns.push_back(std::move(*next_probe_column++));
      continue;
    }
    if (!indices) indices = Buffer::copy_of(RowIds(pairs.build, pairs.count));
    result.columns.push_back(Column::dictionary(table.column(column.position), indices, pairs.count));
  }
  return result;
}

Matcher::Matcher(const JoinSpec& spec, const KeyTable& table, std::size_t batch_rows)
    : spec_(spec), table_(table), batch_rows_(batch_rows), ends_(batch_rows) {
  if (spec.condition) condition_.emplace(spec.condition);
}

void Matcher::start(const Batch& probe) {
  probe_ = &probe;
  table_.find(probe, hits_, ends_.data());
  next_hit_ = 0;
  is_fresh_ = true;
}

Pairs Matcher::next_pairs() { return test(next_candidates()); }

Pairs Matcher::next_candidates() {
  if (table_.is_unique()) {
    next_hit_ = hits_.count;
    return {hits_.rows, hits_.slots, hits_.count};
  }
  Pairs pairs{probe_room_.get(batch_rows_), build_room_.get(batch_rows_)};
  const RowId* rows = hits_.rows;
  const RowId* ends = ends_.data();
  RowId* begins = hits_.slots;
  const std::size_t capacity = batch_rows_;
  std::size_t hit = next_hit_;
  for (const std::size_t hits = hits_.count; hit < hits; ++hit) {
    const RowId wanted = ends[hit] - begins[hit];
    const RowId count = std::min<std::size_t>(wanted, capacity - pairs.count);
    append_group(pairs, rows[hit], begins[hit], count);
    if (count < wanted) {
      begins[hit] += count;
      break;
    }
  }
  next_hit_ = hit;
  return pairs;
}

Pairs Matcher::first_candidates_of_each() {
  Pairs pairs{probe_room_.get(batch_rows_), build_room_.get(batch_rows_)};
  const std::size_t share = batch_rows_ / hits_.count;
  for (std::size_t hit = 0; hit < hits_.count; ++hit) {
    const RowId count = std::min<std::size_t>(ends_[hit] - hits_.slots[hit], share);
    append_group(pairs, hits_.rows[hit], hits_.slots[hit], count);
    hits_.slots[hit] += count;
  }
  return pairs;
}

Pairs Matcher::test(Pairs pairs) {
  for (const JoinKey& key : table_.unchecked_keys()) {
    // NULL equals NULL here, since rows that must not match on it have no code.
    pairs.count = keep_equal_rows(probe_->columns[key.probe], pairs.probe, table_.column(key.build),
                                  pairs.build, pairs.count);
  }
  if (!condition_ || pairs.count == 0) return pairs;
  const bool is_whole_probe = table_.is_unique() && pairs.count == probe_->rows;
  const Batch inputs = gather_pairs(spec_.condition_inputs, *probe_, table_, pairs, is_whole_probe);
  std::size_t kept = 0;
  for (const RowId pair : condition_->select(inputs)) {
    pairs.probe[kept] = pairs.probe[pair];
    pairs.build[kept++] = pairs.build[pair];
  }
  return {pairs.probe, pairs.build, kept};
}

void Matcher::flag_probe_rows(Outcome* outcomes, Outcome outcome) {
  const auto raise = [=](const Pairs& pairs) {
    for (const RowId row : RowIds(pairs.probe, pairs.count)) outcomes[row] = std::max(outcomes[row], outcome);
  };
  if (!must_test()) {
    raise({hits_.rows, nullptr, hits_.count});
    next_hit_ = hits_.count;
  } else if (table_.is_unique()) {
    raise(next_pairs());
  } else if (!is_done()) {
    raise(test(first_candidates_of_each()));
    keep_hits([&](std::size_t hit) {
      return (outcomes[hits_.rows[hit]] < outcome) & (hits_.slots[hit] < ends_[hit]);
    });
  }
}

void Matcher::flag_build_rows(MatchFlags& flags) {
  if (!table_.is_unique() && !must_test()) {
    for (; next_hit_ < hits_.count; ++next_hit_) {
      if (flags.is_set(hits_.slots[next_hit_])) continue;
      for (RowId row = hits_.slots[next_hit_]; row < ends_[next_hit_]; ++row) flags.set(row);
    }
    return;
  }
  if (!table_.is_unique() && std::exchange(is_fresh_, false)) {
    for (std::size_t hit = 0; hit < hits_.count; ++hit) {
      hits_.slots[hit] = flags.skip_set_rows(hits_.slots[hit], ends_[hit]);
    }
  }
  const Pairs pairs =
      test(keep_pairs(next_candidates(), [&](RowId /*probe*/, RowId build) { return !flags.is_set(build); }));
  for (const RowId row : RowIds(pairs.build, pairs.count)) flags.set(row);
}

}  // namespace jaldi
