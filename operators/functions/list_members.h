#pragma once

#include "runtime/columns/batch.h"

// For functions that look at the members of arrays and maps.

namespace jaldi {

inline constexpr RowId kNoRow = ~RowId{0};

/// Empty for NULL.
inline ListRange range_at(const Column& lists, std::size_t row) {
  return lists.is_null(row) ? ListRange() : lists.base().values<ListRange>()[lists.base_row(row)];
}

/// Compares rows of two columns of one type, which are flat and not narrow, as compare_rows does.
class MemberEquality {
 public:
  MemberEquality(const Column& left, const Column& right)
      : left_(left),
        right_(right),
        is_plain_(!left.may_have_nulls() && !right.may_have_nulls()),
        storage_(left.storage()) {}

  bool operator()(RowId left, RowId right) const {
    if (is_plain_ && storage_ == Storage::kString) return are_same<StringRef>(left, right);
    if (is_plain_ && storage_ == Storage::kInt32) return are_same<std::int32_t>(left, right);
    if (is_plain_ && storage_ == Storage::kInt64) return are_same<std::int64_t>(left, right);
    return compare_rows(left_, left, right_, right) == 0;
  }

 private:
  template <typename T>
  [[nodiscard]] bool are_same(RowId left, RowId right) const {
    return left_.values<T>()[left] == right_.values<T>()[right];
  }

  const Column& left_;
  const Column& right_;
  bool is_plain_;
  Storage storage_;
};

/// Finds, list after list, the members that equal an earlier one.
class DistinctMembers {
 public:
  /// They are flat and not narrow, and outlive it.
  explicit DistinctMembers(const Column& members);

  /// Forgets all, and makes room for so many.
  void restart(std::size_t count);
  /// The first equal member that was added, which is this one if there was none.
  RowId add(RowId member);
  [[nodiscard]] bool contains(RowId member) const { return slots_[slot_of(member)] != kNoRow; }

 private:
  [[nodiscard]] std::size_t slot_of(RowId member) const;

  MemberEquality equal_;
  std::vector<std::uint64_t> hashes_;
  std::vector<RowId> slots_;
};

/// The rows of `members` that `picked` names, and NULL for kNoRow.
Column pick_members(const Column& members, std::vector<RowId> picked);

/// Maps from lists of (key, value) rows, in which a repeated key keeps its first place and takes its last
/// value. `lists` has the ranges and validity, and the keys and values are flat.
Column maps_of_entries(const Type& type, std::size_t rows, FlatParts lists, const Column& keys,
                       const Column& values);

}  // namespace jaldi
