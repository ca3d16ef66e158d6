#pragma once

#include "engine/processor.h"
#include "operators/expression/evaluator.h"
#include "operators/join/join_spec.h"
#include "operators/merge_join/keyed_rows.h"
#include "runtime/sort/sorted_runs.h"

namespace jaldi {

struct MergeJoinSpec {
  JoinSpec join;
  /// Of the keys alone.
  RowOrder order;
  std::vector<std::size_t> probe_keys;
  std::vector<std::size_t> build_keys;
};

/// One task's merge join. A task reads one edge at a time, so the build side is first put by, on disk if need
/// be. The merge then has one batch of each side in hand, however many rows share a key. Rows leave in the
/// order of the keys, but for build rows without a match. One driver at a time may use it.
class Merger {
 public:
  Merger(const MergeJoinSpec& spec, const VertexContext& vertex);

  void add_build(const Batch& input);
  void end_build();
  /// As an Operator's push and finish.
  Demand probe(const Batch& input, Emitter& out);
  Demand finish(Emitter& out);

 private:
  struct Page {
    SortedRun::Page rows;
    /// For each row, once the page has been reached.
    std::vector<bool> matched;
  };
  struct Pairs {
    std::vector<RowId> probe;
    std::vector<RowId> build;
  };

  void load_page();
  [[nodiscard]] std::weak_ordering compare_last_keys() const;
  /// Takes a step with the probe batch in hand; false if it has met all its pages.
  bool meet_page(Emitter& out);
  bool take_pairs(Pairs& pairs);
  void mark_shared_keys();
  void keep_matches(Pairs& pairs);
  [[nodiscard]] Pairs with_unmatched_probe_rows(const Pairs& pairs, RowId settled);
  void retire_page(Emitter& out);
  void end_probe_batch(Emitter& out);
  /// A side without row numbers is NULL throughout.
  [[nodiscard]] Batch assemble(std::span<const JoinColumn> columns, const Pairs& pairs) const;

  const MergeJoinSpec& spec_;
  const JoinSpec& join_;
  const std::size_t batch_rows_;
  Evaluator probe_columns_;
  Evaluator build_columns_;
  std::optional<Predicate> condition_;
  OrderCheck probe_order_;
  OrderCheck build_order_;

  SortedRuns store_;
  std::vector<Page> pages_;
  /// No later probe row can match a page before this one.
  std::size_t first_page_ = 0;
  std::size_t page_ = 0;
  std::size_t loaded_page_ = SIZE_MAX;
  KeyedRows build_;

  std::optional<KeyedRows> probe_;
  std::vector<bool> probe_matched_;
  /// The probe rows before this one have been padded if they had no match.
  RowId next_unsettled_ = 0;
  std::optional<SharedKeys> shared_;
  /// The next pair of the shared key in hand, counted within its runs.
  std::size_t next_probe_ = 0;
  std::size_t next_build_ = 0;
};

}  // namespace jaldi
