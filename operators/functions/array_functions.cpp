#include <bit>
#include <ranges>

#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
#include "operators/expression/row_kernel.h"
#include "operators/expression/value_text.h"
#include "operators/functions/list_members.h"
#include "operators/functions/row_functions.h"
#include "runtime/columns/column_builder.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using enum TypeKind;

/// The members of a batch's first argument, and of its second, in one column that holds no others.
class Members {
 public:
  /// The second argument is another array, or else a value that counts as an array of one.
  Members(const KernelInput& input, std::size_t arguments) {
    rows_ = input.rows;
    if (arguments == 1 && adopt_members(input.arguments[0])) return;
    ColumnBuilder both(input.arguments[0].type().element());
    for (const Column& given : input.arguments.first(arguments)) {
      const bool is_array = given.type() == input.arguments[0].type();
      std::vector<RowId> used;
      for (std::size_t row = 0; row < input.rows; ++row) {
        const ListRange range = is_array ? range_at(given, row) : ListRange{static_cast<RowId>(row), 1};
        starts_.push_back(static_cast<RowId>(both.size() + used.size()));
        for (RowId i = 0; i < range.size; ++i) used.push_back(range.offset + i);
      }
      const Column& source = is_array ? given.base().child(0) : given;
      if (arguments == 1) column = take(source, used).flatten();
      if (arguments == 2) both.append(source, used);
    }
    if (arguments == 2) column = both.build().flatten();
    starts_.push_back(static_cast<RowId>(column.size()));
  }

  [[nodiscard]] auto of(std::size_t argument, std::size_t row) const {
    return std::views::iota(starts_[argument * rows_ + row], starts_[argument * rows_ + row + 1]);
  }

  Column column;

 private:
  /// Arrays that were just read or made hold their members in order, and no others.
  bool adopt_members(const Column& arrays) {
    std::vector<RowId> starts(rows_ + 1);
    for (std::size_t row = 0; row < rows_; ++row) {
      const ListRange range = range_at(arrays, row);
      if (range.size > 0 && range.offset != starts[row]) return false;
      starts[row + 1] = starts[row] + range.size;
    }
    starts_ = std::move(starts);
    column = slice(arrays.base().child(0), 0, starts_.back()).flatten();
    return true;
  }

  std::vector<RowId> starts_;
  std::size_t rows_;
};

using Picks = std::vector<RowId>;

/// For each row in which none of the first `strict` arguments is NULL, `pick(row, picks)` appends the
/// members of the result.
Column build_arrays(const KernelInput& input, std::size_t strict, const Column& members,
                    const std::function<void(std::size_t, Picks&)>& pick) {
  FlatParts lists{.values = Buffer::of<ListRange>(input.rows),
                  .validity = combined_validity(input.arguments.first(strict), input.rows)};
  Picks picks;
  for (std::size_t row = 0; row < input.rows; ++row) {
    const auto offset = static_cast<std::uint32_t>(picks.size());
    if (!lists.validity || test_bit(lists.validity.data<std::uint64_t>(), row)) pick(row, picks);
    lists.values.data<ListRange>()[row] = {offset, static_cast<std::uint32_t>(picks.size() - offset)};
  }
  lists.children = {take(members, picks).flatten()};
  return Column::flat(input.type, input.rows, std::move(lists));
}

Column array_append(const KernelInput& input) {
  const Members members(input, 2);
  return build_arrays(input, 1, members.column, [&](std::size_t row, Picks& picks) {
    for (const std::size_t side : {0, 1}) std::ranges::copy(members.of(side, row), std::back_inserter(picks));
  });
}

Column array_compact(const KernelInput& input) {
  const Members members(input, 1);
  return build_arrays(input, 1, members.column, [&](std::size_t row, Picks& picks) {
    for (const RowId member : members.of(0, row)) {
      if (!members.column.is_null(member)) picks.push_back(member);
    }
  });
}

Column array_remove(const KernelInput& input) {
  const Members members(input, 2);
  const MemberEquality equal(members.column, members.column);
  return build_arrays(input, 2, members.column, [&](std::size_t row, Picks& picks) {
    for (const RowId member : members.of(0, row)) {
      if (!equal(member, members.of(1, row).front())) picks.push_back(member);
    }
  });
}

