#include "operators/aggregate/groups/hash_index.h"

#include <bit>
#include <utility>

#include "runtime/columns/hash.h"

namespace jaldi {
namespace {

constexpr std::size_t kMaxGroups = std::size_t{1} << 31;
constexpr std::size_t kPrefetchDistance = 16;
// While it is this small a table is kept emptier, since collisions then cost more than cache misses.
constexpr std::size_t kCachedSlots = 1 << 16;

}  // namespace

void HashIndex::find_or_add(std::span<const Column> keys, std::size_t rows, KeyStore& store,
                            GroupId* groups) {
  make_room(store.size() + rows);
  catch_up(store);
  std::uint64_t* searches = searches_.get(rows + kPrefetchDistance);
  hash_columns(keys, rows, searches);
  for (std::size_t row = 0; row < rows; ++row) searches[row] &= UINT32_MAX;
  std::fill_n(searches + rows, kPrefetchDistance, 0);

  std::vector<RowId> pending = probe(keys, rows, [](std::size_t i) { return i; }, store, groups);
  while (!pending.empty()) {
    // These met another key with the same hash: go on from the slot after that one.
    for (const RowId row : pending) {
      const auto hash = static_cast<std::uint32_t>(searches[row]);
      std::uint64_t distance = 0;
      while (slots_.data<Slot>()[(hash + distance++) & mask_].entry != groups[row] + 1) continue;
      searches[row] = distance << 32 | hash;
    }
    pending = probe(keys, pending.size(), [&](std::size_t i) { return pending[i]; }, store, groups);
  }
  indexed_groups_ = store.size();
}

/// Gives each row the next group with its hash, or a new one. Returns the rows for which that was wrong.
template <typename RowAt>
std::vector<RowId> HashIndex::probe(std::span<const Column> keys, std::size_t count, RowAt row_at,
                                    KeyStore& store, GroupId* groups) {
  Slot* const slots = slots_.data<Slot>();
  const std::size_t mask = mask_;
  const std::uint64_t* const searches = searches_.get(0);
  RowId* const added = added_.get(count);
  RowId* const matched = matched_.get(count);
  const std::size_t known = store.size();
  std::size_t added_count = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const RowId row = row_at(i);
    __builtin_prefetch(&slots[searches[row + kPrefetchDistance] & mask]);
    const auto hash = static_cast<std::uint32_t>(searches[row]);
    std::size_t position = (hash + (searches[row] >> 32)) & mask;
    // One branch, which is taken only for a collision, whether or not the key is new.
    while (std::min(slots[position].entry, slots[position].hash ^ hash) != 0)
      position = (position + 1) & mask;
    const std::uint32_t found = slots[position].entry;
    const std::uint32_t is_new = found == 0;
    added[added_count] = row;
    matched[i - added_count] = row;
    added_count += is_new;
    const std::uint32_t entry = found | (-is_new & (known + added_count));
    slots[position] = {hash, entry};
    groups[row] = entry - 1;
  }
  store.append(keys, {added, added_count});
  return store.mismatches(keys, {matched, count - added_count}, groups);
}

void HashIndex::clear() {
  slots_ = {};
  mask_ = 0;
  indexed_groups_ = 0;
}

void HashIndex::make_room(std::size_t groups) {
  const std::size_t wanted = std::max(2 * groups, std::min(4 * groups, kCachedSlots));
  if (slots_ && wanted <= mask_ + 1) return;
  if (groups > kMaxGroups) throw Error(ErrorCode::kLimit, "more than 2,147,483,648 groups in one table");
  mask_ = std::bit_ceil(wanted) - 1;
  const Buffer old = std::exchange(slots_, Buffer::zeroed((mask_ + 1) * sizeof(Slot)));
  // Packing the used slots first saves a branch that nothing could predict.
  Slot* const used = old.data<Slot>();
  std::size_t count = 0;
  for (const Slot slot : std::span(used, old.size() / sizeof(Slot))) {
    used[count] = slot;
    count += slot.entry != 0;
  }
  for (const Slot slot : std::span(used, count)) insert(slot);
}

void HashIndex::catch_up(const KeyStore& store) {
  store.for_each_chunk(indexed_groups_, [this](const std::vector<Column>& keys, GroupRange range) {
    std::uint64_t* hashes = searches_.get(range.count);
    hash_columns(keys, range.count, hashes);
    for (std::size_t row = 0; row < range.count; ++row) {
      insert({static_cast<std::uint32_t>(hashes[row]), static_cast<std::uint32_t>(range.first + row + 1)});
    }
  });
}

void HashIndex::insert(Slot slot) {
  Slot* const slots = slots_.data<Slot>();
  std::size_t position = slot.hash & mask_;
  while (slots[position].entry != 0) position = (position + 1) & mask_;
  slots[position] = slot;
}

}  // namespace jaldi
