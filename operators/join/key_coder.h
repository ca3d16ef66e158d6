#pragma once

#include <optional>
#include <span>
#include <vector>

#include "operators/join/build_rows.h"

namespace jaldi {

using KeyCode = std::uint64_t;
/// The code of a row that can match nothing.
inline constexpr KeyCode kNoCode = ~KeyCode{0};

/// Turns a row's keys into one number, the same for rows that match. Integer keys are packed as the digits
/// of that number if the build side's ranges allow it; other keys are hashed. Thread-safe.
class KeyCoder {
 public:
  KeyCoder(const JoinSpec& spec, std::span<const JoinKey> keys, std::span<const ColumnExtent> extents);

  /// If the keys are packed: rows with the same code match, and the build side's codes are below this.
  [[nodiscard]] std::optional<KeyCode> range() const { return range_; }
  [[nodiscard]] std::span<const JoinKey> keys() const { return keys_; }

  const KeyCode* encode(const Batch& batch, JoinSide side, Scratch<KeyCode>& scratch) const;

 private:
  /// One packed key: its values count from `min`, and NULL follows them if it can match.
  struct Digit {
    std::int64_t min = 0;
    KeyCode values = 0;
    bool has_null = false;

    [[nodiscard]] KeyCode radix() const { return values + (has_null ? 1 : 0); }
  };

  static std::optional<Digit> digit_for(const JoinKey& key, const ColumnExtent& extent);
  static void write_digits(const Column& column, const Digit& digit, KeyCode* digits);
  void pack(const Batch& batch, JoinSide side, KeyCode* codes) const;
  void hash(const Batch& batch, JoinSide side, KeyCode* codes) const;

  std::span<const JoinKey> keys_;
  std::vector<Digit> digits_;
  std::optional<KeyCode> range_;
};

inline const Column& key_column(const Batch& batch, JoinSide side, const JoinKey& key) {
  return batch.columns[side == JoinSide::kProbe ? key.probe : key.build];
}

std::vector<Column> key_columns(const Batch& batch, JoinSide side, std::span<const JoinKey> keys);

}  // namespace jaldi
