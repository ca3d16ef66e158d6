#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/columns/column.h"
#include "runtime/memory/memory_budget.h"

namespace jaldi {

/// The keys of a join's other side, as a test that passes all of them and few other values.
/// Its life has four steps: add(), lay_out(), fill_some() and the tests. Within a step it is thread-safe.
class KeySet {
 public:
  KeySet(const Type& type, MemoryBudget& memory);

  /// Gives up if the keys are too many for a filter to pay, or for the budget.
  void add(const Column& keys);
  /// Chooses between an exact bitmap and a Bloom filter.
  void lay_out();
  /// Does a share of the building, and returns false when none was left.
  bool fill_some();
  /// Once it is built: ends its reservation, and returns its size.
  std::size_t leave_budget() {
    reservation_.resize(0);
    return bits_.size();
  }

  /// If it has, nothing else may be asked.
  [[nodiscard]] bool has_given_up() const { return has_given_up_; }
  [[nodiscard]] bool is_empty() const { return count_ == 0; }
  [[nodiscard]] bool is_exact() const { return is_exact_; }
  /// False only if no key lies between the bounds. A NULL bound is unknown.
  [[nodiscard]] bool may_overlap(const Value& min, const Value& max) const;
  /// Writes the rows that may be keys, which no NULL is, and returns their number. `out` has room for all
  /// rows.
  std::size_t select(const Column& column, RowId* out) const;

 private:
  /// Some keys as 64 bits each: integers as they are, and others hashed.
  struct Chunk {
    Buffer words;
    std::size_t count = 0;
  };

  [[nodiscard]] Chunk to_chunk(const Column& keys) const;
  void give_up();
  [[nodiscard]] std::uint64_t span() const { return static_cast<std::uint64_t>(max_ - min_); }
  void fill_bitmap(std::span<const std::int64_t> keys);
  void fill_bloom(std::span<const std::int64_t> keys);
  template <typename T>
  std::size_t select_integers(const T* values, std::size_t rows, RowId* out) const;
  [[nodiscard]] std::size_t select_hashed(const Column& column, RowId* out) const;

  const bool holds_integers_;
  std::mutex mutex_;
  Reservation reservation_;
  std::atomic<bool> has_given_up_ = false;
  std::vector<Chunk> chunks_;
  std::size_t count_ = 0;
  std::int64_t min_ = INT64_MAX;
  std::int64_t max_ = INT64_MIN;

  bool is_exact_ = false;
  /// A bit for each number from min_ to max_ and a clear one after them, or the Bloom filter's blocks.
  Buffer bits_;
  std::atomic<std::size_t> next_chunk_ = 0;
};

}  // namespace jaldi
