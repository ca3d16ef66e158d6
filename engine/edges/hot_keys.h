#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/columns/batch.h"

namespace jaldi {

/// A key that has a large part of a shuffle's rows.
struct HotKey {
  /// One row, with a column for each of the edge's keys.
  Batch values;
  std::uint64_t hash = 0;

  bool operator==(const HotKey& other) const;
  /// Those of `rows` that have this key in the given columns.
  [[nodiscard]] Batch rows_of(const Batch& rows, std::span<const std::uint32_t> key_columns) const;
};

using HotKeyPtr = std::shared_ptr<const HotKey>;

/// Sums up the samples of an edge's writers. Thread-safe.
class HotKeyTally {
 public:
  struct Entry {
    HotKeyPtr key;
    std::uint64_t rows = 0;
  };

  /// `entries` were among that many rows.
  void add(std::span<const Entry> entries, std::uint64_t rows);
  void clear();
  /// The most frequent key and its part of the rows; null if none stands out.
  [[nodiscard]] std::pair<HotKeyPtr, double> hottest() const;

 private:
  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
  std::uint64_t rows_ = 0;
};

/// Finds, in a sample of one writer's rows, the keys that have at least a 64th of them, and numbers those.
/// Not thread-safe.
class HotKeyFinder {
 public:
  static constexpr std::uint32_t kMostKeys = 128;

  /// Rows with the number of their key. They are valid until the next call.
  struct HotRows {
    RowIds rows;
    RowIds numbers;
  };

  void sample(std::span<const Column> keys, std::span<const std::uint64_t> hashes);
  HotRows find(std::span<const Column> keys, std::span<const std::uint64_t> hashes);
  [[nodiscard]] const HotKeyPtr& key(std::uint32_t number) const { return found_[number].key; }

  /// Then no more keys are found until renumber() has dropped those that have cooled down.
  [[nodiscard]] bool is_full() const { return found_.size() == kMostKeys; }
  void renumber();
  /// Adds what was sampled since the last call.
  void report_to(HotKeyTally& tally);

 private:
  static constexpr std::size_t kCells = 512;

  /// The hashes that share a cell wear each other's count down, so only a frequent one builds up.
  struct Cell {
    std::uint64_t hash = 0;
    std::uint64_t rows = 0;
  };
  struct Found {
    HotKeyPtr key;
    std::uint64_t rows = 0;
    std::uint64_t reported_rows = 0;
  };

  /// Whether the key has now become hot. The sampled row stands for `rows` rows.
  bool count(std::uint64_t hash, std::uint64_t rows);
  void add_key(std::span<const Column> keys, RowId row, std::uint64_t hash);
  void drop_cold_keys();

  std::array<Cell, kCells> cells_{};
  /// For each cell, 1 more than the number of its hot key, or 0.
  std::array<std::uint8_t, kCells> numbers_{};
  std::array<std::uint64_t, kMostKeys + 1> hashes_{};
  std::vector<Found> found_;
  /// Row i is key i.
  Batch values_;
  bool has_hot_keys_ = false;

  std::uint64_t rows_ = 0;
  std::uint64_t reported_rows_ = 0;
  std::uint64_t rows_at_next_review_ = 0;
  std::size_t rows_to_skip_ = 0;
  Scratch<RowId> hot_rows_;
  Scratch<RowId> hot_numbers_;
};

}  // namespace jaldi