/// Also array_distinct, as the union of one array.
Column array_union(const KernelInput& input) {
  const std::size_t sides = input.arguments.size();
  const Members members(input, sides);
  DistinctMembers distinct(members.column);
  return build_arrays(input, sides, members.column, [&](std::size_t row, Picks& picks) {
    distinct.restart(members.of(0, row).size() + (sides == 2 ? members.of(1, row).size() : 0));
    for (std::size_t side = 0; side < sides; ++side) {
      for (const RowId member : members.of(side, row)) {
        if (distinct.add(member) == member) picks.push_back(member);
      }
    }
  });
}

Column filter_by_second(const KernelInput& input, bool keeps_shared) {
  const Members members(input, 2);
  DistinctMembers first(members.column);
  DistinctMembers second = first;
  return build_arrays(input, 2, members.column, [&](std::size_t row, Picks& picks) {
    first.restart(members.of(0, row).size());
    second.restart(members.of(1, row).size());
    for (const RowId member : members.of(1, row)) second.add(member);
    for (const RowId member : members.of(0, row)) {
      if (second.contains(member) == keeps_shared && first.add(member) == member) picks.push_back(member);
    }
  });
}

Column array_intersect(const KernelInput& input) { return filter_by_second(input, true); }
Column array_except(const KernelInput& input) { return filter_by_second(input, false); }

Column array_slice(const KernelInput& input) {
  const Column& arrays = input.arguments[0];
  const ColumnView<std::int32_t> starts(input.arguments[1]), sizes(input.arguments[2]);
  FlatParts lists{.values = Buffer::zeroed(input.rows * sizeof(ListRange)),
                  .validity = combined_validity(input.arguments, input.rows),
                  .children = arrays.base().parts().children};
  for (std::size_t row = 0; row < input.rows; ++row) {
    if (arrays.is_null(row) || !starts.is_valid(row) || !sizes.is_valid(row)) continue;
    if (starts[row] < 0 || sizes[row] < 0)
      throw Error(ErrorCode::kData, "array_slice takes no negative start or length");
    const ListRange range = range_at(arrays, row);
    const auto start = static_cast<std::uint32_t>(starts[row]), size = static_cast<std::uint32_t>(sizes[row]);
    if (start + size <= range.size) lists.values.data<ListRange>()[row] = {range.offset + start, size};
  }
  return Column::flat(input.type, input.rows, std::move(lists));
}

/// Orders members by some columns of theirs, mostly by one word each. NULL comes first, and ties keep their
/// order.
class MemberOrder {
 public:
  MemberOrder(std::vector<Column> keys, bool descending)
      : keys_(std::move(keys)), descending_(descending), words_(keys_[0].size()) {
    const Column& key = keys_[0];
    if (key.type().is_nested()) return;
    visit_primitive(key.storage(), [&]<typename T>() {
      std::transform(key.values<T>(), key.values<T>() + key.size(), words_.begin(), word_of<T>);
    });
    for (std::size_t row = 0; key.may_have_nulls() && row < key.size(); ++row)
      words_[row] = key.is_null(row) ? INT64_MIN : words_[row];
    words_decide_ =
        keys_.size() == 1 && !key.may_have_nulls() && width_of(key.storage()) <= sizeof(std::int64_t);
  }

  bool operator()(RowId left, RowId right) const {
    if (words_[left] != words_[right]) return (words_[left] < words_[right]) != descending_;
    std::weak_ordering order = std::weak_ordering::equivalent;
    for (std::size_t i = 0; order == 0 && !words_decide_ && i < keys_.size(); ++i)
      order = compare_rows(keys_[i], left, keys_[i], right);
    return order == 0 ? left < right : (order < 0) != descending_;
  }

 private:
  template <typename T>
  static std::int64_t word_of(const T& value) {
    if constexpr (std::is_same_v<T, StringRef>) {
      std::uint64_t bytes = 0;
      std::memcpy(&bytes, value.data(), sizeof bytes);
      return static_cast<std::int64_t>(__builtin_bswap64(bytes)) ^ INT64_MIN;
    } else if constexpr (std::is_floating_point_v<T>) {
      const auto bits = std::bit_cast<std::int64_t>(value + 0.0);
      return value != value ? INT64_MAX : bits < 0 ? bits ^ INT64_MAX : bits;
    } else {
      return static_cast<std::int64_t>(std::clamp<Int128>(value, INT64_MIN, INT64_MAX));
    }
  }

