#include "operators/formats/column_parts.h"

#include "runtime/columns/column_builder.h"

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

Column with_null_appended(const Column& entries) {
  ColumnBuilder builder(entries.type(), entries.size() + 1);
  builder.append(entries);
  builder.append_null();
  return builder.build();
}

bool dictionary_pays(const Type& type, std::size_t entries, std::uint64_t served_rows) {
  return entries * (type.storage() == Storage::kString ? 2 : 8) <= served_rows;
}

Column decode_entries(const Column& entries, std::uint64_t served_rows, Buffer codes, std::size_t rows) {
  return dictionary_pays(entries.type(), entries.size(), served_rows)
             ? Column::dictionary(entries, std::move(codes), rows)
             : take(entries, RowIds(codes.data<RowId>(), rows));
}

}  // namespace jaldi
