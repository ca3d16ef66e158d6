#include "operators/merge_join/keyed_rows.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "operators/expression/expr_text.h"
#include "operators/scan/layout_error.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

RowOrder row_order_of(const std::vector<MergeOrder::Key>& keys) {
  std::vector<SortKey> sort_keys;
  for (const MergeOrder::Key& key : keys)
    sort_keys.push_back({sort_keys.size(), key.type, key.descending, !key.descending});
  return RowOrder(std::move(sort_keys));
}

bool is_held_as_integer(const Type& type) {
  const Storage storage = type.storage();
  return storage == Storage::kInt8 || storage == Storage::kInt16 || storage == Storage::kInt32 ||
         storage == Storage::kInt64;
}

Column numbers_of(const Column& key, bool descending) {
  const Column flat = key.flatten();
  if (flat.storage() == Storage::kInt64 && !descending) return flat;
  Buffer numbers = Buffer::of<std::int64_t>(flat.size());
  visit_primitive(flat.storage(), [&]<typename T>() {
    if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(std::int64_t)) {
      std::transform(flat.values<T>(), flat.values<T>() + flat.size(), numbers.data<std::int64_t>(),
                     [flip = -std::int64_t{descending}](T value) { return value ^ flip; });
    }
  });
  return Column::flat(TypeKind::kBigInt, flat.size(), {.values = std::move(numbers)});
}

bool never_falls(const std::int64_t* numbers, std::size_t count) {
  std::int64_t falls = 0;
  for (std::size_t i = 1; i < count; ++i) falls += numbers[i] < numbers[i - 1];
  return falls == 0;
}

std::string key_text(const Batch& key) {
  std::vector<std::string> values;
  for (const Column& column : key.columns)
    values.push_back(to_sql(Expr::literal(column.value_at(0), column.type()), {}));
  return "(" + join(values, ", ") + ")";
}

template <typename IsBefore>
RowId first_not(RowId count, IsBefore is_before) {
  const auto positions = std::views::iota(RowId{0}, count);
  return static_cast<RowId>(std::ranges::partition_point(positions, is_before) - positions.begin());
}

}  // namespace

MergeOrder::MergeOrder(std::vector<Key> merge_keys)
    : keys(std::move(merge_keys)),
      rows(row_order_of(keys)),
      is_numeric(keys.size() == 1 && !keys[0].null_safe && is_held_as_integer(keys[0].type)) {}

KeyedRows::KeyedRows(Batch whole, std::span<const std::size_t> key_columns, const MergeOrder& order)
    : order_(&order), batch_(std::move(whole)) {
  Batch keys{.rows = batch_.rows};
  std::vector<Column> strict;
  for (const std::size_t column : key_columns) {
    const Column& key = batch_.columns[column];
    if (key.may_have_nulls() && !order.keys[keys.columns.size()].null_safe) strict.push_back(key);
    keys.columns.push_back(key);
  }
  if (!strict.empty()) {
    rows_.resize(batch_.rows);
    std::iota(rows_.begin(), rows_.end(), 0);
    for (const Column& key : strict) std::erase_if(rows_, [&](RowId row) { return key.is_null(row); });
    if (rows_.size() < batch_.rows) keys = take(keys, rows_);
  }
  if (order.is_numeric) numbers_ = numbers_of(keys.columns[0], order.keys[0].descending);
  keys_ = order.is_numeric ? PrefixedBatch{std::move(keys)} : order.rows.with_prefixes(std::move(keys));
}

void KeyedRows::to_rows(std::span<RowId> positions) const {
  if (are_all_keyed()) return;
  for (RowId& position : positions) position = rows_[position];
}

RowId KeyedRows::lower_bound(const KeyedRows& other, RowId other_position) const {
  return first_not(size(), [&](RowId position) { return compare(position, other, other_position) < 0; });
}

RowId KeyedRows::upper_bound(const KeyedRows& other, RowId other_position) const {
  return first_not(size(), [&](RowId position) { return compare(position, other, other_position) <= 0; });
}

void OrderCheck::check(const KeyedRows& rows) {
  if (rows.size() == 0) return;
  if (previous_) check_pair(*previous_, 0, rows, 0);
  if (!rows.order().is_numeric || !never_falls(rows.numbers(), rows.size())) {
    for (RowId position = 1; position < rows.size(); ++position)
      check_pair(rows, position - 1, rows, position);
  }
  std::vector<std::size_t> columns(rows.order().keys.size());
  std::iota(columns.begin(), columns.end(), 0);
  previous_.emplace(rows.key_at(rows.size() - 1), columns, rows.order());
}

void OrderCheck::check_pair(const KeyedRows& earlier, RowId earlier_position, const KeyedRows& later,
                            RowId later_position) const {
  if (earlier.compare(earlier_position, later, later_position) <= 0) return;
  throw LayoutError(
      side_ + " are not sorted by the merge join's keys: " + key_text(later.key_at(later_position)) +
          " follows " + key_text(earlier.key_at(earlier_position)),
      "give their edge a sort, or use hash_join");
}

}  // namespace jaldi
