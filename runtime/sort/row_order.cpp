#include "runtime/sort/row_order.h"

#include <bit>
#include <limits>

#include "runtime/sort/word_sort.h"

namespace jaldi {
namespace {

constexpr int kPrefixBits = 96;
constexpr SortPrefix kTopBit = SortPrefix{1} << 127;
constexpr SortPrefix kKeyBits = ~SortPrefix{0} << (128 - kPrefixBits);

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
    return code_of(ordered_bits(value));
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

}  // namespace

std::weak_ordering compare_by(const SortKey& key, const Column& left, std::size_t left_row,
                              const Column& right, std::size_t right_row) {
  const bool left_is_null = left.is_null(left_row);
  if (left_is_null != right.is_null(right_row)) {
    return left_is_null == key.nulls_first ? std::weak_ordering::less : std::weak_ordering::greater;
  }
  if (left_is_null) return std::weak_ordering::equivalent;
  const std::weak_ordering order = compare_values(left, left_row, right, right_row);
  return key.descending ? 0 <=> order : order;
}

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

RowOrder RowOrder::over_keys() const {
  std::vector<SortKey> keys = keys_;
  for (std::size_t position = 0; position < keys.size(); ++position) keys[position].column = position;
  return RowOrder(std::move(keys));
}

Batch RowOrder::keys_of(const Batch& rows) const {
  Batch keys{.rows = rows.rows};
  for (const SortKey& key : keys_) keys.columns.push_back(rows.columns[key.column]);
  return keys;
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
    const std::weak_ordering order =
        compare_by(key, left.columns[key.column], left_row, right.columns[key.column], right_row);
    if (order != 0) return order;
  }
  return std::weak_ordering::equivalent;
}

std::vector<RowId> RowOrder::sort(const Batch& batch, std::size_t limit) const {
  return sort_by_words(batch, keys_, limit);
}

}  // namespace jaldi
