#include "operators/write/partition_splitter.h"

#include "operators/write/partition_path.h"

namespace jaldi {
namespace {

void append_key_bytes(const Column& flat, std::size_t row, std::string& key) {
  const bool is_default =
      flat.is_null(row) || (flat.storage() == Storage::kString && flat.values<StringRef>()[row].size() == 0);
  key += static_cast<char>(is_default);
  if (is_default) return;
  if (flat.storage() == Storage::kString) {
    const StringRef& text = flat.values<StringRef>()[row];
    const std::uint32_t size = text.size();
    key.append(reinterpret_cast<const char*>(&size), sizeof size).append(text.view());
  } else {
    const std::size_t width = width_of(flat.storage());
    key.append(flat.values<char>() + row * width, width);
  }
}

}  // namespace

std::span<PartitionSplitter::Partition* const> PartitionSplitter::split(std::span<const Column> keys,
                                                                        std::size_t rows) {
  for (Partition* partition : present_) partition->rows = {};
  present_.clear();
  std::vector<Column> flat_keys;
  for (const Column& key : keys) flat_keys.push_back(key.flatten());

  std::string key;
  std::string previous_key;
  Partition* partition = nullptr;
  for (std::size_t row = 0; row < rows; ++row) {
    key.clear();
    for (const Column& flat : flat_keys) append_key_bytes(flat, row, key);
    if (partition == nullptr || key != previous_key) {
      partition = &find_or_add(key, flat_keys, row);
      std::swap(key, previous_key);
    }
    if (partition->rows.empty()) present_.push_back(partition);
    partition->rows.push_back(row);
  }
  return present_;
}

PartitionSplitter::Partition& PartitionSplitter::find_or_add(const std::string& key,
                                                             std::span<const Column> keys, std::size_t row) {
  const auto [entry, added] = partitions_.try_emplace(key);
  Partition& partition = entry->second;
  if (!added) return partition;
  partition.id = partitions_.size() - 1;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    partition.folder += (i == 0 ? "" : "/") + partition_folder(columns_[i], keys[i].value_at(row));
  }
  return partition;
}

}  // namespace jaldi
