#include "operators/functions/list_members.h"

#include <bit>

#include "runtime/columns/hash.h"

namespace jaldi {

DistinctMembers::DistinctMembers(const Column& members) : equal_(members, members), hashes_(members.size()) {
  if (members.size() > 0) hash_columns({&members, 1}, members.size(), hashes_.data());
}

void DistinctMembers::restart(std::size_t count) { slots_.assign(std::bit_ceil(4 * count + 1), kNoRow); }

std::size_t DistinctMembers::slot_of(RowId member) const {
  for (std::size_t slot = hashes_[member];; ++slot) {
    const RowId held = slots_[slot &= slots_.size() - 1];
    if (held == kNoRow || (hashes_[held] == hashes_[member] && equal_(held, member))) return slot;
  }
}

RowId DistinctMembers::add(RowId member) {
  RowId& held = slots_[slot_of(member)];
  return held == kNoRow ? held = member : held;
}

Column pick_members(const Column& members, std::vector<RowId> picked) {
  if (members.size() == 0) return Column::constant(members.type(), Value(), picked.size());
  if (std::ranges::find(picked, kNoRow) == picked.end()) return take(members, picked);
  const Buffer validity = make_bitmap_from(picked.size(), [&](std::size_t row) {
    if (picked[row] != kNoRow) return !members.is_null(picked[row]);
    picked[row] = 0;
    return false;
  });
  FlatParts parts = take(members, picked).flatten().parts();
  parts.validity = validity;
  return Column::flat(members.type(), picked.size(), std::move(parts));
}

Column maps_of_entries(const Type& type, std::size_t rows, FlatParts lists, const Column& keys,
                       const Column& values) {
  DistinctMembers distinct(keys);
  std::vector<RowId> kept_keys, kept_values, places(keys.size());
  for (ListRange& range : std::span(lists.values.data<ListRange>(), rows)) {
    const auto offset = static_cast<std::uint32_t>(kept_keys.size());
    distinct.restart(range.size);
    for (RowId entry = range.offset; entry < range.offset + range.size; ++entry) {
      if (const RowId first = distinct.add(entry); first != entry) {
        kept_values[places[first]] = entry;
        continue;
      }
      places[entry] = static_cast<RowId>(kept_keys.size());
      kept_keys.push_back(entry);
      kept_values.push_back(entry);
    }
    range = {offset, static_cast<std::uint32_t>(kept_keys.size() - offset)};
  }
  FlatParts entries{.children = {keys, values}};
  if (kept_keys.size() < keys.size())
    entries.children = {take(keys, kept_keys).flatten(), take(values, kept_values).flatten()};
  lists.children = {Column::flat(type.element(), kept_keys.size(), std::move(entries))};
  return Column::flat(type, rows, std::move(lists));
}

}  // namespace jaldi
