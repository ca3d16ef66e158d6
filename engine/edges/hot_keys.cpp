#include "engine/edges/hot_keys.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/columns/column_builder.h"
#include "runtime/columns/equal_rows.h"
#include "runtime/columns/hash.h"

namespace jaldi {
namespace {

constexpr std::uint64_t kRowsPerHotRow = 64;
constexpr std::uint64_t kLeastSamples = 12;
// The first rows are all sampled, and later ones ever fewer.
constexpr std::uint64_t kRowsPerStep = 512;
constexpr std::uint64_t kLongestStep = 64;

// Below these a key is not worth a mention.
constexpr std::uint64_t kLeastReportedRows = 1000;
constexpr double kLeastReportedShare = 0.05;

}  // namespace

bool HotKey::operator==(const HotKey& other) const {
  return hash == other.hash && std::ranges::equal(values.columns, other.values.columns,
                                                  [](const Column& left, const Column& right) {
                                                    return compare_rows(left, 0, right, 0) == 0;
                                                  });
}

Batch HotKey::rows_of(const Batch& rows, std::span<const std::uint32_t> key_columns) const {
  std::vector<RowId> kept(rows.rows);
  std::iota(kept.begin(), kept.end(), 0);
  std::vector<RowId> zeros(rows.rows);
  for (std::size_t key = 0; key < key_columns.size(); ++key) {
    kept.resize(keep_equal_rows(rows.columns[key_columns[key]], kept.data(), values.columns[key],
                                zeros.data(), kept.size()));
  }
  return take(rows, kept);
}

void HotKeyTally::add(std::span<const Entry> entries, std::uint64_t rows) {
  const std::scoped_lock lock(mutex_);
  rows_ += rows;
  for (const Entry& entry : entries) {
    const auto known =
        std::ranges::find_if(entries_, [&](const Entry& other) { return *other.key == *entry.key; });
    if (known != entries_.end()) {
      known->rows += entry.rows;
    } else if (entries_.size() < HotKeyFinder::kMostKeys) {
      entries_.push_back(entry);
    } else if (Entry& least = *std::ranges::min_element(entries_, {}, &Entry::rows);
               least.rows < entry.rows) {
      least = entry;
    }
  }
}

void HotKeyTally::clear() {
  const std::scoped_lock lock(mutex_);
  entries_.clear();
  rows_ = 0;
}

std::pair<HotKeyPtr, double> HotKeyTally::hottest() const {
  const std::scoped_lock lock(mutex_);
  const auto most = std::ranges::max_element(entries_, {}, &Entry::rows);
  if (most == entries_.end() || most->rows < kLeastReportedRows) return {};
  const double share = std::min(static_cast<double>(most->rows) / static_cast<double>(rows_), 1.0);
  if (share < kLeastReportedShare) return {};
  return {most->key, share};
}

void HotKeyFinder::sample(std::span<const Column> keys, std::span<const std::uint64_t> hashes) {
  std::size_t row = rows_to_skip_;
  while (row < hashes.size()) {
    // Uneven steps, so that a period in the rows does no harm.
    const std::uint64_t mean_step = std::min(1 + rows_ / kRowsPerStep, kLongestStep);
    const std::uint64_t step = 1 + partition_of(hash_word(rows_), 2 * mean_step - 1);
    rows_ += step;
    const std::uint64_t hash = hashes[row];
    if (count(hash, step) && cells_[hash % kCells].rows >= kLeastSamples * mean_step)
      add_key(keys, row, hash);
    row += step;
  }
  rows_to_skip_ = row - hashes.size();
  if (rows_ >= rows_at_next_review_) drop_cold_keys();
}

bool HotKeyFinder::count(std::uint64_t hash, std::uint64_t rows) {
  const std::uint8_t holder = numbers_[hash % kCells];
  if (holder != 0 && hashes_[holder] == hash) {
    found_[holder - 1].rows += rows;
    return false;
  }
  Cell& cell = cells_[hash % kCells];
  if (cell.hash != hash) {
    cell = cell.rows > rows ? Cell{cell.hash, cell.rows - rows} : Cell{hash, rows};
    return false;
  }
  cell.rows += rows;
  return cell.rows * kRowsPerHotRow >= rows_ && !is_full() &&
         (holder == 0 || found_[holder - 1].rows < cell.rows);
}

void HotKeyFinder::add_key(std::span<const Column> keys, RowId row, std::uint64_t hash) {
  BatchBuilder builder;
  builder.append({{keys.begin(), keys.end()}, keys.front().size()}, {&row, 1});
  found_.push_back(
      {std::make_shared<HotKey>(builder.build(), hash), std::exchange(cells_[hash % kCells], {}).rows});
  numbers_[hash % kCells] = found_.size();
  hashes_[found_.size()] = hash;
  has_hot_keys_ = true;
  values_ = {};
}

/// Sorted rows make each key look hot for a while.
void HotKeyFinder::drop_cold_keys() {
  rows_at_next_review_ = rows_ + rows_ / 4;
  has_hot_keys_ = false;
  for (std::size_t number = 0; number < found_.size(); ++number) {
    std::uint8_t& holder = numbers_[found_[number].key->hash % kCells];
    if (holder != number + 1) continue;
    if (found_[number].rows * kRowsPerHotRow * 3 < 2 * rows_) holder = 0;
    has_hot_keys_ |= holder != 0;
  }
}

void HotKeyFinder::renumber() {
  drop_cold_keys();
  const std::vector<Found> all = std::exchange(found_, {});
  for (std::size_t number = 0; number < all.size(); ++number) {
    std::uint8_t& holder = numbers_[all[number].key->hash % kCells];
    if (holder != number + 1) continue;
    found_.push_back(all[number]);
    holder = found_.size();
    hashes_[holder] = all[number].key->hash;
  }
  values_ = {};
}

HotKeyFinder::HotRows HotKeyFinder::find(std::span<const Column> keys,
                                         std::span<const std::uint64_t> hashes) {
  if (!has_hot_keys_) return {};
  RowId* rows = hot_rows_.get(hashes.size());
  RowId* numbers = hot_numbers_.get(hashes.size());
  std::size_t count = 0;
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    const RowId holder = numbers_[hashes[row] % kCells];
    rows[count] = row;
    numbers[count] = holder - 1;
    count += (holder != 0) & (hashes_[holder] == hashes[row]);
  }
  if (values_.rows == 0) {
    BatchBuilder builder;
    for (const Found& found : found_) builder.append(found.key->values);
    values_ = builder.build();
  }
  // Equal hashes are not enough: an outer join relies on each of these rows having a partner.
  for (std::size_t key = 0; key < keys.size(); ++key) {
    count = keep_equal_rows(keys[key], rows, values_.columns[key], numbers, count);
  }
  return {{rows, count}, {numbers, count}};
}

void HotKeyFinder::report_to(HotKeyTally& tally) {
  std::vector<HotKeyTally::Entry> entries;
  for (Found& found : found_) {
    const std::uint64_t rows = found.rows - std::exchange(found.reported_rows, found.rows);
    if (rows > 0) entries.push_back({found.key, rows});
  }
  tally.add(entries, rows_ - std::exchange(reported_rows_, rows_));
}

}  // namespace jaldi
