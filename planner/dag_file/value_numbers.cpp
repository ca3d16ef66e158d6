#include "planner/dag_file/value_numbers.h"

#include <algorithm>

#include "operators/expression/expr_proto.h"

namespace jaldi {
namespace {

// A larger computation is still known again, but not looked into, which keeps the cost linear.
constexpr std::size_t kMostTerms = 64;

bool is_exact_number(const Type& type) { return type.is_integer() || type.kind() == TypeKind::kDecimal; }

bool keeps_value(const Type& from, const Type& to) {
  if (!hashes_alike(from, to)) return false;
  if (to.is_text()) return to.kind() == TypeKind::kString;
  return to.kind() > from.kind() || (to.kind() == from.kind() && to.precision() >= from.precision());
}

}  // namespace

bool hashes_alike(const Type& left, const Type& right) {
  if (is_exact_number(left) && is_exact_number(right)) return left.scale() == right.scale();
  return left == right || (left.is_text() && right.is_text()) || (left.is_floating() && right.is_floating());
}

ValueNumber ValueNumbers::fresh() {
  nodes_.push_back({nodes_.size()});
  return nodes_.size() - 1;
}

ValueNumber ValueNumbers::of(const Expr& expr, std::span<const ValueNumber> columns) {
  if (expr.is_column()) return columns[expr.column_id()];
  if (expr.is_literal()) return computed(to_proto(expr).SerializeAsString(), {});
  if (!expr.is_deterministic()) return fresh();
  std::vector<ValueNumber> arguments;
  for (const Expr& argument : expr.arguments()) arguments.push_back(of(argument, columns));
  if (expr.is_call(calls::kCast) && keeps_value(expr.arguments()[0].type(), expr.type())) return arguments[0];
  return computed(expr.function_name() + " " + expr.type().to_string(), std::move(arguments));
}

ValueNumber ValueNumbers::computed(const std::string& operation, std::vector<ValueNumber> arguments) {
  std::size_t size = 1;
  for (ValueNumber& argument : arguments) size += nodes_[argument = find(argument)].size;
  const auto [entry, is_new] = computed_.try_emplace({operation, arguments}, nodes_.size());
  if (!is_new) return entry->second;
  if (size > kMostTerms) return fresh();
  nodes_.push_back({entry->second, operation, std::move(arguments), size});
  return entry->second;
}

ValueNumber ValueNumbers::copy(ValueNumber value, Renumbering& renumbering) {
  if (const auto found = renumbering.find(find(value)); found != renumbering.end()) return found->second;
  Node node = nodes_[value];
  for (ValueNumber& argument : node.arguments) argument = copy(argument, renumbering);
  const ValueNumber number = node.operation.empty() ? fresh() : computed(node.operation, node.arguments);
  return renumbering.emplace(find(value), number).first->second;
}

void ValueNumbers::equate(ValueNumber left, ValueNumber right) {
  const auto [first, second] = std::minmax({find(left), find(right)});
  // A constant is the same number in all vertices, and they do not all share this equality.
  const auto is_constant = [&](ValueNumber value) { return follows_from(value, {}); };
  if (!is_constant(first) && !is_constant(second)) nodes_[second].representative = first;
}

bool ValueNumbers::follows_from(ValueNumber value, std::span<const ValueNumber> known) const {
  if (std::ranges::any_of(known, [&](ValueNumber other) { return is_same(value, other); })) return true;
  const Node& node = nodes_[value];
  return !node.operation.empty() && std::ranges::all_of(node.arguments, [&](ValueNumber argument) {
    return follows_from(argument, known);
  });
}

bool ValueNumbers::is_equal_given(ValueNumber left, ValueNumber right, const Pairs& equal) const {
  const auto is_this_pair = [&](const auto& pair) {
    return is_same(pair.first, left) && is_same(pair.second, right);
  };
  if (std::ranges::any_of(equal, is_this_pair)) return true;
  const Node& one = nodes_[left];
  const Node& other = nodes_[right];
  return !one.operation.empty() && one.operation == other.operation &&
         std::ranges::equal(one.arguments, other.arguments, [&](ValueNumber first, ValueNumber second) {
           return is_equal_given(first, second, equal);
         });
}

ValueNumber ValueNumbers::find(ValueNumber value) const {
  while (nodes_[value].representative != value) value = nodes_[value].representative;
  return value;
}

}  // namespace jaldi
