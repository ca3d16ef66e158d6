#include "runtime/columns/index_packing.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace jaldi {

IndexPacking::IndexPacking(const Batch& batch) {
  std::map<const RowId*, std::size_t> first_with_indices;
  for (const Column& column : batch.columns) {
    if (column.lasting() && column.storage() == Storage::kString)
      first_with_indices[column.indices()] = SIZE_MAX;
  }
  if (first_with_indices.empty()) return;
  for (const Column& column : batch.columns) {
    const auto first = first_with_indices.find(column.indices());
    const bool is_packed = column.lasting() && first != first_with_indices.end();
    if (is_packed) first->second = std::min(first->second, slots_.size());
    slots_.push_back(is_packed ? Slot{column.base(), first->second} : Slot{});
  }
}

bool IndexPacking::suits(const Batch& batch, std::size_t column) const {
  const auto& [base, twin] = slots_[column];
  return !base || batch.columns[column].is_twin_over(base, batch.columns[twin]);
}

bool IndexPacking::suits(const Batch& batch) const {
  return std::ranges::all_of(std::views::iota(std::size_t{0}, slots_.size()),
                             [&](std::size_t column) { return suits(batch, column); });
}

void IndexPacking::adapt_to(const Batch& batch) {
  for (std::size_t column = 0; column < slots_.size(); ++column) {
    if (!suits(batch, column) || !slots_[slots_[column].twin].base) slots_[column].base = {};
  }
}

Batch IndexPacking::pack(const Batch& batch) const {
  if (slots_.empty()) return batch;
  Batch packed{.rows = batch.rows};
  for (std::size_t column = 0; column < slots_.size(); ++column) {
    const Column& given = batch.columns[column];
    if (!slots_[column].base) {
      packed.columns.push_back(given);
    } else if (slots_[column].twin == column) {
      packed.columns.push_back(Column::flat(TypeKind::kInt, batch.rows, {.values = given.index_buffer()}));
    }
  }
  return packed;
}

Batch IndexPacking::unpack(Batch packed) const {
  if (slots_.empty()) return packed;
  Batch batch{.rows = packed.rows};
  auto next = packed.columns.begin();
  for (const auto& [base, twin] : slots_) {
    if (!base) {
      batch.columns.push_back(*next++);
      continue;
    }
    Buffer indices =
        twin < batch.columns.size() ? batch.columns[twin].index_buffer() : next++->parts().values;
    batch.columns.push_back(Column::dictionary(base, std::move(indices), batch.rows));
  }
  return batch;
}

}  // namespace jaldi
