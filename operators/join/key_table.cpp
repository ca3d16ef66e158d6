#include "operators/join/key_table.h"

#include <numeric>

#include "runtime/columns/lasting_entries.h"

namespace jaldi {
namespace {

/// Up to here a bitmap with its ranks is no larger than a hash table.
constexpr std::size_t kDenseCodesPerRow = 96;
/// Up to here it is still faster, above all for clustered probes.
constexpr std::size_t kSparseCodesPerRow = 1024;
constexpr std::size_t kCachedCodes = std::size_t{1} << 22;

bool suits_bitmap(std::optional<KeyCode> range, std::size_t rows, std::size_t bitmap_bytes) {
  if (!range) return false;
  if (*range <= kDenseCodesPerRow * (rows + 1)) return true;
  return *range <= std::max(kCachedCodes, kSparseCodesPerRow * rows) &&
         KeyDirectory::make(range, rows)->bytes() <= bitmap_bytes;
}

/// Calls `visit(slot, first, count)` for each run of one slot, so that a run costs one atomic operation.
template <typename Visit>
void for_each_run(const Lookup& lookup, Visit visit) {
  for (std::size_t first = 0, end = 0; first < lookup.count; first = end) {
    const RowId slot = lookup.slots[first];
    while (end < lookup.count && lookup.slots[end] == slot) ++end;
    visit(slot, first, static_cast<RowId>(end - first));
  }
}

}  // namespace

KeyTable::KeyTable(const JoinSpec& spec, std::span<const JoinKey> keys, BuildRows rows,
                   std::size_t bitmap_bytes)
    : coder_(spec, keys, rows.extents),
      rows_(rows.rows),
      has_bitmap_(suits_bitmap(coder_.range(), rows_, bitmap_bytes)),
      directory_(KeyDirectory::make(has_bitmap_ ? coder_.range() : std::nullopt, rows_)),
      keeps_rows_(!spec.tests_probe_rows() || spec.condition || !unchecked_keys().empty()),
      columns_(spec.build_columns.size()),
      chunks_(std::move(rows.chunks)) {
  keep_columns(spec, rows.extents);
}

void KeyTable::keep_columns(const JoinSpec& spec, std::span<const ColumnExtent> extents) {
  std::vector<bool> is_read(columns_.size());
  for (const auto* readers : {&spec.output, &spec.condition_inputs}) {
    for (const JoinColumn& column : *readers) {
      if (column.side == JoinSide::kBuild) is_read[column.position] = true;
    }
  }
  for (const JoinKey& key : unchecked_keys()) is_read[key.build] = true;
  for (std::size_t position = 0; position < is_read.size(); ++position) {
    if (!is_read[position]) continue;
    kept_.emplace_back(position, spec.build_columns[position].type(), extents[position], rows_,
                       spec.pads_probe_rows());
  }
}

std::size_t KeyTable::index_bytes() const {
  if (!keeps_rows_) return 0;
  return (has_bitmap_ ? std::min(rows_, *coder_.range()) : directory_->slot_count()) * sizeof(RowId);
}

std::size_t KeyTable::building_bytes() const {
  std::size_t total = directory_->bytes() + index_bytes();
  for (const KeptColumn& column : kept_) total += column.assembler.fixed_width_bytes();
  return total;
}

std::size_t KeyTable::bytes() const {
  std::size_t total = directory_->bytes() + index_.size();
  for (const KeptColumn& column : kept_) total += column.assembler.bytes();
  return total;
}

Job KeyTable::for_each_chunk(void (KeyTable::*work)(std::size_t)) {
  return {chunks_.size(), [this, work](std::size_t chunk) { (this->*work)(chunk); }};
}

void KeyTable::add_jobs(JobSequence& jobs) {
  jobs.add([this] { return directory_->clear(); });
  jobs.add([this] { return for_each_chunk(&KeyTable::insert_keys); });
  if (!keeps_rows_) return;
  directory_->add_numbering(jobs);
  jobs.add_step([this] { choose_layout(); });
  add_grouping(jobs);
  jobs.add([this] {
    for (KeptColumn& column : kept_) column.assembler.allocate(chunks_.size());
    return for_each_chunk(&KeyTable::place_rows);
  });
  jobs.add_step([this] {
    for (KeptColumn& column : kept_) columns_[column.position] = column.assembler.finish();
  });
}

std::size_t KeyTable::make_columns_last(const std::shared_ptr<MemoryBudget>& budget) {
  std::vector<Column*> plain;
  std::size_t bytes = 0;
  for (const KeptColumn& kept : kept_) {
    Column& column = columns_[kept.position];
    if (!column || column.type().is_nested()) continue;
    plain.push_back(&column);
    bytes += kept.assembler.bytes();
  }
  if (std::ranges::count(plain, Storage::kString, &Column::storage) == 0) return 0;
  const auto entries = std::make_shared<LastingEntries>(budget, bytes);
  for (Column* column : plain) *column = column->as_lasting(entries);
  return bytes;
}

void KeyTable::insert_keys(std::size_t chunk) {
  Scratch<KeyCode> room;
  const std::span codes(coder_.encode(chunks_[chunk], JoinSide::kBuild, room), chunks_[chunk].rows);
  directory_->insert(codes);
  if (keeps_rows_) {
    rows_with_code_ += codes.size() - std::ranges::count(codes, kNoCode);
  } else {
    chunks_[chunk] = {};
  }
}

void KeyTable::choose_layout() {
  const bool has_duplicates = directory_->distinct_codes() < rows_with_code_;
  layout_ = has_duplicates ? Layout::kGroups : has_bitmap_ ? Layout::kBySlot : Layout::kAsArrived;
  if (layout_ != Layout::kBySlot) index_ = Buffer::of<RowId>(directory_->slot_count() + 1);
  next_free_position_ = layout_ == Layout::kAsArrived ? 0 : rows_with_code_.load();
}

// Entry slot + 1 first counts the slot's rows, then holds their start, and placing moves it to their end.
void KeyTable::add_grouping(JobSequence& jobs) {
  const auto entries = [this] { return layout_ == Layout::kGroups ? directory_->slot_count() + 1 : 0; };
  jobs.add([this, entries] {
    return job_over_blocks(entries(), [this](std::size_t begin, std::size_t end) {
      std::fill(index() + begin, index() + end, 0);
    });
  });
  jobs.add(
      [this] { return layout_ == Layout::kGroups ? for_each_chunk(&KeyTable::count_group_rows) : Job{}; });
  add_prefix_sum(
      jobs, entries,
      [this](std::size_t begin, std::size_t end) { return std::reduce(index() + begin, index() + end); },
      [this](std::size_t begin, std::size_t end, std::size_t start) {
        std::exclusive_scan(index() + begin, index() + end, index() + begin, static_cast<RowId>(start));
      });
}

void KeyTable::count_group_rows(std::size_t chunk) {
  Lookup lookup{.found_most = true};
  look_up(chunks_[chunk], JoinSide::kBuild, lookup);
  for_each_run(lookup, [counts = index() + 1](RowId slot, std::size_t /*first*/, RowId count) {
    std::atomic_ref(counts[slot]).fetch_add(count, std::memory_order_relaxed);
  });
}

void KeyTable::place_rows(std::size_t chunk) {
  const Batch batch = std::move(chunks_[chunk]);
  Lookup lookup{.found_most = true};
  look_up(batch, JoinSide::kBuild, lookup);
  std::vector<RowId> positions(batch.rows, rows_);
  claim_positions(lookup, positions);
  for (KeptColumn& column : kept_)
    column.assembler.place(chunk, batch.columns[column.position], positions.data());
}

/// `positions` comes filled with rows(), which is no row's position.
void KeyTable::claim_positions(const Lookup& lookup, std::span<RowId> positions) {
  if (layout_ == Layout::kAsArrived) {
    std::iota(positions.begin(), positions.end(), next_free_position_.fetch_add(positions.size()));
    for (std::size_t hit = 0; hit < lookup.count; ++hit)
      index()[lookup.slots[hit]] = positions[lookup.rows[hit]];
    return;
  }
  if (layout_ == Layout::kBySlot) {
    for (std::size_t hit = 0; hit < lookup.count; ++hit) positions[lookup.rows[hit]] = lookup.slots[hit];
  } else {
    for_each_run(lookup, [&, cursors = index() + 1](RowId slot, std::size_t first, RowId count) {
      const RowId start = std::atomic_ref(cursors[slot]).fetch_add(count, std::memory_order_relaxed);
      for (RowId member = 0; member < count; ++member)
        positions[lookup.rows[first + member]] = start + member;
    });
  }
  if (lookup.count == positions.size()) return;
  RowId next = next_free_position_.fetch_add(positions.size() - lookup.count);
  for (RowId& position : positions) {
    if (position == rows_) position = next++;
  }
}

void KeyTable::look_up(const Batch& batch, JoinSide side, Lookup& lookup) const {
  directory_->find({coder_.encode(batch, side, lookup.code_room), batch.rows}, lookup);
}

void KeyTable::find(const Batch& probe, Lookup& lookup, RowId* ends) const {
  look_up(probe, JoinSide::kProbe, lookup);
  const RowId* entries = index();
  const std::span slots(lookup.slots, lookup.count);
  if (layout_ == Layout::kAsArrived) {
    for (RowId& slot : slots) slot = entries[slot];
  } else if (layout_ == Layout::kGroups) {
    for (RowId& slot : slots) {
      *ends++ = entries[slot + 1];
      slot = entries[slot];
    }
  }
}

}  // namespace jaldi
