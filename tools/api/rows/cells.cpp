#include "tools/api/rows/cells.h"

#include <algorithm>

#include "operators/expression/cast.h"
#include "operators/expression/coercion.h"
#include "runtime/columns/column_builder.h"
#include "runtime/text.h"
#include "tools/api/rows/row_writer.h"

namespace jaldi {
namespace {

using api::detail::Cells;
using api::detail::Shape;

static_assert(sizeof(api::detail::Text) == sizeof(StringRef) &&
              api::detail::Text::kInlineSize == StringRef::kInlineSize &&
              sizeof(api::detail::Range) == sizeof(ListRange));

bool has_column(const Schema& schema, std::string_view name) {
  return std::ranges::any_of(schema,
                             [&](const Field& field) { return equals_ignoring_case(field.name, name); });
}

bool is_held_alike(const Type& from, const Type& to) {
  return from == to || (from.storage() == Storage::kString && to.storage() == Storage::kString) ||
         (from.kind() == TypeKind::kTimestampLocalTz && to.kind() == TypeKind::kTimestamp);
}

bool widens(const Type& from, const Type& to) {
  if (to.kind() == TypeKind::kDouble) return from.is_numeric();
  if (to.is_integer()) return from.is_integer() && from.kind() < to.kind();
  if (to.kind() == TypeKind::kTimestamp) return from.kind() == TypeKind::kDate;
  if (to.kind() != TypeKind::kDecimal || !is_exact_number(from)) return false;
  const Type exact = as_decimal(from);
  return exact.scale() <= to.scale() && exact.precision() - exact.scale() <= to.precision() - to.scale();
}

class CellBinder {
 public:
  void bind_row(const Shape& shape, const Schema& schema, const Batch& rows) {
    if (is_whole_row(shape) && !is_one_struct(shape, schema)) {
      root.members = bind_fields(shape, schema, rows.columns, "");
      return;
    }
    check_count(1, schema);
    root = bind(shape, rows.columns[0], schema[0].name);
  }

  Cells root;

 private:
  /// Whether the record stands for the fields of the only column.
  static bool is_one_struct(const Shape& record, const Schema& schema) {
    if (schema.size() != 1 || schema[0].type.kind() != TypeKind::kStruct) return false;
    return record.members.size() != 1 || (has_names(record) && !has_column(schema, record.members[0].name));
  }

  static void check_count(std::size_t count, const Schema& schema) {
    if (count == schema.size()) return;
    throw Error(ErrorCode::kType,
                "the C++ type has " + std::to_string(count) + (count == 1 ? " column" : " columns") +
                    ", but the rows are " + Type::structure(schema).to_string(),
                {}, "a struct picks columns by name");
  }

  std::vector<Cells> bind_fields(const Shape& record, const Schema& fields,
                                 const std::vector<Column>& columns, const std::string& prefix) {
    if (!has_names(record)) check_count(record.members.size(), fields);
    std::vector<Cells> members;
    for (const Shape& member : record.members) {
      const std::size_t index = has_names(record) ? column_position(fields, member.name) : members.size();
      members.push_back(bind(member, columns[index], prefix + fields[index].name));
    }
    return members;
  }

  Cells bind(const Shape& shape, const Column& column, const std::string& name) {
    const Column flat = held_.emplace_back(converted(column, shape, name).flatten());
    Cells cells{flat.values<std::byte>(), flat.validity(), {}, name};
    if (shape.kind == Shape::Kind::kRecord) {
      cells.members = bind_fields(shape, flat.type().fields(), flat.parts().children, name + ".");
    } else if (shape.kind != Shape::Kind::kValue) {
      cells.members.push_back(bind(shape.members[0], flat.child(0), name + "[]"));
    }
    return cells;
  }

  static Column converted(const Column& column, const Shape& shape, const std::string& name) {
    const Type& from = column.type();
    const Type to = type_of(shape);
    if (from.kind() == TypeKind::kVoid) return Column::constant(to, Value(), column.size());
    if (to.is_nested() ? from.kind() == to.kind() : is_held_alike(from, to)) return column;
    if (widens(from, to)) return cast_column(column, to);
    throw Error(ErrorCode::kType, "the column '" + name + "' is " + from.to_string() +
                                      ", but its C++ type is " + to.to_string());
  }

  std::vector<Column> held_;
};

}  // namespace

SharedCells bind_cells(const Shape& shape, const Schema& schema, const Batch& rows) {
  const auto binder = std::make_shared<CellBinder>();
  binder->bind_row(shape, schema, rows);
  return {binder, &binder->root};
}

void check_shape(const Shape& shape, const Schema& schema) {
  Batch none;
  for (const Field& field : schema) none.columns.push_back(column_of(field.type, {}));
  bind_cells(shape, schema, none);
}

bool has_names(const Shape& shape) { return !shape.members.empty() && !shape.members[0].name.empty(); }

bool borrows(const Shape& shape) { return shape.borrows || std::ranges::any_of(shape.members, borrows); }

std::size_t column_position(const Schema& schema, std::string_view name) {
  const auto is_named = [&](const Field& field) { return equals_ignoring_case(field.name, name); };
  const auto matches = std::ranges::count_if(schema, is_named);
  if (matches == 1) return std::ranges::find_if(schema, is_named) - schema.begin();
  if (matches > 1) throw Error(ErrorCode::kInvalid, "several columns are named '" + std::string(name) + "'");
  std::vector<std::string> names;
  for (const Field& field : schema) names.push_back(field.name);
  throw Error(ErrorCode::kUnknownName,
              "there is no column '" + std::string(name) + "' among " + join(names, ", "), {},
              suggest_closest(name, names));
}

void api::detail::Cells::refuse_null() const {
  throw api::Error(api::ErrorCode::kData,
                   "the column '" + name + "' holds a NULL, which needs a std::optional");
}

void api::detail::Cells::refuse_range() const {
  throw api::Error(api::ErrorCode::kData,
                   "the column '" + name + "' holds a value too large for its C++ type");
}

}  // namespace jaldi
