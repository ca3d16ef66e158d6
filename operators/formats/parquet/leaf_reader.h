#pragma once

#include "operators/formats/byte_buffer.h"
#include "operators/formats/parquet/value_reader.h"

namespace jaldi {

/// The levels of some of a leaf's slots.
struct LeafLevels {
  const std::uint8_t* repetition;
  const std::uint8_t* definition;
  std::size_t slots;

  /// The same from that slot on.
  [[nodiscard]] LeafLevels from(std::size_t slot) const {
    return {repetition + slot, definition + slot, slots - slot};
  }
  /// How many of the field begin in them.
  [[nodiscard]] std::size_t count(const StoredField& field) const;
  /// A bit for each of those, which is set unless it is NULL; none at all if none is.
  [[nodiscard]] Buffer validity(const StoredField& field) const;
};

/// Goes forward through one leaf of a nested column, row by row. Throws Damage.
class LeafReader {
 public:
  /// `leaf` must outlive it.
  LeafReader(const ChunkSource& chunk, const StoredField& leaf);
  LeafReader(const LeafReader&) = delete;

  /// One value for each of the leaf that there is in those rows, which are as for a ColumnReader.
  Column read(std::uint64_t first_row, RowIds rows);
  /// Of the rows that were read last.
  [[nodiscard]] LeafLevels levels() const;

 private:
  void skip_to(std::uint64_t row);
  template <typename OnSlots>
  void pass_slots_before(std::uint64_t row, OnSlots on_slots);
  bool load_stretch();
  void load_page(std::uint64_t slot);
  std::size_t find_row(std::uint64_t row);
  [[nodiscard]] std::uint32_t count_values(std::size_t end) const;
  void keep_all(std::size_t end);
  const std::uint8_t* keep_wanted(std::size_t end, const std::uint8_t* wanted);
  void take_kept_values();

  const StoredField& leaf_;
  PageMarks* marks_;
  PageReader pages_;
  ValueReader values_;

  // The current page.
  HybridDecoder repetition_decoder_;
  HybridDecoder definition_decoder_;
  std::uint64_t page_begin_ = 0;
  std::uint64_t page_end_ = 0;
  std::uint32_t decoded_slots_ = 0;

  // The stretch of its levels that has been decoded.
  Buffer repetition_;
  Buffer definition_;
  std::size_t stretch_slots_ = 0;

  // The next slot, and what comes before it.
  std::size_t at_ = 0;
  std::uint64_t rows_before_ = 0;
  std::uint32_t values_before_ = 0;

  // What the current call has kept. The values of the slots from `first_untaken_` on are still in the page.
  ByteBuffer kept_repetition_;
  ByteBuffer kept_definition_;
  std::size_t first_untaken_ = 0;
  Positions untaken_values_;
  Buffer untaken_offsets_;

  Scratch<std::uint8_t> wanted_;
};

}  // namespace jaldi
