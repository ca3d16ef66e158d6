#include "runtime/sort/row_order.h"

#include <hwy/contrib/sort/vqsort.h>

#include <bit>
#include <limits>

namespace jaldi {
namespace {

constexpr int kPrefixBits = 96;
constexpr SortPrefix kTopBit = SortPrefix{1} << 127;
constexpr SortPrefix kKeyBits = ~SortPrefix{0} << (128 - kPrefixBits);
constexpr std::size_t kManyTies = 32;
constexpr int kMaxDepth = 8;

bool is_coded_exactly(Storage storage) {
  return storage != Storage::kInt128 && storage != Storage::kString && storage != Storage::kList &&
         storage != Storage::kStruct;
}

/// The bits of a key's code, its NULL flag included.
int code_bits(Storage storage) { return 1 + 8 * static_cast<int>(width_of(storage)); }

SortPrefix at_top(std::uint64_t code) { return SortPrefix{code} << 64; }

/// An unsigned number in the highest bits, which never falls as the value rises.
template <typename T>
SortPrefix code_of(const T& value) {
  if constexpr (std::is_same_v<T, StringRef>) {
    std::uint64_t rest = value.tail();
    if (!value.is_inline()) std::memcpy(&rest, value.data() + 4, sizeof rest);
    return SortPrefix{__builtin_bswap32(value.head() >> 32)} << 96 | SortPrefix{__builtin_bswap64(rest)}
                                                                         << 32;
  } else if constexpr (std::is_floating_point_v<T>) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
    const auto bits =
        std::bit_cast<Bits>(value != value ? std::numeric_limits<T>::quiet_NaN() : value + T{0});
    return code_of<Bits>(bits < 0 ? bits ^ std::numeric_limits<Bits>::max() : bits);
  } else if constexpr (std::is_same_v<T, Int128>) {
    using Limits = std::numeric_limits<std::int64_t>;
    return code_of<std::int64_t>(std::clamp<Int128>(value, Limits::min(), Limits::max()));
  } else {
    return at_top(static_cast<std::uint64_t>(value) << (64 - 8 * sizeof(T))) ^ kTopBit;
  }
}

template <typename T>
void add_codes(const Column& column, const SortKey& key, int used_bits, SortPrefix* prefixes) {
  const ColumnView<T> view(column);
  // The same for a narrow column as for a wide one.
  const SortPrefix value_bits = ~SortPrefix{0} << (std::is_same_v<T, Int128> ? 64 : 128 - 8 * sizeof(T));
  const SortPrefix flip = (key.descending ? value_bits >> 1 : 0) | (key.nulls_first ? kTopBit : 0);
  const SortPrefix null_code = key.nulls_first ? 0 : kTopBit;
  for (std::size_t row = 0, rows = column.size(); row < rows; ++row) {
    const SortPrefix code = view.is_valid(row) ? code_of(view[row]) >> 1 ^ flip : null_code;
    prefixes[row] |= code >> used_bits & kKeyBits;
  }
}

std::weak_ordering compare_values(const Column& left, std::size_t left_row, const Column& right,
                                  std::size_t right_row) {
  if (left.type().is_nested() || left.storage() != right.storage()) {
    return compare_rows(left, left_row, right, right_row);
  }
  return visit_primitive(left.storage(), [&]<typename T>() {
    return compare_keys(left.base().values<T>()[left.base_row(left_row)],
                        right.base().values<T>()[right.base_row(right_row)]);
  });
}

bool has_one_value(const Column& column) {
  const bool is_null = column.is_null(0);
  for (std::size_t row = 1; row < column.size(); ++row) {
    if (column.is_null(row) != is_null || (!is_null && compare_values(column, 0, column, row) != 0))
      return false;
  }
  return true;
}

Column without_common_start(const Column& flat) {
  const std::span texts(flat.values<StringRef>(), flat.size());
  std::string_view common = texts[0].view();
  for (const StringRef& text : texts) {
    common = {common.begin(), std::ranges::mismatch(common, text.view()).in1};
    if (common.empty()) return flat;
  }
  FlatParts parts = flat.parts();
  parts.values = Buffer::of<StringRef>(texts.size());
  std::ranges::transform(texts, parts.values.data<StringRef>(),
                         [&](const StringRef& text) { return StringRef(text.view().substr(common.size())); });
  return Column::flat(flat.type(), flat.size(), std::move(parts));
}

}  // namespace

