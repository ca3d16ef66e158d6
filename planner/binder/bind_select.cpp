#include <algorithm>

#include "planner/binder/expression_binder.h"

#include "runtime/setting_names.h"

namespace jaldi::binding {
namespace {

/// The alias, or else the name of the column or field, or else Hive's name for that position.
std::string output_name(const ast::SelectItem& item, std::size_t position) {
  if (item.alias) return item.alias->text;
  if (const auto* name = item.value->as<ast::ColumnName>()) return name->parts.back().text;
  const auto* call = item.value->as<ast::Call>();
  if (call && call->name.text == calls::kField && item.value->operands.size() == 2) {
    const auto* field = item.value->operands.back().as<ast::Literal>();
    if (field && field->type.is_text()) return field->value.as_string();
  }
  return "_c" + std::to_string(position);
}

/// The index that a whole number such as the 2 of ORDER BY 2 stands for.
std::optional<std::size_t> position_of(const ast::Expression& expression, std::size_t columns) {
  const auto* literal = expression.as<ast::Literal>();
  if (!literal || literal->type.kind() != TypeKind::kInt) return std::nullopt;
  const auto position = static_cast<std::int64_t>(literal->value.as_integer());
  if (position >= 1 && position <= static_cast<std::int64_t>(columns)) return position - 1;
  throw Error(
      ErrorCode::kInvalid,
      "position " + std::to_string(position) + " is not in a select list of " + count_of(columns, "column"),
      expression.span);
}

/// Binds every clause first, since any of them can add aggregates, and then stacks the plan.
class SelectBinder {
 public:
  SelectBinder(const ast::Select& select, BoundFrom from, const Environment& environment)
      : select_(select),
        environment_(environment),
        statement_(environment.statement),
        scope_(std::move(from.scope)),
        plan_(bind_hints(select, std::move(from.plan), environment)),
        grouping_(statement_) {}

  Relation bind(std::span<const ast::OrderItem> order_by, RowOrder order) && {
    if (select_.where) {
      ExpressionBinder binder(environment_, scope_, {.name = "WHERE"});
      const Expr condition = binder.bind_condition(*select_.where);
      filter(condition, binder.take_prerequisites());
    }
    for (const ast::Expression& key : select_.group_by) bind_key(key);
    bind_items();
    const Scope aliases(select_.having || !order_by.empty() ? outputs_ : std::vector<NamedColumn>());
    if (select_.having) bind_having(aliases);
    bind_order(order_by, aliases);
    stack_plan(order);
    return {plan_, std::move(outputs_)};
  }

 private:
  /// Columns to add to the plan, after the steps that they need.
  struct Projection {
    std::vector<Prerequisite> steps;
    std::vector<plan::Assignment> added;
  };
  struct Having {
    Expr condition;
    std::vector<Prerequisite> steps;
    bool reads_aliases;
  };

  [[nodiscard]] bool is_on(Setting<bool> setting) const {
    return environment_.context->settings.get(setting);
  }

  /// The select item's expression if `key` is its alias or position, else `key`.
  [[nodiscard]] const ast::Expression& key_expression(const ast::Expression& key) const {
    const auto* name = key.as<ast::ColumnName>();
    if (name && name->parts.size() == 1 && !scope_.contains(name->parts.front().text)) {
      const auto item = std::ranges::find(select_.items, name->parts.front(), &ast::SelectItem::alias);
      return item == select_.items.end() ? key : *item->value;
    }
    if (!key.as<ast::Literal>() || !is_on(settings::kGroupByPosition)) return key;
    if (std::ranges::any_of(select_.items, [](const ast::SelectItem& item) { return !item.value; })) {
      throw Error(ErrorCode::kUnsupported, "GROUP BY a position is not supported with SELECT *", key.span);
    }
    const std::optional<std::size_t> position = position_of(key, select_.items.size());
    return position ? *select_.items[*position].value : key;
  }

  void bind_key(const ast::Expression& key) {
    const ast::Expression& written = key_expression(key);
    ExpressionBinder binder(environment_, scope_, {.name = "GROUP BY"});
    const Expr value = binder.bind(written);
    grouping_.add_key(written, value, binder.is_own_column(value), binder.take_prerequisites());
  }

  [[nodiscard]] const std::vector<NamedColumn>& star_columns(const ast::SelectItem& star) const {
    const std::string& table = star.star_qualifier;
    if (table.empty()) {
      if (scope_.columns().empty())
        throw Error(ErrorCode::kInvalid, "SELECT * needs a FROM clause", star.span);
      return scope_.columns();
    }
    if (const std::vector<NamedColumn>* columns = scope_.columns_of(table)) return *columns;
    throw Error(ErrorCode::kUnknownName, "FROM has no table named '" + table + "'", star.span,
                suggest_closest(table, scope_.table_names()));
  }

  ColumnId column_for(const Expr& value, const std::string& name, const ExpressionBinder& binder,
                      Projection& projection) {
    if (binder.is_own_column(value)) return value.column_id();
    return projection.added.emplace_back(statement_.columns.add(name, value.type()), value).id;
  }

