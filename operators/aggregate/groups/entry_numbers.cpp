#include "operators/aggregate/groups/entry_numbers.h"

#include <atomic>

#include "runtime/columns/batch.h"
#include "runtime/columns/gather.h"

namespace jaldi {
namespace {

constexpr GroupId kNoNumber = UINT32_MAX;

}  // namespace

EntryNumbers::EntryNumbers(std::span<const Column> twins)
    : table_(types_of(twins), 0, GroupTable::Bundling::kNever),
      number_of_entry_(Buffer::zeroed(twins[0].base().size() * sizeof(GroupId))),
      entry_of_number_(Buffer::of<RowId>(twins[0].base().size())) {}

std::size_t EntryNumbers::bytes_for(std::span<const Column> twins) {
  constexpr std::size_t kIndexBytesPerEntry = 24;
  std::size_t bytes = twins[0].base().size() * kIndexBytesPerEntry;
  for (const Column& twin : twins) bytes += retained_bytes(twin.base());
  return bytes;
}

void EntryNumbers::find(std::span<const Column> twins, GroupId* numbers) {
  const RowIds entries(twins[0].indices(), twins[0].size());
  if (look_up(entries, numbers)) return;
  std::vector<RowId> missing(entries.size());
  std::size_t count = 0;
  for (std::size_t row = 0; row < entries.size(); ++row) {
    missing[count] = entries[row];
    count += (numbers[row] == kNoNumber) & (row == 0 || entries[row] != entries[row - 1]);
  }
  add(twins, {missing.data(), count});
  look_up(entries, numbers);
}

/// Returns whether all have numbers.
bool EntryNumbers::look_up(RowIds entries, GroupId* numbers) const {
  auto* const known = number_of_entry_.data<GroupId>();
  GroupId all_bits = 0;
  for (const RowId entry : entries) {
    const GroupId number = std::atomic_ref(known[entry]).load(std::memory_order_acquire) - 1;
    all_bits |= * numbers++ = number;
  }
  return all_bits != kNoNumber;
}

void EntryNumbers::add(std::span<const Column> twins, RowIds entries) {
  // Flat, or the table would keep the columns that keep it.
  std::vector<Column> keys;
  for (const Column& twin : twins) keys.push_back(gather(twin.base(), entries));
  const std::scoped_lock lock(mutex_);
  const std::size_t known = table_.size();
  const GroupId* numbers = table_.find_or_add(keys, entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (numbers[i] >= known) entry_of_number_.data<RowId>()[numbers[i]] = entries[i];
  }
  for (std::size_t i = 0; i < entries.size(); ++i)
    std::atomic_ref(number_of_entry_.data<GroupId>()[entries[i]])
        .store(numbers[i] + 1, std::memory_order_release);
}

Buffer EntryNumbers::entries_of(std::span<const GroupId> numbers) const {
  Buffer entries = Buffer::of<RowId>(numbers.size());
  gather(entry_of_number_.data<RowId>(), numbers, entries.data<RowId>());
  return entries;
}

}  // namespace jaldi
