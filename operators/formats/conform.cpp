#include "operators/formats/conform.h"

#include <algorithm>

#include "operators/expression/cast.h"
#include "operators/formats/column_parts.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

Column conform_struct(const Column& flat, const Type& declared) {
  const Schema& stored = flat.type().fields();
  std::vector<Column> fields;
  for (const Field& wanted : declared.fields()) {
    const auto match = std::ranges::find_if(
        stored, [&](const Field& field) { return equals_ignoring_case(field.name, wanted.name); });
    fields.push_back(match == stored.end() ? Column::constant(wanted.type, Value(), flat.size())
                                           : conform(flat.child(match - stored.begin()), wanted.type));
  }
  return make_struct_column(declared, flat.size(), flat.parts().validity, std::move(fields));
}

Column conform_nested(const Column& flat, const Type& declared) {
  if (declared.kind() == TypeKind::kStruct) return conform_struct(flat, declared);
  return make_list_column(declared, flat.size(), flat.parts().values, flat.parts().validity,
                          conform(flat.child(0), declared.element()));
}

}  // namespace

Column conform(const Column& column, const Type& declared) {
  const Type& stored = column.type();
  if (stored == declared) return column;
  if (stored.kind() == TypeKind::kVoid) return Column::constant(declared, Value(), column.size());
  if (column.encoding() == Encoding::kDictionary) {
    return Column::dictionary(conform(column.base(), declared), column.index_buffer(), column.size());
  }
  if (stored.is_nested() || declared.is_nested()) {
    if (stored.kind() == declared.kind()) return conform_nested(column.flatten(), declared);
    throw Error(ErrorCode::kType, "cannot read " + stored.to_string() + " as " + declared.to_string());
  }
  // Many writers do not mark their text as such.
  if (stored.kind() == TypeKind::kBinary) return conform(column.with_type(TypeKind::kString), declared);
  return cast_column(column, declared);
}

}  // namespace jaldi