  void bind_items() {
    ExpressionBinder binder(environment_, scope_, {.name = "SELECT", .grouping = &grouping_});
    for (const ast::SelectItem& item : select_.items) {
      if (item.value) {
        const std::string name = output_name(item, outputs_.size());
        written_outputs_.emplace_back(&*item.value, outputs_.size());
        outputs_.push_back({name, column_for(binder.bind(*item.value), name, binder, items_)});
        // So that plans call a measure or a computed key by its alias.
        if (item.alias && !item.value->as<ast::ColumnName>())
          statement_.columns.rename(outputs_.back().id, name);
        continue;
      }
      for (const NamedColumn& column : star_columns(item)) {
        outputs_.push_back({column.name, binder.bind_column(column, item.span).column_id()});
      }
    }
    items_.steps = binder.take_prerequisites();
  }

  void bind_having(const Scope& aliases) {
    ExpressionBinder binder(environment_, scope_,
                            {.name = "HAVING", .grouping = &grouping_, .aliases = &aliases});
    having_ =
        Having{binder.bind_condition(*select_.having), binder.take_prerequisites(), binder.used_aliases()};
  }

  /// The output that an ORDER BY item numbers, or whose expression it repeats.
  [[nodiscard]] std::optional<std::size_t> selected_position(const ast::Expression& item) const {
    if (item.as<ast::ColumnName>()) return std::nullopt;
    if (item.as<ast::Literal>()) {
      return is_on(settings::kOrderByPosition) ? position_of(item, outputs_.size()) : std::nullopt;
    }
    for (const auto& [written, position] : written_outputs_) {
      if (*written == item) return position;
    }
    return std::nullopt;
  }

  void bind_order(std::span<const ast::OrderItem> order_by, const Scope& aliases) {
    if (order_by.empty()) return;
    ComputedColumns selected;
    for (const auto& [id, value] : items_.added) selected.emplace(value, statement_.columns.reference(id));
    ExpressionBinder binder(
        environment_, scope_,
        {.name = "ORDER BY", .grouping = &grouping_, .aliases = &aliases, .aliases_first = true});
    for (const ast::OrderItem& item : order_by) {
      const std::optional<std::size_t> position = selected_position(item.value);
      const Expr value = position ? statement_.columns.reference(outputs_[*position].id)
                                  : use_computed_columns(binder.bind(item.value), selected);
      if (select_.distinct) require_selected(value, item.value.span);
      const bool nulls_first = item.nulls_first.value_or(item.descending == is_on(settings::kNullsLast));
      sort_.keys.push_back({column_for(value, "order", binder, sort_columns_), item.descending, nulls_first});
    }
    sort_columns_.steps = binder.take_prerequisites();
  }

  void require_selected(const Expr& value, Span span) const {
    for_each_column(value, [&](const Expr& column) {
      if (std::ranges::find(outputs_, column.column_id(), &NamedColumn::id) != outputs_.end()) return;
      throw Error(ErrorCode::kInvalid, "with SELECT DISTINCT, ORDER BY can use only what is selected", span);
    });
  }

  void filter(const Expr& condition, std::vector<Prerequisite> steps) {
    plan_ =
        statement_.make(plan::Filter{condition}, {apply_prerequisites(plan_, std::move(steps), statement_)});
  }

  void project(Projection projection) {
    plan_ = apply_prerequisites(plan_, std::move(projection.steps), statement_);
    plan_ = statement_.project(plan_, std::move(projection.added));
  }

  void stack_plan(RowOrder order) {
    if (grouping_.aggregates()) {
      plan_ = std::move(grouping_).apply(plan_);
    } else if (having_) {
      throw Error(ErrorCode::kInvalid, "HAVING needs GROUP BY or an aggregate", select_.having->span,
                  "use WHERE");
    }
    if (having_ && !having_->reads_aliases) filter(having_->condition, std::move(having_->steps));
    project(std::move(items_));
    if (having_ && having_->reads_aliases) filter(having_->condition, std::move(having_->steps));
    if (select_.distinct) plan_ = statement_.distinct(plan_, Relation{plan_, outputs_}.ids());
    if (sort_.keys.empty() || order == RowOrder::kIgnored) return;
    project(std::move(sort_columns_));
    plan_ = statement_.make(std::move(sort_), {plan_});
  }

  const ast::Select& select_;
  const Environment& environment_;
  StatementState& statement_;
  Scope scope_;
  Plan plan_;
  Grouping grouping_;
  std::vector<NamedColumn> outputs_;
  std::vector<std::pair<const ast::Expression*, std::size_t>> written_outputs_;
  Projection items_;
  std::optional<Having> having_;
  Projection sort_columns_;
  plan::Sort sort_;
};

}  // namespace

Relation bind_select(const ast::Select& select, BoundFrom from, std::span<const ast::OrderItem> order_by,
                     RowOrder order, const Environment& environment) {
  return SelectBinder(select, std::move(from), environment).bind(order_by, order);
}

}  // namespace jaldi::binding
