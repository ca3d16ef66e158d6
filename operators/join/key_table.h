#pragma once

#include <atomic>
#include <deque>

#include "operators/join/column_assembler.h"
#include "operators/join/key_directory.h"

namespace jaldi {

class MemoryBudget;

/// Build rows in contiguous columns, found by some of their keys. Rows with the same code lie next to each
/// other. Once built it does not change, and is thread-safe.
class KeyTable {
 public:
  /// Only plans the table. A sparse range of keys gets a bitmap if that takes at most `bitmap_bytes`.
  KeyTable(const JoinSpec& spec, std::span<const JoinKey> keys, BuildRows rows, std::size_t bitmap_bytes);

  /// The most that building needs besides the chunks, and what is left in the end.
  [[nodiscard]] std::size_t building_bytes() const;
  [[nodiscard]] std::size_t bytes() const;
  /// The jobs free each chunk as soon as they can.
  void add_jobs(JobSequence& jobs);

  /// Once it is built. If it has strings, hands the cost of its plain columns over to a LastingEntries, and
  /// returns that many bytes.
  std::size_t make_columns_last(const std::shared_ptr<MemoryBudget>& budget);

  /// Finds the probe rows that have candidates. Unless the table keeps no rows, each slot becomes the first
  /// candidate, and unless it is unique `ends` gets the row after the last.
  void find(const Batch& probe, Lookup& lookup, RowId* ends) const;

  /// The keys on which a candidate may still differ.
  [[nodiscard]] std::span<const JoinKey> unchecked_keys() const {
    return coder_.range() ? std::span<const JoinKey>() : coder_.keys();
  }
  /// Whether no probe row has more than one candidate.
  [[nodiscard]] bool is_unique() const { return layout_ != Layout::kGroups; }
  [[nodiscard]] std::size_t rows() const { return rows_; }
  /// Empty unless the output, the condition or a key check reads it. If the join pads probe rows, row
  /// rows() is NULL.
  [[nodiscard]] const Column& column(std::size_t position) const { return columns_[position]; }

 private:
  enum class Layout {
    kKeysOnly,   ///< No rows are kept.
    kBySlot,     ///< A row's position is its slot.
    kAsArrived,  ///< `index_` holds each slot's row.
    kGroups,     ///< A slot's rows run from its entry in `index_` to the next.
  };

  struct KeptColumn {
    KeptColumn(std::size_t column, const Type& type, const ColumnExtent& extent, std::size_t rows,
               bool is_padded)
        : position(column), assembler(type, extent, rows, is_padded) {}

    std::size_t position;
    ColumnAssembler assembler;
  };

  void keep_columns(const JoinSpec& spec, std::span<const ColumnExtent> extents);
  Job for_each_chunk(void (KeyTable::*work)(std::size_t chunk));
  void insert_keys(std::size_t chunk);
  void choose_layout();
  void add_grouping(JobSequence& jobs);
  void count_group_rows(std::size_t chunk);
  void place_rows(std::size_t chunk);
  void claim_positions(const Lookup& lookup, std::span<RowId> positions);
  void look_up(const Batch& batch, JoinSide side, Lookup& lookup) const;
  [[nodiscard]] std::size_t index_bytes() const;
  [[nodiscard]] RowId* index() const { return index_.data<RowId>(); }

  KeyCoder coder_;
  std::size_t rows_;
  bool has_bitmap_;
  std::unique_ptr<KeyDirectory> directory_;
  bool keeps_rows_;
  Layout layout_ = Layout::kKeysOnly;
  Buffer index_;
  std::vector<Column> columns_;

  std::vector<Batch> chunks_;
  std::deque<KeptColumn> kept_;
  std::atomic<std::size_t> rows_with_code_ = 0;
  /// The next position that no slot decides.
  std::atomic<RowId> next_free_position_ = 0;
};

}  // namespace jaldi
