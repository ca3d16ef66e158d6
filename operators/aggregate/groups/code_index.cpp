#include "operators/aggregate/groups/code_index.h"

#include <algorithm>
#include <limits>

#include "operators/aggregate/kernels.h"
#include "runtime/columns/batch.h"

namespace jaldi {
namespace {

constexpr GroupId kMissing = UINT32_MAX;
constexpr double kMaxEntries = 1 << 27;

/// An array must be paid for: by the rows that it speeds up, or by the slots that its groups would need.
double affordable_entries(std::size_t rows, std::size_t complete_groups) {
  constexpr std::size_t kFree = 4096, kPerRow = 2, kMaxForRows = 1 << 19, kPerGroup = 16;
  return std::min<double>(
      std::max(kFree + std::min(kPerRow * rows, kMaxForRows), kPerGroup * complete_groups), kMaxEntries);
}

bool is_small_integer(const Type& type) { return type.storage() <= Storage::kInt64; }

template <typename Function>
void visit_integers(const Column& flat, Function function) {
  switch (flat.storage()) {
    case Storage::kInt8: return function(flat.values<std::int8_t>());
    case Storage::kInt16: return function(flat.values<std::int16_t>());
    case Storage::kInt32: return function(flat.values<std::int32_t>());
    default: return function(flat.values<std::int64_t>());
  }
}

IntegerRange range_of_values(const Column& flat) {
  if (!flat.may_have_nulls()) return integer_range(flat);
  std::size_t row = 0;
  while (row < flat.size() && flat.is_null(row)) ++row;
  IntegerRange range;
  visit_integers(flat, [&](const auto* values) {
    if (row < flat.size()) range = integer_range(with_nulls_as(flat, values[row]));
  });
  return range;
}

/// NULL is digit 0, and `least` digit 1.
void add_integer_digits(const Column& flat, std::int64_t least, std::uint32_t stride,
                        std::uint32_t* __restrict codes) {
  const std::uint32_t origin = least - 1;
  const std::size_t rows = flat.size();
  visit_integers(flat, [&](const auto* values) {
    const auto digit = [&](std::size_t row) { return static_cast<std::uint32_t>(values[row]) - origin; };
    for (std::size_t row = 0; row < rows; ++row) codes[row] += digit(row) * stride;
    for_each_null(flat, [&](std::size_t row) { codes[row] -= digit(row) * stride; });
  });
}

}  // namespace

double CodeIndex::Digit::radix(const IntegerRange& range) const {
  if (!base) return static_cast<double>(range.size() + 1);
  return twin == SIZE_MAX ? static_cast<double>(base.size()) : 1;
}

CodeIndex::CodeIndex(std::span<const Type> types)
    : all_integers_(std::ranges::all_of(types, is_small_integer)), digits_(types.size()) {}

bool CodeIndex::prepare(std::span<const Column> keys, std::size_t rows, const KeyStore& store) {
  if (abandoned_ || !observe(keys)) return false;
  rows_seen_ += rows;
  if (groups_) return true;
  // Ranges only grow, so there is no hope for these.
  abandoned_ = all_integers_ && key_space() > kMaxEntries;
  return !abandoned_ && lay_out(store);
}

/// Returns whether all keys have codes, and drops the array if it does not suit them.
bool CodeIndex::observe(std::span<const Column> keys) {
  const auto has_codes = [](const Column& key) { return !key.is_flat() || is_small_integer(key.type()); };
  if (!std::ranges::all_of(keys, has_codes)) return false;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (!keys[i].is_flat()) {
      observe_dictionary(keys, i);
      continue;
    }
    Digit& digit = digits_[i];
    digit.seen.include(range_of_values(keys[i]));
    const bool is_below = digit.seen.least < digit.covered.least;
    const bool is_above = digit.seen.greatest > digit.covered.greatest;
    digit.outgrew_below |= is_below && groups_;
    digit.outgrew_above |= is_above && groups_;
    if (digit.base || is_below || is_above) {
      digit.base = {};
      groups_ = {};
    }
  }
  return true;
}

void CodeIndex::observe_dictionary(std::span<const Column> keys, std::size_t index) {
  const Column& key = keys[index];
  const std::size_t first = std::ranges::find(keys, key.indices(), &Column::indices) - keys.begin();
  // A constant has no indices, and needs no digit either.
  const std::size_t twin = key.indices() && first == index ? SIZE_MAX : first;
  Digit& digit = digits_[index];
  if (digit.base.is_same(key.base()) && digit.twin == twin) return;
  digit.base = key.base();
  digit.twin = twin;
  rows_seen_ = 0;
  groups_ = {};
}

