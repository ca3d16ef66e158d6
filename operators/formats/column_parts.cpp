#include "operators/formats/column_parts.h"

#include <algorithm>

namespace jaldi {

Column narrowed_if_possible(const Column& wide) {
  if (wide.storage() != Storage::kInt128) return wide;
  const auto* values = wide.values<Int128>();
  const auto fits = [](Int128 value) { return value == static_cast<std::int64_t>(value); };
  if (!std::all_of(values, values + wide.size(), fits)) return wide;
  return tabulate_column<std::int64_t>(wide.type(), wide.size(), wide.parts().validity,
                                       [&](std::size_t row) { return values[row]; });
}

Column make_list_column(const Type& type, std::size_t rows, Buffer ranges, Buffer validity,
                        const Column& elements) {
  return Column::flat(
      type, rows,
      {.values = std::move(ranges), .validity = std::move(validity), .children = {elements.flatten()}});
}

Column make_struct_column(const Type& type, std::size_t rows, Buffer validity, std::vector<Column> fields) {
  for (Column& field : fields) field = field.flatten();
  return Column::flat(type, rows, {.validity = std::move(validity), .children = std::move(fields)});
}

}  // namespace jaldi
