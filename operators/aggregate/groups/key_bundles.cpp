#include "operators/aggregate/groups/key_bundles.h"

#include <algorithm>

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

std::vector<Type> types_of(std::span<const Column> keys) {
  std::vector<Type> types;
  for (const Column& key : keys) types.push_back(key.type());
  return types;
}

}  // namespace

std::unique_ptr<KeyBundles> KeyBundles::for_keys(std::span<const Column> keys) {
  if (std::ranges::any_of(keys, [](const Column& key) { return is_text(key) && key.is_flat(); }))
    return nullptr;
  auto result = std::make_unique<KeyBundles>();
  double combinations = 1;
  for (std::size_t position = 0; position < keys.size(); ++position) {
    const Column& key = keys[position];
    const auto is_twin = [&](const Column& other) {
      return !other.is_flat() && other.indices() == key.indices();
    };
    const auto joined = std::ranges::find_if(
        result->bundles_, [&](const Bundle& bundle) { return is_twin(keys[bundle.positions[0]]); });
    if (!key.is_flat() && joined != result->bundles_.end()) {
      joined->positions.push_back(position);
      continue;
    }
    combinations *= static_cast<double>(key.base().size());
    const bool has_text = !key.is_flat() && std::ranges::any_of(keys, [&](const Column& other) {
      return is_text(other) && is_twin(other);
    });
    if (has_text) {
      result->bundles_.push_back({{position}});
    } else {
      result->other_positions_.push_back(position);
    }
  }
  const std::size_t parts = result->bundles_.size() + result->other_positions_.size();
  if (result->bundles_.empty() || parts == 1 || combinations <= kFewCombinations) return nullptr;
  for (Bundle& bundle : result->bundles_) {
    bundle.numbers = std::make_unique<GroupTable>(types_of(at_positions(keys, bundle.positions)), 0,
                                                  GroupTable::Bundling::kNever);
  }
  return result;
}

std::vector<Type> KeyBundles::packed_types(std::span<const Column> keys) const {
  std::vector<Type> types(bundles_.size(), TypeKind::kInt);
  for (const std::size_t position : other_positions_) types.push_back(keys[position].type());
  return types;
}

std::vector<Column> KeyBundles::pack(std::span<const Column> keys, std::size_t rows) {
  std::vector<Column> packed;
  for (Bundle& bundle : bundles_) {
    const GroupId* numbers = bundle.numbers->find_or_add(at_positions(keys, bundle.positions), rows);
    packed.push_back(
        Column::flat(TypeKind::kInt, rows, {.values = Buffer::copy_of<GroupId>({numbers, rows})}));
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
    const std::size_t numbered = bundle.numbers->size();
    if (bundle.known.rows != numbered) bundle.known = {bundle.numbers->keys({0, numbered}), numbered};
    const Column& numbers = *next++;
    for (std::size_t i = 0; i < bundle.positions.size(); ++i)
      keys[bundle.positions[i]] = take(bundle.known.columns[i], {numbers.values<RowId>(), numbers.size()});
  }
  for (const std::size_t position : other_positions_) keys[position] = *next++;
  return keys;
}

std::size_t KeyBundles::allocated_bytes() const {
  std::size_t bytes = 0;
  for (const Bundle& bundle : bundles_) bytes += bundle.numbers->allocated_bytes();
  return bytes;
}

}  // namespace jaldi
