#pragma once

#include "operators/expression/evaluator.h"
#include "operators/join/join_spec.h"
#include "operators/merge_join/build_window.h"
#include "operators/merge_join/key_index.h"

namespace jaldi {

struct MergeJoinSpec {
  JoinSpec join;
  MergeOrder order;
  std::vector<std::size_t> probe_keys;
  std::vector<std::size_t> build_keys;
};

/// One task's merge join. It has one batch of each side in hand, however many rows share a key. It pulls the
/// build side through `side`, unless it was given all of it first. Rows leave in the order of the keys, but
/// for build rows without a match. One driver at a time may use it.
class Merger {
 public:
  Merger(const MergeJoinSpec& spec, const VertexContext& vertex, SideInput& side);

  void add_build(const Batch& input);
  void end_build() { has_build_ended_ = true; }
  /// As an Operator's push and finish. The latter reads the rest of the build side, if only to check its
  /// order.
  Demand probe(const Batch& input, Emitter& out);
  Demand finish(Emitter& out);

 private:
  struct Pairs {
    std::vector<RowId> probe;
    std::vector<RowId> build;
  };
  /// Where the probe batch stands against the page in hand, in positions.
  struct Meeting {
    RowId next = 0;
    RowId end = 0;
    /// The rows from here on have the page's last key, so the next page may match them.
    RowId first_unsettled = 0;
    /// The pairs of `next` that were taken.
    RowId taken = 0;
  };

  /// Whether the page that is due has yet to arrive.
  bool awaits_page();
  void load_page();
  /// Takes a step with the probe batch in hand; false if it has met all its pages.
  bool meet_page(Emitter& out);
  void begin_meeting();
  /// False once the meeting is over.
  bool match_some(Emitter& out);
  void take_unique_pairs();
  void take_pairs();
  void mark_shared_keys();
  void keep_matches();
  void pad_probe_rows(RowId settled);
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

  SideInput& side_;
  bool has_asked_ = false;
  bool has_build_ended_ = false;
  BuildWindow window_;
  /// The page of the window that is due.
  std::size_t page_ = 0;
  /// These two count from the side's first page.
  std::size_t loaded_page_ = SIZE_MAX;
  std::size_t checked_pages_ = 0;
  std::optional<KeyedRows> build_;
  KeyIndex index_;

  std::optional<KeyedRows> probe_;
  std::vector<std::uint8_t> probe_matched_;
  /// The probe rows before this one have been padded if they had no match.
  RowId next_unpadded_ = 0;
  std::optional<Meeting> meeting_;
  /// For each position of the meeting, what the index found.
  std::vector<RowId> firsts_;
  Pairs pairs_;
};

}  // namespace jaldi
