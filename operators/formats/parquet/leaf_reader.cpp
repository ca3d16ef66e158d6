#include "operators/formats/parquet/leaf_reader.h"

#include <algorithm>
#include <cstring>

#include "operators/formats/damage.h"
#include "runtime/error.h"

namespace jaldi {
namespace {

/// A few bytes of a page can stand for any number of levels, so they are decoded this many at a time.
constexpr std::size_t kStretchSlots = 2048;

/// Written so that the compiler counts in vectors.
template <typename Holds>
std::uint32_t count_where(std::size_t begin, std::size_t end, Holds holds) {
  std::uint32_t count = 0;
  for (std::size_t i = begin; i < end; ++i) count += holds(i);
  return count;
}

void append_narrowed(const std::uint32_t* __restrict levels, std::size_t count, ByteBuffer& kept) {
  char* __restrict out = kept.room(count);
  for (std::size_t i = 0; i < count; ++i) out[i] = static_cast<char>(levels[i]);
  kept.end_at(out + count);
}

}  // namespace

std::size_t LeafLevels::count(const StoredField& field) const {
  return count_where(0, slots, [*this, deepest = field.repetition, exists = field.exists](std::size_t i) {
    return (repetition[i] <= deepest) & (definition[i] >= exists);
  });
}

Buffer LeafLevels::validity(const StoredField& field) const {
  const auto [repetitions, definitions, size] = *this;
  const std::uint8_t deepest = field.repetition, exists = field.exists, defined = field.defined;
  const auto is_null = [&](std::size_t i) { return (definitions[i] >= exists) & (definitions[i] < defined); };
  if (exists == defined || count_where(0, size, is_null) == 0) return {};
  const Buffer flags = Buffer::allocate(size);
  auto* out = flags.data<bool>();
  std::size_t count = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const std::uint8_t definition_level = definitions[i];
    out[count] = definition_level >= defined;
    count += (repetitions[i] <= deepest) & (definition_level >= exists);
  }
  return make_bitmap_from(count, [&](std::size_t i) { return out[i]; });
}

LeafReader::LeafReader(const ChunkSource& chunk, const StoredField& leaf)
    : leaf_(leaf),
      marks_(chunk.marks),
      pages_(chunk, {leaf.repetition, leaf.defined}),
      values_(pages_, leaf.layout, std::identity()),
      repetition_(Buffer::zeroed(kStretchSlots * sizeof(std::uint32_t))),
      definition_(Buffer::zeroed(kStretchSlots * sizeof(std::uint32_t))) {}

LeafLevels LeafReader::levels() const {
  return {reinterpret_cast<const std::uint8_t*>(kept_repetition_.data()),
          reinterpret_cast<const std::uint8_t*>(kept_definition_.data()), kept_definition_.size()};
}

Column LeafReader::read(std::uint64_t first_row, RowIds rows) {
  kept_repetition_.clear();
  kept_definition_.clear();
  first_untaken_ = 0;
  skip_to(first_row + rows.front());
  const std::uint64_t end_row = first_row + rows.back() + 1;
  if (const std::size_t span = rows.back() - rows.front() + 1; span == rows.size()) {
    pass_slots_before(end_row, [&](std::size_t end) { keep_all(end); });
  } else {
    // A flag for each row, after one for the row that has just ended.
    std::uint8_t* flags = wanted_.get(1 + span);
    std::memset(flags, 0, 1 + span);
    for (const RowId row : rows) flags[1 + row - rows.front()] = 1;
    const std::uint8_t* wanted = flags;
    pass_slots_before(end_row, [&](std::size_t end) { wanted = keep_wanted(end, wanted); });
  }
  take_kept_values();
  return values_.finish();
}

void LeafReader::skip_to(std::uint64_t row) {
  if (leaf_.repetition == 0 && row >= page_end_) {
    load_page(row);
    rows_before_ = page_begin_;
  } else if (const auto mark = marks_ && page_end_ == 0 ? marks_->before(row) : std::nullopt) {
    pages_.jump_to(*mark);
    page_begin_ = page_end_ = mark->slots_before;
    rows_before_ = mark->rows_before;
  }
  pass_slots_before(row, [&](std::size_t end) { values_before_ += count_values(end); });
}

/// Calls `on_slots(end)` for the slots from `at_` to `end` of each stretch. It must count their values.
template <typename OnSlots>
void LeafReader::pass_slots_before(std::uint64_t row, OnSlots on_slots) {
  // Only the next slot tells whether a row of a repeated leaf has ended.
  while ((leaf_.repetition > 0 || rows_before_ < row) && (at_ < stretch_slots_ || load_stretch())) {
    const std::size_t end = find_row(row);
    on_slots(end);
    at_ = end;
    if (end < stretch_slots_) break;
  }
  if (rows_before_ < row) throw Damage("its pages end before its rows do");
}