RowOrder::RowOrder(std::vector<SortKey> keys) : keys_(std::move(keys)) {
  int used_bits = 0;
  for (const SortKey& key : keys_) {
    if (key.type.is_nested() || used_bits == kPrefixBits) return;
    ++coded_keys_;
    used_bits += code_bits(key.type.storage());
    if (used_bits > kPrefixBits || !is_coded_exactly(key.type.storage())) return;
    ++decided_keys_;
  }
}

void RowOrder::write_prefixes(const Batch& batch, SortPrefix* prefixes) const {
  std::fill_n(prefixes, batch.rows, 0);
  int used_bits = 0;
  for (const SortKey& key : std::span(keys_).first(coded_keys_)) {
    const Column& column = batch.columns[key.column];
    visit_primitive(column.storage(), [&]<typename T>() { add_codes<T>(column, key, used_bits, prefixes); });
    used_bits += code_bits(key.type.storage());
  }
}

PrefixedBatch RowOrder::with_prefixes(Batch batch) const {
  std::vector<SortPrefix> prefixes(batch.rows);
  write_prefixes(batch, prefixes.data());
  return {std::move(batch), std::move(prefixes)};
}

std::weak_ordering RowOrder::break_tie(const Batch& left, std::size_t left_row, const Batch& right,
                                       std::size_t right_row) const {
  for (const SortKey& key : std::span(keys_).subspan(decided_keys_)) {
    const Column& first = left.columns[key.column];
    const Column& second = right.columns[key.column];
    const bool first_is_null = first.is_null(left_row);
    if (first_is_null != second.is_null(right_row)) {
      return first_is_null == key.nulls_first ? std::weak_ordering::less : std::weak_ordering::greater;
    }
    if (first_is_null) continue;
    const std::weak_ordering order = compare_values(first, left_row, second, right_row);
    if (order != 0) return key.descending ? 0 <=> order : order;
  }
  return std::weak_ordering::equivalent;
}

std::vector<RowId> RowOrder::sort(const Batch& batch, std::size_t limit) const {
  return sort_at_depth(batch, std::min(limit, batch.rows), 0);
}

std::vector<RowId> RowOrder::sort_at_depth(const Batch& batch, std::size_t limit, int depth) const {
  const Buffer room = Buffer::of<SortPrefix>(batch.rows);
  const std::span prefixes(room.data<SortPrefix>(), batch.rows);
  write_prefixes(batch, prefixes.data());
  for (std::size_t row = 0; row < batch.rows; ++row) prefixes[row] |= row;
  if (!std::ranges::is_sorted(prefixes)) {
    hwy::VQSort(room.data<hwy::uint128_t>(), batch.rows, hwy::SortAscending());
  }
  std::vector<RowId> rows(batch.rows);
  std::ranges::transform(prefixes, rows.begin(), tag_of);
  for (std::size_t begin = 0, end = 0; begin < limit && !prefix_decides(); begin = end) {
    while (end < rows.size() && has_same_keys(prefixes[begin], prefixes[end])) ++end;
    if (end - begin > 1) sort_ties(batch, std::span(rows).subspan(begin, end - begin), depth);
  }
  rows.resize(limit);
  return rows;
}

// Many ties are sorted by a new prefix, made of what follows the part of the keys that they share.
void RowOrder::sort_ties(const Batch& batch, std::span<RowId> ties, int depth) const {
  if (ties.size() < kManyTies || depth == kMaxDepth) {
    std::ranges::sort(ties, [&](RowId left, RowId right) {
      const std::weak_ordering order = break_tie(batch, left, batch, right);
      return order != 0 ? order < 0 : left < right;
    });
    return;
  }
  Batch rest{.rows = ties.size()};
  std::vector<SortKey> rest_keys;
  for (SortKey key : std::span(keys_).subspan(decided_keys_)) {
    Column column = take(batch.columns[key.column], ties).flatten_keeping_width();
    if (has_one_value(column)) continue;
    rest.columns.push_back(column.storage() == Storage::kString ? without_common_start(column) : column);
    key.column = rest_keys.size();
    rest_keys.push_back(std::move(key));
  }
  std::vector<RowId> order = RowOrder(std::move(rest_keys)).sort_at_depth(rest, rest.rows, depth + 1);
  for (RowId& row : order) row = ties[row];
  std::ranges::copy(order, ties.begin());
}

}  // namespace jaldi