bool CodeIndex::lay_out(const KeyStore& store) {
  double entries = 1;
  for (Digit& digit : digits_) {
    // With room to spare, a range that keeps growing is laid out a logarithmic number of times.
    const auto spare = [&](bool grows) { return digit.seen.size() / (grows ? 4 : 64); };
    const Int128 least = digit.seen.least - spare(digit.outgrew_below);
    const Int128 greatest = digit.seen.greatest + spare(digit.outgrew_above);
    digit.covered = {static_cast<std::int64_t>(std::max<Int128>(least, INT64_MIN)),
                     static_cast<std::int64_t>(std::min<Int128>(greatest, INT64_MAX))};
    digit.stride = static_cast<std::uint32_t>(entries);
    entries *= digit.radix(digit.covered);
    if (entries > affordable_entries(rows_seen_, all_integers_ ? store.size() : 0)) return false;
  }
  groups_ = Buffer::of<GroupId>(static_cast<std::size_t>(entries));
  GroupId* const array = groups_.data<GroupId>();
  std::fill_n(array, static_cast<std::size_t>(entries), kMissing);
  if (all_integers_) {
    store.for_each_chunk(0, [&](const std::vector<Column>& keys, GroupRange range) {
      const std::uint32_t* codes = encode(keys, range.count);
      for (std::size_t row = 0; row < range.count; ++row) array[codes[row]] = range.first + row;
    });
  }
  return true;
}

void CodeIndex::find_or_add(std::span<const Column> keys, std::size_t rows, KeyStore& store,
                            HashIndex& hash_index, GroupId* groups) {
  if (all_integers_) hash_index.clear();
  const std::uint32_t* codes = encode(keys, rows);
  if (look_up(codes, rows, groups)) return;
  const RowIds missing = number_missing(codes, rows, store.size(), groups);
  if (all_integers_) return store.append(keys, missing);

  GroupId* resolved = resolved_.get(missing.size());
  const Batch missing_keys = take(Batch{{keys.begin(), keys.end()}, rows}, missing);
  hash_index.find_or_add(missing_keys.columns, missing.size(), store, resolved);
  for (std::size_t i = 0; i < missing.size(); ++i) groups_.data<GroupId>()[codes[missing[i]]] = resolved[i];
  look_up(codes, rows, groups);
}

const std::uint32_t* CodeIndex::encode(std::span<const Column> keys, std::size_t rows) {
  std::uint32_t* __restrict codes = codes_.get(rows);
  std::fill_n(codes, rows, 0);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Digit& digit = digits_[i];
    const std::uint32_t stride = digit.stride;
    if (!digit.base) {
      add_integer_digits(keys[i], digit.covered.least, stride, codes);
    } else if (digit.twin == SIZE_MAX) {
      const RowId* indices = keys[i].indices();
      for (std::size_t row = 0; row < rows; ++row) codes[row] += indices[row] * stride;
    }
  }
  return codes;
}

/// Returns whether every row found a group.
bool CodeIndex::look_up(const std::uint32_t* codes, std::size_t rows, GroupId* groups) const {
  const GroupId* array = groups_.data<GroupId>();
  prefetch_entries(array, groups_.size() / sizeof(GroupId), {codes, rows});
  GroupId all_bits = 0;
#pragma GCC unroll 4
  for (std::size_t row = 0; row < rows; ++row) {
    groups[row] = array[codes[row]];
    all_bits |= groups[row];
  }
  return all_bits != kMissing;
}

/// Numbers the codes that have no group, from `first` on. Returns the first row of each.
RowIds CodeIndex::number_missing(const std::uint32_t* codes, std::size_t rows, GroupId first,
                                 GroupId* groups) {
  GroupId* const array = groups_.data<GroupId>();
  RowId* const missing = missing_.get(rows);
  std::size_t candidates = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    missing[candidates] = row;
    candidates += groups[row] == kMissing;
  }
  std::size_t count = 0;
  for (const RowId row : RowIds(missing, candidates)) {
    GroupId& entry = array[codes[row]];
    const GroupId known = entry;
    groups[row] = entry = std::min<GroupId>(known, first + count);
    missing[count] = row;
    count += known == kMissing;
  }
  return {missing, count};
}

double CodeIndex::key_space() const {
  if (!all_integers_) return std::numeric_limits<double>::infinity();
  double combinations = 1;
  for (const Digit& digit : digits_) combinations *= digit.radix(digit.seen);
  return combinations;
}

}  // namespace jaldi
