#pragma once

#include "operators/aggregate/groups/hash_index.h"
#include "operators/aggregate/groups/simd_kernels.h"

namespace jaldi {

/// Finds groups without hashing, when each key is a small code: an integer's place in the range seen so far,
/// or an index into a dictionary. The codes of a row are the digits of a position in an array of groups.
///
/// If all keys are integers the array knows every group. Otherwise it is a cache in front of the hash index,
/// which lasts as long as the dictionaries do.
class CodeIndex {
 public:
  explicit CodeIndex(std::span<const Type> types);

  /// Whether keys must be flat, which makes the array independent of dictionaries.
  [[nodiscard]] bool wants_flat_keys() const { return all_integers_ && !abandoned_; }
  /// Must see every batch. Returns whether find_or_add() can take it.
  bool prepare(std::span<const Column> keys, std::size_t rows, const KeyStore& store);
  void find_or_add(std::span<const Column> keys, std::size_t rows, KeyStore& store, HashIndex& hash_index,
                   GroupId* groups);

  /// How many combinations the ranges of all-integer keys allow; infinite for other keys.
  [[nodiscard]] double key_space() const;
  [[nodiscard]] std::size_t allocated_bytes() const { return groups_.size(); }

 private:
  struct Digit {
    /// The base of a dictionary or constant; none for an integer.
    Column base;
    /// The earlier key that has the very same indices, and so makes this digit needless.
    std::size_t twin = SIZE_MAX;
    IntegerRange seen;
    /// What the array has room for, besides NULL.
    IntegerRange covered;
    bool outgrew_below = false;
    bool outgrew_above = false;
    std::uint32_t stride = 0;

    [[nodiscard]] double radix(const IntegerRange& range) const;
  };

  bool observe(std::span<const Column> keys);
  void observe_dictionary(std::span<const Column> keys, std::size_t index);
  bool lay_out(const KeyStore& store);
  const std::uint32_t* encode(std::span<const Column> keys, std::size_t rows);
  RowIds number_missing(const std::uint32_t* codes, std::size_t rows, GroupId first, GroupId* groups);
  bool look_up(const std::uint32_t* codes, std::size_t rows, GroupId* groups) const;

  bool all_integers_;
  bool abandoned_ = false;
  std::vector<Digit> digits_;
  /// Rows since the dictionaries last changed: what an array could have saved work on.
  std::size_t rows_seen_ = 0;
  Buffer groups_;
  Scratch<std::uint32_t> codes_;
  Scratch<RowId> missing_;
  Scratch<GroupId> resolved_;
};

}  // namespace jaldi
