#include "runtime/columns/tabulate.h"

#include <algorithm>

namespace jaldi {

Column narrowest_column(const Type& type, std::size_t rows, FlatParts parts) {
  const std::span<const Int128> wide(parts.values.data<Int128>(), rows);
  if (std::all_of(wide.begin(), wide.end(),
                  [](Int128 value) { return value == static_cast<std::int64_t>(value); })) {
    Buffer narrow = Buffer::of<std::int64_t>(rows);
    std::copy(wide.begin(), wide.end(), narrow.data<std::int64_t>());
    parts.values = std::move(narrow);
    parts.narrow = type.storage() == Storage::kInt128;
  }
  return Column::flat(type, rows, std::move(parts));
}

Column narrowed_if_possible(const Column& wide) {
  return wide.storage() == Storage::kInt128 ? narrowest_column(wide.type(), wide.size(), wide.parts()) : wide;
}

}  // namespace jaldi
