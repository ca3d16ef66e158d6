#include "operators/expression/cast.h"
#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
#include "operators/functions/families.h"
#include "operators/functions/list_members.h"
#include "operators/functions/row_functions.h"
#include "runtime/columns/column_builder.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using enum TypeKind;
using Arguments = std::vector<Expr>;

/// Gives every `stride`th argument from `first` their common type, or STRING if they have only NULLs to go
/// by.
std::optional<Type> unify_members(Arguments& arguments, std::size_t first, std::size_t stride) {
  std::optional<Type> type = kVoid;
  for (std::size_t i = first; type && i < arguments.size(); i += stride)
    type = find_common_type(*type, arguments[i].type());
  if (type == kVoid) type = kString;
  for (std::size_t i = first; type && i < arguments.size(); i += stride)
    arguments[i] = make_cast(arguments[i], *type);
  return type;
}

/// Every `stride`th argument from `first`, one after the other.
Column stack_members(const Type& type, const KernelInput& input, std::size_t first, std::size_t stride) {
  ColumnBuilder builder(type);
  for (std::size_t i = first; i < input.arguments.size(); i += stride) builder.append(input.arguments[i]);
  return builder.build();
}

std::optional<Type> resolve_array(Arguments& arguments) {
  const auto element = unify_members(arguments, 0, 1);
  return element ? std::optional(Type::array(*element)) : std::nullopt;
}

/// Every `stride`th argument from `first`, row after row.
Column members_by_row(const Type& type, const KernelInput& input, std::size_t first, std::size_t stride) {
  const std::size_t size = input.arguments.size() / stride;
  std::vector<RowId> order;
  order.reserve(input.rows * size);
  for (RowId row = 0; row < input.rows; ++row) {
    for (RowId i = 0; i < size; ++i) order.push_back(i * input.rows + row);
  }
  return take(stack_members(type, input, first, stride), order).flatten();
}

FlatParts even_lists(std::size_t rows, std::size_t size) {
  FlatParts parts{.values = Buffer::of<ListRange>(rows)};
  for (std::size_t row = 0; row < rows; ++row)
    parts.values.data<ListRange>()[row] = {static_cast<RowId>(row * size), static_cast<RowId>(size)};
  return parts;
}

Column make_array(const KernelInput& input) {
  FlatParts parts = even_lists(input.rows, input.arguments.size());
  parts.children = {members_by_row(input.type.element(), input, 0, 1)};
  return Column::flat(input.type, input.rows, std::move(parts));
}

std::optional<Type> resolve_map(Arguments& arguments) {
  Arguments unified = arguments;
  const auto key = unify_members(unified, 0, 2), value = unify_members(unified, 1, 2);
  if (arguments.size() % 2 != 0 || !key || key->is_nested() || !value) return std::nullopt;
  arguments = std::move(unified);
  return Type::map(*key, *value);
}

Column make_map(const KernelInput& input) {
  const std::vector<Field>& sides = input.type.element().fields();
  return maps_of_entries(input.type, input.rows, even_lists(input.rows, input.arguments.size() / 2),
                         members_by_row(sides[0].type, input, 0, 2),
                         members_by_row(sides[1].type, input, 1, 2));
}

std::optional<Type> resolve_struct(Arguments& arguments) {
  std::vector<Field> fields;
  for (const Expr& argument : arguments)
    fields.push_back({"col" + std::to_string(fields.size() + 1), argument.type()});
  return fields.empty() ? std::nullopt : std::optional(Type::structure(std::move(fields)));
}

std::optional<Type> resolve_named_struct(Arguments& arguments) {
  if (arguments.empty() || arguments.size() % 2 != 0) return std::nullopt;
  std::vector<Field> fields;
  for (std::size_t i = 0; i < arguments.size(); i += 2) {
    if (!is_text_literal(arguments[i])) return std::nullopt;
    fields.push_back({to_lower(arguments[i].value().as_string()), arguments[i + 1].type()});
  }
  return Type::structure(std::move(fields));
}

/// Each field takes `kStride` arguments, of which its value is the last.
template <std::size_t kStride>
Column make_struct(const KernelInput& input) {
  FlatParts parts;
  for (std::size_t i = kStride - 1; i < input.arguments.size(); i += kStride)
    parts.children.push_back(input.arguments[i].flatten());
  return Column::flat(input.type, input.rows, std::move(parts));
}

template <typename T, typename Compute>
Column generate(const KernelInput& input, Compute compute) {
  const Buffer values = Buffer::of<T>(input.rows);
  for (std::size_t row = 0; row < input.rows; ++row) values.data<T>()[row] = compute(row);
  return Column::flat(input.type, input.rows, {.values = values});
}

