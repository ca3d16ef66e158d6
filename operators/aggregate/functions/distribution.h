#pragma once

#include "operators/aggregate/functions/summaries.h"
#include "operators/aggregate/kernels.h"

namespace jaldi {

/// So many values at one place.
struct Bin {
  double x;
  double count;
};

/// The numbers of a group. They are kept as they come, and now and then tallied in bins to save room.
class Distribution {
 public:
  /// Lets neighbouring bins be joined so that no more than so many are left, which otherwise they never are.
  void limit_bins(std::uint32_t most) { most_bins_ = most; }

  void add(double value) {
    if (values_.capacity() == 0) values_.reserve(kFirstCapacity);
    values_.push_back(value);
    if (values_.size() >= next_tally_) [[unlikely]] {
      tally();
    }
  }
  void merge(StateReader& in);
  void write(StateWriter& out) const;
  [[nodiscard]] std::size_t heap_bytes() const { return bytes_of(values_, bins_); }

  // For reading, after which nothing is added.
  [[nodiscard]] double count() const;
  void sort_values();
  /// From 0, after sort_values(). NaN is the largest.
  [[nodiscard]] double value_at_rank(double rank) const;
  /// The bins of Ben-Haim and Tom-Tov's streaming histogram, in order. For few values they are Hive's.
  std::vector<Bin> histogram() &&;

 private:
  static constexpr std::size_t kFirstCapacity = 8;
  static constexpr std::uint32_t kFirstTally = 1 << 13;

  void tally();
  void move_values_to_bins();
  void join_bins();

  std::vector<double> values_;
  /// Ascending.
  std::vector<Bin> bins_;
  std::uint32_t most_bins_ = 0;
  std::uint32_t next_tally_ = kFirstTally;
};

}  // namespace jaldi
