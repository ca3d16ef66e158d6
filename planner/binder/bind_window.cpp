#include <algorithm>

#include "operators/functions/function_registry.h"
#include "planner/binder/expression_binder.h"
#include "runtime/setting_names.h"

namespace jaldi::binding {
namespace {

/// The specifications that give a window its partitions, its order and its frame, which may be named ones.
struct WindowParts {
  const ast::Expression* partition = nullptr;
  const ast::Expression* order = nullptr;
  std::optional<ast::Over::Frame> frame;
};

const ast::Expression& find_window(const ast::Identifier& name, std::span<const ast::NamedWindow> windows) {
  const auto found = std::ranges::find(windows, name, &ast::NamedWindow::name);
  if (found == windows.end())
    throw Error(ErrorCode::kUnknownName, "unknown window '" + name.text + "'", name.span);
  if (std::ranges::count(windows, name, &ast::NamedWindow::name) > 1)
    throw Error(ErrorCode::kInvalid, "window '" + name.text + "' is defined twice", found->name.span);
  return found->specification;
}

WindowParts resolve_window(const ast::Expression& written, std::span<const ast::NamedWindow> windows) {
  WindowParts parts;
  const ast::Expression* next = &written;
  for (std::size_t steps = 0; steps <= windows.size(); ++steps) {
    const ast::Over& over = *next->as<ast::Over>();
    if (!parts.partition && over.partition_keys > 0) parts.partition = next;
    if (!parts.order && !over.order.empty()) parts.order = next;
    if (!parts.frame) parts.frame = over.frame;
    if (!over.base) return parts;
    next = &find_window(*over.base, windows);
  }
  throw Error(ErrorCode::kInvalid, "the window is defined by way of itself");
}

}  // namespace

Expr ExpressionBinder::bind_node(const ast::Over& /*over*/, const ast::Expression& expression) {
  return bind_window(expression.operands.front(), expression);
}

Expr ExpressionBinder::bind_window_key(const ast::Expression& key) {
  const auto* name = key.as<ast::ColumnName>();
  if (!name || name->parts.size() > 1) return bind_tree(key);
  const auto item = std::ranges::find(clause_.items, name->parts.front(), &ast::SelectItem::alias);
  if (item == clause_.items.end() || scope_.is_ambiguous(item->alias->text)) return bind_tree(key);
  const std::optional<ColumnId> column = scope_.find(item->alias->text, key.span);
  if (column && (!clause_.grouping->aggregates() || clause_.grouping->is_key(*column))) return bind_tree(key);
  // An item cannot be defined by way of itself.
  const auto items = std::exchange(clause_.items, {});
  Expr value = bind_tree(*item->value);
  clause_.items = items;
  return value;
}

Expr ExpressionBinder::bind_window(const ast::Expression& as_written, const ast::Expression& over) {
  const std::optional<ast::Expression> declared = as_resolved_call(as_written);
  const ast::Expression& called = declared ? *declared : as_written;
  const ast::Call& call = *called.as<ast::Call>();
  const std::string& name = call.name.text;
  if (!clause_.windows) {
    throw Error(ErrorCode::kInvalid, "a window function is not allowed in " + std::string(clause_.name), {},
                clause_.name == "WHERE" || clause_.name == "HAVING" ? "use QUALIFY, or a subquery" : "");
  }
  if (!is_window_function(name) && !environment_.functions.is_aggregate(name)) {
    if (!environment_.functions.info(name)) reject_function(call.name);
    throw Error(ErrorCode::kInvalid, "'" + name + "' is neither a window function nor an aggregate",
                call.name.span);
  }
  const WindowParts parts = resolve_window(over, *clause_.windows);
  const std::size_t steps_before = prerequisites_.size(), windows_before = bound_windows_;
  const ast::Expression* enclosing = std::exchange(enclosing_window_, nullptr);
  plan::Window node;
  const auto bind_key = [&](const ast::Expression& key) {
    return over_groups(computed_once(bind_window_key(key), key.span));
  };
  for (std::size_t i = 0; parts.partition && i < parts.partition->as<ast::Over>()->partition_keys; ++i) {
    const Expr key = bind_key(parts.partition->operands[1 + i]);
    if (!key.is_literal()) node.partition_by.push_back(key);
  }
  std::vector<Type> order_types;
  for (std::size_t i = 0; parts.order && i < parts.order->as<ast::Over>()->order.size(); ++i) {
    const ast::Over& order = *parts.order->as<ast::Over>();
    const auto& [descending, nulls_first] = order.order[i];
    const bool nulls_are_largest = environment_.context->settings.get(settings::kNullsLast);
    node.order_by.push_back({bind_key(parts.order->operands[1 + order.partition_keys + i]), descending,
                             nulls_first.value_or(descending == nulls_are_largest)});
    order_types.push_back(node.order_by.back().value.type());
  }

  enclosing_window_ = &over;
  WindowCall window{.call = {name}, .distinct = call.distinct, .ignore_nulls = call.ignore_nulls};
  for (const Expr& argument : bind_operands(called)) window.call.arguments.push_back(over_groups(argument));
  enclosing_window_ = enclosing;
  if (parts.frame) window.frame = {parts.frame->by_range, parts.frame->start, parts.frame->end};
  window = bind_window_call(std::move(window), order_types, environment_.functions);
  const ColumnId id = environment_.statement.columns.add(name, window.call.type);

  // One sort serves all calls over a window, unless a call needs what comes after it.
  const bool is_independent = bound_windows_++ == windows_before && prerequisites_.size() == steps_before;
  auto step = std::ranges::find_if(prerequisites_, [&](const Prerequisite& earlier) {
    const auto* other = std::get_if<plan::Window>(&earlier.node);
    return is_independent && other && other->partition_by == node.partition_by &&
           other->order_by == node.order_by;
  });
  if (step == prerequisites_.end())
    step = prerequisites_.insert(step, {std::move(node), std::nullopt, over.span});
  std::get<plan::Window>(step->node).functions.push_back({id, std::move(window)});
  return environment_.statement.columns.reference(id);
}

}  // namespace jaldi::binding
