#include "operators/formats/column_parts.h"

namespace jaldi {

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
