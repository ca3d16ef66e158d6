#include "operators/merge_join/keyed_rows.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "operators/expression/expr_text.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

std::string key_text(const Batch& keys, std::size_t row) {
  std::vector<std::string> values;
  for (const Column& key : keys.columns)
    values.push_back(to_sql(Expr::literal(key.value_at(row), key.type()), {}));
  return "(" + join(values, ", ") + ")";
}

}  // namespace

KeyedRows::KeyedRows(Batch whole, std::span<const std::size_t> key_columns, const RowOrder& order)
    : batch(std::move(whole)), rows(batch.rows) {
  std::iota(rows.begin(), rows.end(), 0);
  Batch columns{.rows = batch.rows};
  for (const std::size_t position : key_columns) {
    const Column& key = columns.columns.emplace_back(batch.columns[position]);
    if (key.may_have_nulls()) std::erase_if(rows, [&](RowId row) { return key.is_null(row); });
  }
  keys = order.with_prefixes(rows.size() == batch.rows ? std::move(columns) : take(columns, rows));
}

void OrderCheck::check(const PrefixedBatch& keys) {
  const std::size_t rows = keys.batch.rows;
  if (rows == 0) return;
  if (previous_.batch.rows > 0) check_pair(previous_, 0, keys, 0);
  for (std::size_t row = 1; row < rows; ++row) {
    if (keys.prefixes[row - 1] >= keys.prefixes[row]) check_pair(keys, row - 1, keys, row);
  }
  previous_ = {slice(keys.batch, rows - 1, 1), {keys.prefixes.back()}};
}

void OrderCheck::check_pair(const PrefixedBatch& earlier, std::size_t earlier_row, const PrefixedBatch& later,
                            std::size_t later_row) const {
  if (order_.compare(earlier, earlier_row, later, later_row) <= 0) return;
  throw Error(ErrorCode::kData,
              side_ + " are not sorted by the merge join's keys: " + key_text(later.batch, later_row) +
                  " follows " + key_text(earlier.batch, earlier_row),
              {}, "give their edge a sort, or use hash_join");
}

SharedKeys::SharedKeys(const RowOrder& order, const PrefixedBatch& probe, const PrefixedBatch& build)
    : order_(order), probe_(probe), build_(build) {
  probe_run.begin = probe_run.end = first_not_before(probe, build);
  build_run.begin = build_run.end = first_not_before(build, probe);
}

bool SharedKeys::next() {
  std::size_t probe = probe_run.end;
  std::size_t build = build_run.end;
  while (probe < probe_.batch.rows && build < build_.batch.rows) {
    const std::weak_ordering order = order_.compare(probe_, probe, build_, build);
    if (order == 0) {
      probe_run = run_from(probe_, probe);
      build_run = run_from(build_, build);
      return true;
    }
    ++(order < 0 ? probe : build);
  }
  return false;
}

std::size_t SharedKeys::first_not_before(const PrefixedBatch& side, const PrefixedBatch& other) const {
  const auto rows = std::views::iota(RowId{0}, static_cast<RowId>(side.batch.rows));
  const auto is_before = [&](RowId row) { return order_.compare(side, row, other, 0) < 0; };
  return std::ranges::partition_point(rows, is_before) - rows.begin();
}

SharedKeys::Run SharedKeys::run_from(const PrefixedBatch& side, std::size_t begin) const {
  std::size_t end = begin + 1;
  while (end < side.batch.rows && order_.compare(side, begin, side, end) == 0) ++end;
  return {begin, end};
}

}  // namespace jaldi