  std::vector<Column> keys_;
  bool descending_;
  std::vector<std::int64_t> words_;
  bool words_decide_ = false;
};

Column sorted_arrays(const KernelInput& input, const Members& members, const MemberOrder& order) {
  return build_arrays(input, 1, members.column, [&](std::size_t row, Picks& picks) {
    std::ranges::copy(members.of(0, row), std::back_inserter(picks));
    std::sort(picks.end() - std::ssize(members.of(0, row)), picks.end(), std::cref(order));
  });
}

/// A map is sorted by its keys.
Column sort_array(const KernelInput& input) {
  const Members members(input, 1);
  return sorted_arrays(input, members,
                       {{input.type.kind() == kMap ? members.column.child(0) : members.column}, false});
}

/// The fields' positions follow the array, and then whether the order is descending.
Column sort_by_fields(const KernelInput& input) {
  const Members members(input, 1);
  std::vector<Column> keys;
  for (const Column& position : input.arguments.subspan(1, input.arguments.size() - 2))
    keys.push_back(members.column.child(position.value_at(0).as<std::size_t>()));
  return sorted_arrays(input, members, {keys, input.arguments.back().value_at(0).as<bool>()});
}

std::optional<Type> resolve_sort_by_fields(Arguments& arguments) {
  if (arguments.size() < 3 || arguments[0].type().kind() != kArray ||
      arguments[0].type().element().kind() != kStruct)
    return std::nullopt;
  for (const Expr& number : std::span(arguments).subspan(1)) {
    const std::size_t limit =
        &number == &arguments.back() ? 2 : arguments[0].type().element().fields().size();
    if (!number.is_literal() || number.type() != kInt || number.value().is_null() ||
        number.value().as<std::size_t>() >= limit)
      return std::nullopt;
  }
  return arguments[0].type();
}

Expr rewrite_sort_array_by(Arguments& arguments) {
  if (arguments.size() < 2 || arguments[0].type().kind() != kArray ||
      arguments[0].type().element().kind() != kStruct ||
      !std::all_of(arguments.begin() + 1, arguments.end(), is_text_literal)) {
    return {};
  }
  const std::string last = to_upper(trim(arguments.back().value().as_string()));
  const bool states_order = arguments.size() > 2 && (last == "ASC" || last == "DESC");
  if (states_order) arguments.pop_back();
  for (Expr& name : std::span(arguments).subspan(1))
    name = Expr::integer(
        static_cast<std::int32_t>(field_position(arguments[0].type().element(), name.value().as_string())));
  arguments.push_back(Expr::integer(states_order && last == "DESC"));
  return make_call("sort_by_fields", arguments);
}

Column extreme_member(const KernelInput& input, bool largest) {
  const Members members(input, 1);
  const MemberOrder comes_first({members.column}, largest);
  const bool has_nulls = members.column.may_have_nulls();
  Picks picks(input.rows);
  for (std::size_t row = 0; row < input.rows; ++row) {
    RowId best = kNoRow;
    for (const RowId member : members.of(0, row)) {
      if (has_nulls && members.column.is_null(member)) continue;
      best = best == kNoRow || comes_first(member, best) ? member : best;
    }
    picks[row] = best;
  }
  return pick_members(members.column, std::move(picks));
}

Column array_max(const KernelInput& input) { return extreme_member(input, true); }
Column array_min(const KernelInput& input) { return extreme_member(input, false); }

/// Hive gives NULL for an empty array.
void array_join(CallRow& row) {
  const ListRange range = range_at(row.column(0), row.index());
  if (range.size == 0 || row.is_null(1)) return;
  const Column& members = row.column(0).base().child(0);
  const bool shows_nulls = row.argument_count() == 3 && !row.is_null(2);
  std::string& out = row.buffer();
  bool is_first = true;
  for (RowId member = range.offset; member < range.offset + range.size; ++member) {
    if (members.is_null(member) && !shows_nulls) continue;
    if (!std::exchange(is_first, false)) out += row.text(1);
    members.is_null(member) ? void(out += row.text(2)) : append_java_text(members, member, out);
  }
  row.give_text(out);
}