std::optional<Type> resolve_size(Arguments& arguments) {
  const bool fits = arguments.size() == 1 &&
                    (arguments[0].type().storage() == Storage::kList || arguments[0].type().kind() == kVoid);
  return fits ? std::optional<Type>(kInt) : std::nullopt;
}

Column list_size(const KernelInput& input) {
  const Column& lists = input.arguments[0];
  return generate<std::int32_t>(input, [&](std::size_t row) {
    return lists.is_null(row) ? -1 : static_cast<std::int32_t>(range_at(lists, row).size);
  });
}

/// For each list, the first row of `members` in it that equals that row of `wanted`, which NULL never does.
std::vector<RowId> find_members(const Column& lists, const Column& members, const Column& wanted) {
  const Column values = wide_operand(wanted);
  std::vector<RowId> found(lists.size(), kNoRow);
  const ColumnView<ListRange> ranges(lists);
  const auto search = [&](const auto& matches) {
    for (std::size_t row = 0; row < found.size(); ++row) {
      const ListRange range = ranges.is_valid(row) ? ranges[row] : ListRange();
      RowId first = kNoRow;
      for (RowId i = range.offset + range.size; i-- > range.offset;) first = matches(i, row) ? i : first;
      found[row] = first;
    }
  };
  const auto search_as = [&]<typename T>(const T* held) {
    search([held, value = Operand<T>(values)](RowId member, std::size_t row) {
      return held[member] == value[row];
    });
  };
  const bool is_plain = !members.may_have_nulls() && !values.may_have_nulls();
  if (is_plain && members.storage() == Storage::kString) {
    search_as(members.values<StringRef>());
  } else if (is_plain && members.storage() == Storage::kInt32) {
    search_as(members.values<std::int32_t>());
  } else {
    const MemberEquality equal(members, values.base());
    search([&](RowId member, std::size_t row) {
      return !values.is_null(row) && equal(member, values.base_row(row));
    });
  }
  return found;
}

std::optional<Type> resolve_array_contains(Arguments& arguments) {
  if (arguments.size() != 2 || arguments[0].type().kind() != kArray) return std::nullopt;
  const auto type = find_comparison_type(arguments[0].type().element(), arguments[1].type());
  if (!type) return std::nullopt;
  arguments = {make_cast(arguments[0], Type::array(*type)), make_cast(arguments[1], *type)};
  return kBoolean;
}

Column array_contains(const KernelInput& input) {
  const std::vector<RowId> found =
      find_members(input.arguments[0], input.arguments[0].base().child(0), input.arguments[1]);
  return generate<bool>(input, [&](std::size_t row) { return found[row] != kNoRow; });
}

std::optional<Type> resolve_array_position(Arguments& arguments) {
  return resolve_array_contains(arguments) ? std::optional<Type>(kInt) : std::nullopt;
}

Column array_position(const KernelInput& input) {
  const Column& arrays = input.arguments[0];
  const std::vector<RowId> found = find_members(arrays, arrays.base().child(0), input.arguments[1]);
  FlatParts parts = generate<std::int32_t>(input, [&](std::size_t row) {
                      return found[row] == kNoRow ? 0 : found[row] - range_at(arrays, row).offset + 1;
                    }).parts();
  parts.validity = combined_validity(input.arguments, input.rows);
  return Column::flat(kInt, input.rows, std::move(parts));
}

template <std::size_t kSide>
std::optional<Type> resolve_map_side(Arguments& arguments) {
  if (arguments.size() != 1 || arguments[0].type().kind() != kMap) return std::nullopt;
  return Type::array(arguments[0].type().element().fields()[kSide].type);
}

/// Hive gives an empty array for a NULL map.
template <std::size_t kSide>
Column map_side(const KernelInput& input) {
  const Column& maps = input.arguments[0];
  FlatParts parts{.values = Buffer::of<ListRange>(input.rows),
                  .children = {maps.base().child(0).child(kSide)}};
  for (std::size_t row = 0; row < input.rows; ++row)
    parts.values.data<ListRange>()[row] = range_at(maps, row);
  return Column::flat(input.type, input.rows, std::move(parts));
}

template <typename RowAt>
Column pick_by_row(const Column& members, std::size_t rows, RowAt row_at) {
  std::vector<RowId> picked(rows);
  for (std::size_t row = 0; row < rows; ++row) picked[row] = row_at(row);
  return pick_members(members, std::move(picked));
}