bool LeafReader::load_stretch() {
  if (page_begin_ + decoded_slots_ == page_end_) {
    if (page_end_ == pages_.slots()) return false;
    load_page(page_end_);
  }
  at_ = 0;
  stretch_slots_ = std::min<std::uint64_t>(kStretchSlots, page_end_ - page_begin_ - decoded_slots_);
  const auto decode = [&](HybridDecoder& decoder, std::uint32_t highest, const Buffer& levels) {
    if (highest == 0) return;
    decoder.read({.base = decoded_slots_, .count = stretch_slots_}, levels.data<std::uint32_t>());
    if (largest_of(levels.data<std::uint32_t>(), stretch_slots_) > highest)
      throw Damage("a page has a level that its schema does not allow");
  };
  decode(repetition_decoder_, leaf_.repetition, repetition_);
  decode(definition_decoder_, leaf_.defined, definition_);
  if (page_begin_ + decoded_slots_ == 0 && *repetition_.data<std::uint32_t>() != 0)
    throw Damage("its first value continues a row");
  decoded_slots_ += stretch_slots_;
  return true;
}

void LeafReader::load_page(std::uint64_t slot) {
  take_kept_values();
  repetition_decoder_ = definition_decoder_ = {};
  values_.close_page();
  ParquetPage page = pages_.page_of(slot);
  if (marks_ && leaf_.repetition > 0) marks_->add(page.mark(rows_before_));
  page_begin_ = page.first_slot;
  page_end_ = page.end_slot();
  at_ = stretch_slots_ = decoded_slots_ = values_before_ = 0;
  repetition_decoder_ = std::move(page.repetition_levels);
  definition_decoder_ = std::move(page.definition_levels);
  values_.open_page(page);
}

/// The slot at which the row begins, or the end of the stretch. Counts the rows that begin before it.
std::size_t LeafReader::find_row(std::uint64_t row) {
  constexpr std::size_t kStep = 64;
  const auto begins_row = [levels = repetition_.data<std::uint32_t>()](std::size_t i) {
    return levels[i] == 0;
  };
  std::uint64_t left = row - rows_before_;
  std::size_t slot = at_;
  for (; slot + kStep <= stretch_slots_; slot += kStep) {
    const std::size_t rows = count_where(slot, slot + kStep, begins_row);
    if (rows > left) break;
    left -= rows;
  }
  for (; slot < stretch_slots_ && left >= begins_row(slot); ++slot) left -= begins_row(slot);
  rows_before_ = row - left;
  return slot;
}

std::uint32_t LeafReader::count_values(std::size_t end) const {
  return count_where(at_, end,
                     [levels = definition_.data<std::uint32_t>(), defined = leaf_.defined](std::size_t i) {
                       return levels[i] == defined;
                     });
}

void LeafReader::keep_all(std::size_t end) {
  append_narrowed(repetition_.data<std::uint32_t>() + at_, end - at_, kept_repetition_);
  append_narrowed(definition_.data<std::uint32_t>() + at_, end - at_, kept_definition_);
  const std::uint32_t values = count_values(end);
  if (untaken_values_.count == 0) untaken_values_.base = values_before_;
  untaken_values_.count += values;
  values_before_ += values;
}

/// `wanted` points at the flag of the row that began last, and so does the result.
const std::uint8_t* LeafReader::keep_wanted(std::size_t end, const std::uint8_t* wanted) {
  std::size_t values = untaken_values_.count;
  untaken_offsets_.grow((values + end - at_) * sizeof(std::uint32_t), values * sizeof(std::uint32_t));
  auto* offsets = untaken_offsets_.data<std::uint32_t>();
  const auto* repetitions = repetition_.data<std::uint32_t>();
  const auto* definitions = definition_.data<std::uint32_t>();
  char* kept_repetition = kept_repetition_.room(end - at_);
  char* kept_definition = kept_definition_.room(end - at_);
  const std::uint32_t defined = leaf_.defined;
  std::uint32_t value = values_before_;
  std::size_t kept = 0;
  for (std::size_t slot = at_; slot < end; ++slot) {
    const std::uint32_t repetition = repetitions[slot], definition = definitions[slot];
    wanted += repetition == 0;
    const std::size_t is_wanted = *wanted, has_value = definition == defined;
    kept_repetition[kept] = static_cast<char>(repetition);
    kept_definition[kept] = static_cast<char>(definition);
    offsets[values] = value;
    kept += is_wanted;
    values += is_wanted & has_value;
    value += has_value;
  }
  kept_repetition_.end_at(kept_repetition + kept);
  kept_definition_.end_at(kept_definition + kept);
  untaken_values_ = {.offsets = offsets, .count = values};
  values_before_ = value;
  return wanted;
}

void LeafReader::take_kept_values() {
  if (kept_definition_.size() > INT32_MAX)
    throw Error(ErrorCode::kLimit, "its lists are too long for a batch");
  const LeafLevels untaken = levels().from(first_untaken_);
  if (const std::size_t rows = untaken.count(leaf_); rows > 0)
    values_.append(untaken_values_, rows > untaken_values_.count ? untaken.validity(leaf_) : Buffer(), rows);
  first_untaken_ += untaken.slots;
  untaken_values_ = {};
}

}  // namespace jaldi