/// The array's type, if the other arguments can be cast to `others`.
std::optional<Type> array_with(Arguments& arguments, std::span<const TypeKind> others,
                               std::size_t optional = 0) {
  const bool fits = arguments.size() + optional > others.size() && arguments[0].type().kind() == kArray &&
                    cast_arguments(std::span(arguments).subspan(1), others);
  return fits ? std::optional(arguments[0].type()) : std::nullopt;
}

std::optional<Type> resolve_array(Arguments& arguments) { return array_with(arguments, {}); }
std::optional<Type> resolve_slice(Arguments& arguments) {
  return array_with(arguments, std::array{kInt, kInt});
}
std::optional<Type> resolve_join(Arguments& arguments) {
  return array_with(arguments, std::array{kString, kString}, 1) ? std::optional<Type>(kString) : std::nullopt;
}
std::optional<Type> resolve_member(Arguments& arguments) {
  return resolve_array(arguments) ? std::optional(arguments[0].type().element()) : std::nullopt;
}
std::optional<Type> resolve_map(Arguments& arguments) {
  return arguments.size() == 1 && arguments[0].type().kind() == kMap ? std::optional(arguments[0].type())
                                                                     : std::nullopt;
}

std::optional<Type> resolve_two_arrays(Arguments& arguments) {
  return arguments.size() == 2 && arguments[0].type().kind() == kArray ? unify(arguments) : std::nullopt;
}

std::optional<Type> resolve_array_and_member(Arguments& arguments) {
  if (arguments.size() != 2 || arguments[0].type().kind() != kArray) return std::nullopt;
  const auto member = find_common_type(arguments[0].type().element(), arguments[1].type());
  if (!member) return std::nullopt;
  arguments = {make_cast(arguments[0], Type::array(*member)), make_cast(arguments[1], *member)};
  return arguments[0].type();
}

}  // namespace

void register_array_functions(FunctionRegistry& registry) {
  const auto add = [&](std::string name, std::optional<Type> (*resolve)(Arguments&),
                       Column (*kernel)(const KernelInput&), std::string_view help, bool strict = true) {
    registry.add({.name = std::move(name), .resolve = resolve, .kernel = kernel, .strict = strict}, help);
  };
  add("array_append", resolve_array_and_member, array_append,
      "array_append(array, a): the array with a at its end.", false);
  add("array_compact", resolve_array, array_compact, "array_compact(array): the array without its NULLs.");
  add("array_remove", resolve_array_and_member, array_remove,
      "array_remove(array, a): the array without the elements that equal a.");
  add("array_distinct", resolve_array, array_union, "array_distinct(array): the first of each value.");
  add("array_union", resolve_two_arrays, array_union,
      "array_union(a, b): the distinct values of either array.");
  add("array_intersect", resolve_two_arrays, array_intersect,
      "array_intersect(a, b): the distinct values of a that b has too.");
  add("array_except", resolve_two_arrays, array_except,
      "array_except(a, b): the distinct values of a that b lacks.");
  add("array_slice", resolve_slice, array_slice,
      "array_slice(array, start, length): so many elements from a start that counts from 0; none if the "
      "array ends first.");
  add("array_max", resolve_member, array_max, "array_max(array): the largest element that is not NULL.");
  add("array_min", resolve_member, array_min, "array_min(array): the smallest element that is not NULL.");
  add("sort_array", resolve_array, sort_array,
      "sort_array(array): the elements in ascending order, NULLs first.");
  add("sort_by_fields", resolve_sort_by_fields, sort_by_fields, {}, false);
  add(std::string(kSortedMap), resolve_map, sort_array, {});
  registry.add_rewrite(
      "sort_array_by", rewrite_sort_array_by,
      "sort_array_by(array, field, ...[, 'DESC']): the structs in the order of those fields.");
  add_row_function(registry, "array_join", resolve_join, array_join,
                   "array_join(array, separator[, text]): the elements as one text. NULLs are skipped, or "
                   "shown as that text.",
                   false);
}

}  // namespace jaldi