std::optional<Type> resolve_index(Arguments& arguments) {
  if (arguments.size() != 2 || arguments[0].type().storage() != Storage::kList) return std::nullopt;
  const Type element = arguments[0].type().element();
  if (arguments[0].type().kind() == kArray) {
    if (!conversion_cost(arguments[1].type(), kBigInt)) return std::nullopt;
    if (arguments[1].type().kind() != kBigInt) arguments[1] = make_cast(arguments[1], kInt);
    return element;
  }
  const auto key = find_comparison_type(element.fields()[0].type, arguments[1].type());
  if (!key) return std::nullopt;
  arguments = {make_cast(arguments[0], Type::map(*key, element.fields()[1].type)),
               make_cast(arguments[1], *key)};
  return element.fields()[1].type;
}

Column subscript(const KernelInput& input) {
  const Column& lists = input.arguments[0];
  const Column& members = lists.base().child(0);
  if (lists.type().kind() == kMap)
    return pick_members(members.child(1), find_members(lists, members.child(0), input.arguments[1]));
  const Column bigints = cast_column(input.arguments[1], kBigInt);
  const ColumnView<std::uint64_t> indexes(bigints);  // Unsigned, so that a negative one is past the end.
  return pick_by_row(members, input.rows, [&](std::size_t row) {
    const ListRange range = range_at(lists, row);
    return indexes.is_valid(row) && indexes[row] < range.size
               ? static_cast<RowId>(range.offset + indexes[row])
               : kNoRow;
  });
}

/// A field of an array of structs is the array of that field.
std::optional<Type> resolve_field(Arguments& arguments) {
  if (arguments.size() != 2 || !is_text_literal(arguments[1])) return std::nullopt;
  const bool in_array = arguments[0].type().kind() == kArray;
  const Type structure = in_array ? arguments[0].type().element() : arguments[0].type();
  if (structure.kind() != kStruct) return std::nullopt;
  const Type& type = structure.fields()[field_position(structure, arguments[1].value().as_string())].type;
  return in_array ? Type::array(type) : type;
}

Column field_of(const Column& structs, std::string_view name) {
  const Column& members = structs.base().child(field_position(structs.type(), name));
  if (structs.is_flat() && !structs.may_have_nulls()) return members;
  return pick_by_row(members, structs.size(),
                     [&](std::size_t row) { return structs.is_null(row) ? kNoRow : structs.base_row(row); });
}

Column field(const KernelInput& input) {
  const std::string_view name = input.arguments[1].base().values<StringRef>()->view();
  if (input.arguments[0].type().kind() == kStruct) return field_of(input.arguments[0], name);
  FlatParts parts = compact(input.arguments[0]).flatten().parts();
  parts.children = {field_of(parts.children[0], name).flatten()};
  return Column::flat(input.type, input.rows, std::move(parts));
}

}  // namespace

void register_collection_functions(FunctionRegistry& registry) {
  registry.add({.name = "array", .resolve = resolve_array, .kernel = make_array, .strict = false},
               "array(a, ...): an array of values that have a common type.");
  registry.add({.name = "map", .resolve = resolve_map, .kernel = make_map, .strict = false},
               "map(key, value, ...): a map of the pairs. Keys are primitive.");
  registry.add({.name = "struct", .resolve = resolve_struct, .kernel = make_struct<1>, .strict = false},
               "struct(a, ...): a struct whose fields are named col1, col2 and so on.");
  registry.add(
      {.name = "named_struct", .resolve = resolve_named_struct, .kernel = make_struct<2>, .strict = false},
      "named_struct(name, value, ...): a struct. The names are string literals.");
  registry.add({.name = "size", .resolve = resolve_size, .kernel = list_size, .strict = false},
               "size(a): the number of elements of an array or map; -1 for NULL.");
  registry.add({.name = "array_contains",
                .resolve = resolve_array_contains,
                .kernel = array_contains,
                .strict = false},
               "array_contains(array, a): whether an element equals a; never NULL.");
  registry.add({.name = "array_position", .resolve = resolve_array_position, .kernel = array_position},
               "array_position(array, a): where the first element that equals a stands, counted from 1; 0 if "
               "none does.");
  registry.add({.name = "map_keys", .resolve = resolve_map_side<0>, .kernel = map_side<0>, .strict = false},
               "map_keys(map): an array of the keys.");
  registry.add({.name = "map_values", .resolve = resolve_map_side<1>, .kernel = map_side<1>, .strict = false},
               "map_values(map): an array of the values.");
  registry.add({.name = "index", .resolve = resolve_index, .kernel = subscript},
               "a[i]: an array's element, counted from 0, or a map's value; NULL if there is none.");
  registry.add({.name = std::string(calls::kField), .resolve = resolve_field, .kernel = field},
               "a.name: a field of a struct, or of each struct in an array.");
}

}  // namespace jaldi
