#pragma once

#include <optional>

#include "operators/expression/evaluator.h"
#include "operators/join/key_table.h"
#include "operators/join/match_flags.h"

namespace jaldi {

/// What is known of a probe row. It only ever rises.
enum class Outcome : std::uint8_t { kNoMatch, kUnknown, kMatch };

/// Probe rows, ascending, each with a build row.
struct Pairs {
  RowId* probe = nullptr;
  RowId* build = nullptr;
  std::size_t count = 0;
};

/// The given columns of pairs. Build columns are dictionaries over the table's, so nothing is fetched yet.
/// With `is_whole_probe`, the pairs are known to hold each probe row once.
Batch gather_pairs(std::span<const JoinColumn> columns, const Batch& probe, const KeyTable& table,
                   const Pairs& pairs, bool is_whole_probe);

/// Finds the pairs of one probe batch and one table that match, a bounded number at a time.
/// One driver owns it.
class Matcher {
 public:
  Matcher(const JoinSpec& spec, const KeyTable& table, std::size_t batch_rows);

  /// `probe` has at most `batch_rows` rows, and is borrowed until is_done().
  void start(const Batch& probe);
  /// Forgets the probe rows for which `is_wanted(row)` is false.
  template <typename IsWanted>
  void keep_probe_rows(IsWanted is_wanted) {
    keep_hits([&](std::size_t hit) { return is_wanted(hits_.rows[hit]); });
  }
  [[nodiscard]] bool is_done() const { return next_hit_ == hits_.count; }
  [[nodiscard]] const KeyTable& table() const { return table_; }

  // Each batch is worked off by repeating one of these three.

  /// Valid until the next call.
  Pairs next_pairs();
  /// Raises the probe rows that match to `outcome`, and looks no further for those that have reached it.
  void flag_probe_rows(Outcome* outcomes, Outcome outcome);
  /// Flags the build rows that match, and does not test those that are flagged.
  void flag_build_rows(MatchFlags& flags);

 private:
  template <typename IsWanted>
  void keep_hits(IsWanted is_wanted) {
    std::size_t kept = 0;
    for (std::size_t hit = 0, count = hits_.count; hit < count; ++hit) {
      const bool keeps = is_wanted(hit);
      hits_.rows[kept] = hits_.rows[hit];
      hits_.slots[kept] = hits_.slots[hit];
      ends_[kept] = ends_[hit];
      kept += keeps;
    }
    hits_.count = kept;
  }

  [[nodiscard]] bool must_test() const { return condition_ || !table_.unchecked_keys().empty(); }
  Pairs next_candidates();
  Pairs first_candidates_of_each();
  Pairs test(Pairs candidates);

  const JoinSpec& spec_;
  const KeyTable& table_;
  std::size_t batch_rows_;
  std::optional<Predicate> condition_;
  const Batch* probe_ = nullptr;
  /// The candidates still to be tried run from each slot to its end.
  Lookup hits_;
  std::vector<RowId> ends_;
  std::size_t next_hit_ = 0;
  bool is_fresh_ = false;
  Scratch<RowId> probe_room_;
  Scratch<RowId> build_room_;
};

}  // namespace jaldi
