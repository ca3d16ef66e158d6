#include "runtime/columns/column.h"

#include "runtime/columns/column_builder.h"
#include "runtime/columns/gather.h"

namespace jaldi {

Column::Column(Data data) : data_(std::make_shared<const Data>(std::move(data))) {}

Column Column::flat(Type type, std::size_t size, FlatParts parts) {
  parts.narrow = parts.narrow && type.storage() == Storage::kInt128;
  const Storage storage = parts.narrow ? Storage::kInt64 : type.storage();
  return Column({.type = std::move(type), .size = size, .storage = storage, .parts = std::move(parts)});
}

Column Column::constant(const Type& type, const Value& value, std::size_t size) {
  ColumnBuilder builder(type, 1);
  builder.append_value(value);
  return repeat(builder.build(), 0, size);
}

Column Column::repeat(const Column& source, RowId row, std::size_t size) {
  const RowId index = source.base_row(row);
  return Column({.type = source.type(),
                 .size = size,
                 .encoding = Encoding::kConstant,
                 .storage = source.storage(),
                 .base = source.base().size() == 1 ? source.base() : gather(source.base(), {&index, 1})});
}

Column Column::dictionary(const Column& source, Buffer indices, std::size_t size) {
  if (source.encoding() == Encoding::kConstant) return repeat(source, 0, size);
  if (source.encoding() == Encoding::kDictionary) {
    Buffer composed = Buffer::of<RowId>(size);
    gather(source.indices(), {indices.data<RowId>(), size}, composed.data<RowId>());
    indices = std::move(composed);
  }
  return Column({.type = source.type(),
                 .size = size,
                 .encoding = Encoding::kDictionary,
                 .storage = source.storage(),
                 .base = source.base(),
                 .indices = std::move(indices)});
}

Column Column::as_lasting(std::shared_ptr<LastingEntries> entries) const {
  Data data = *data_;
  data.lasting = std::move(entries);
  return Column(std::move(data));
}

Value Column::value_at(std::size_t row) const {
  if (is_null(row)) return {};
  const Column& flat = base();
  const RowId index = base_row(row);
  std::vector<Value> members;
  if (storage() == Storage::kStruct) {
    for (const Column& field : flat.parts().children) members.push_back(field.value_at(index));
  } else if (storage() == Storage::kList) {
    const ListRange range = flat.values<ListRange>()[index];
    for (RowId i = 0; i < range.size; ++i) members.push_back(flat.child(0).value_at(range.offset + i));
  } else {
    return visit_primitive(storage(), [&]<typename T>() { return Value::from(flat.values<T>()[index]); });
  }
  return Value::list(std::move(members));
}

Column Column::flatten() const {
  Column result = flatten_keeping_width();
  if (!result.parts().narrow) return result;
  FlatParts wide{.values = Buffer::of<Int128>(size()), .validity = result.parts().validity};
  std::copy_n(result.values<std::int64_t>(), size(), wide.values.data<Int128>());
  return flat(type(), size(), std::move(wide));
}

Column Column::flatten_keeping_width() const {
  if (is_flat()) return *this;
  if (encoding() == Encoding::kDictionary) return gather(base(), {indices(), size()});
  return gather(base(), std::vector<RowId>(size(), 0));
}

Column Column::with_type(const Type& type) const {
  if (type == this->type()) return *this;
  const bool narrow = storage() == Storage::kInt64 && type.storage() == Storage::kInt128;
  if (!narrow && storage() != type.storage()) internal_error("a column retyped to another storage");
  Data data = *data_;
  data.type = type;
  if (!is_flat()) {
    data.base = data.base.with_type(type);
    return Column(std::move(data));
  }
  data.parts.narrow = narrow;
  for (std::size_t i = 0; i < data.parts.children.size(); ++i) {
    data.parts.children[i] = data.parts.children[i].with_type(type.fields()[i].type).flatten();
  }
  return Column(std::move(data));
}

}  // namespace jaldi
