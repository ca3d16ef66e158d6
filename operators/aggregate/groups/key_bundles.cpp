#include "operators/aggregate/groups/key_bundles.h"

#include <algorithm>

#include "operators/aggregate/groups/entry_numbers.h"
#include "runtime/columns/lasting_entries.h"

namespace jaldi {
namespace {

// Up to here, the dictionaries' own indices find a group in an array that is soon filled.
constexpr double kFewCombinations = 4096;

bool is_text(const Column& key) { return key.storage() == Storage::kString; }

std::vector<Column> at_positions(std::span<const Column> keys, std::span<const std::size_t> positions) {
  std::vector<Column> chosen;
  for (const std::size_t position : positions) chosen.push_back(keys[position]);
  return chosen;
}

/// An entry stands for all that equal it, which would let -0.0 stand for 0.0.
bool may_join_bundle(const Column& key) { return !key.is_flat() && !key.type().is_floating(); }

}  // namespace

std::unique_ptr<KeyBundles> KeyBundles::for_keys(std::span<const Column> keys) {
  const bool has_lasting_text =
      std::ranges::any_of(keys, [](const Column& key) { return is_text(key) && key.lasting(); });
  if (!has_lasting_text &&
      std::ranges::any_of(keys, [](const Column& key) { return is_text(key) && key.is_flat(); }))
    return nullptr;
  auto result = std::make_unique<KeyBundles>();
  double combinations = 1;
  for (std::size_t position = 0; position < keys.size(); ++position) {
    const Column& key = keys[position];
    const auto is_twin = [&](const Column& other) {
      return may_join_bundle(key) && !other.is_flat() && other.indices() == key.indices() &&
             other.lasting() == key.lasting();
    };
    const auto joined = std::ranges::find_if(
        result->bundles_, [&](const Bundle& bundle) { return is_twin(keys[bundle.positions[0]]); });
    if (joined != result->bundles_.end()) {
      joined->positions.push_back(position);
      continue;
    }
    combinations *= static_cast<double>(key.base().size());
    const bool has_text =
        std::ranges::any_of(keys, [&](const Column& other) { return is_text(other) && is_twin(other); });
    if (has_text) {
      result->bundles_.push_back({{position}});
    } else {
      result->other_positions_.push_back(position);
    }
  }
  const std::size_t parts = result->bundles_.size() + result->other_positions_.size();
  if (result->bundles_.empty() || (parts == 1 && !has_lasting_text) || combinations <= kFewCombinations)
    return nullptr;
  for (Bundle& bundle : result->bundles_) {
    const std::vector<Column> twins = at_positions(keys, bundle.positions);
    if (LastingEntries* lasting = twins[0].lasting()) {
      bundle.shared_numbers = &lasting->memo<EntryNumbers>(twins);
      for (const Column& twin : twins) bundle.bases.push_back(twin.base());
    } else {
      bundle.numbers = std::make_unique<GroupTable>(types_of(twins), 0, GroupTable::Bundling::kNever);
    }
  }
  return result;
}

std::vector<Type> KeyBundles::packed_types(std::span<const Column> keys) const {
  std::vector<Type> types(bundles_.size(), TypeKind::kInt);
  for (const std::size_t position : other_positions_) types.push_back(keys[position].type());
  return types;
}

bool KeyBundles::suits(std::span<const Column> keys) const {
  for (const Bundle& bundle : bundles_) {
    for (std::size_t i = 0; i < bundle.bases.size(); ++i) {
      if (!keys[bundle.positions[i]].is_twin_over(bundle.bases[i], keys[bundle.positions[0]])) return false;
    }
  }
  return true;
}

std::vector<Column> KeyBundles::pack(std::span<const Column> keys, std::size_t rows) {
  std::vector<Column> packed;
  for (Bundle& bundle : bundles_) {
    const std::vector<Column> twins = at_positions(keys, bundle.positions);
    Buffer numbers = Buffer::of<GroupId>(rows);
    if (bundle.shared_numbers) {
      bundle.shared_numbers->find(twins, numbers.data<GroupId>());
    } else {
      std::copy_n(bundle.numbers->find_or_add(twins, rows), rows, numbers.data<GroupId>());
    }
    packed.push_back(Column::flat(TypeKind::kInt, rows, {.values = std::move(numbers)}));
  }
  for (const std::size_t position : other_positions_) packed.push_back(keys[position]);
  return packed;
}

std::vector<Column> KeyBundles::unpack(std::span<const Column> packed) const {
  std::size_t count = other_positions_.size();
  for (const Bundle& bundle : bundles_) count += bundle.positions.size();
  std::vector<Column> keys(count);
  auto next = packed.begin();
  for (const Bundle& bundle : bundles_) {
    const std::span numbers(next->values<GroupId>(), next->size());
    ++next;
    if (bundle.shared_numbers) {
      const Buffer entries = bundle.shared_numbers->entries_of(numbers);
      for (std::size_t i = 0; i < bundle.positions.size(); ++i)
        keys[bundle.positions[i]] = Column::dictionary(bundle.bases[i], entries, numbers.size());
      continue;
    }
    const std::size_t numbered = bundle.numbers->size();
    if (bundle.known.rows != numbered) bundle.known = {bundle.numbers->keys({0, numbered}), numbered};
    for (std::size_t i = 0; i < bundle.positions.size(); ++i)
      keys[bundle.positions[i]] = take(bundle.known.columns[i], numbers);
  }
  for (const std::size_t position : other_positions_) keys[position] = *next++;
  return keys;
}

std::size_t KeyBundles::allocated_bytes() const {
  std::size_t bytes = 0;
  for (const Bundle& bundle : bundles_) bytes += bundle.numbers ? bundle.numbers->allocated_bytes() : 0;
  return bytes;
}

}  // namespace jaldi
