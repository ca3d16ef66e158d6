#include <algorithm>

#include "operators/expression/coercion.h"
#include "operators/functions/java_regex.h"
#include "planner/binder/expression_binder.h"
#include "planner/plan/columns.h"
#include "runtime/setting_names.h"

namespace jaldi::binding {
namespace {

/// The alias, or else the name of the column or field, or else Hive's name for that position.
std::string output_name(const ast::SelectItem& item, std::size_t position, const Settings& settings) {
  if (item.alias) return item.alias->text;
  if (const auto* name = item.value->as<ast::ColumnName>()) return name->parts.back().text;
  const auto* call = item.value->as<ast::Call>();
  if (call && call->name.text == calls::kField && item.value->operands.size() == 2) {
    const auto* field = item.value->operands.back().as<ast::Literal>();
    if (field && field->type.is_text()) return field->value.as_string();
  }
  return settings.get(settings::kColumnLabel) + std::to_string(position);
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

/// Whether the column is a table's, and that table's rows are not combined with any others.
bool comes_from_one_table(ColumnId column, const Plan& plan) {
  if (plan.as<plan::Scan>()) return yields(plan, column);
  const auto* join = plan.as<plan::Join>();
  const bool is_subquery =
      join && (join->type == plan::JoinType::kMark || join->type == plan::JoinType::kSingle);
  return (is_subquery || plan.as<plan::Project>() || plan.as<plan::Filter>() || plan.as<plan::Shared>() ||
          plan.as<plan::Sort>() || plan.as<plan::Limit>()) &&
         comes_from_one_table(column, plan.input());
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

  Relation bind(const ast::Arrangement& arrangement, RowOrder order) && {
    if (select_.where) {
      ExpressionBinder binder(environment_, scope_, {.name = "WHERE"});
      const Expr condition = binder.bind_condition(*select_.where);
      filter(condition, binder.take_prerequisites());
    }
    if (select_.group_by) bind_group_by(*select_.group_by);
    bind_items();
    const Scope aliases(
        select_.having || select_.qualify || !arrangement.empty() ? outputs_ : std::vector<NamedColumn>());
    if (select_.having) bind_having(aliases);
    if (select_.qualify) bind_qualify(aliases);
    if (!arrangement.empty()) bind_arrangement(arrangement, aliases);
    stack_plan();
    if (!arrangement.empty()) arrange(arrangement.is_total, order);
    return {plan_, std::move(outputs_), std::move(tables_)};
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
    bool reads_aliases = false;
  };

  [[nodiscard]] bool is_on(Setting<bool> setting) const {
    return environment_.context->settings.get(setting);
  }
  [[nodiscard]] bool counts_positions(Setting<bool> setting) const {
    return is_on(setting) || is_on(settings::kAnyPosition);
  }

  /// The select item's expression if `key` is its alias or position, else `key`.
  [[nodiscard]] const ast::Expression& key_expression(const ast::Expression& key) const {
    const auto* name = key.as<ast::ColumnName>();
    if (name && name->parts.size() == 1 && !scope_.contains(name->parts.front().text)) {
      const auto item = std::ranges::find(select_.items, name->parts.front(), &ast::SelectItem::alias);
      return item == select_.items.end() ? key : *item->value;
    }
    if (!key.as<ast::Literal>() || !counts_positions(settings::kGroupByPosition)) return key;
    if (std::ranges::any_of(select_.items, [](const ast::SelectItem& item) { return !item.value; })) {
      throw Error(ErrorCode::kUnsupported, "GROUP BY a position is not supported with SELECT *", key.span);
    }
    const std::optional<std::size_t> position = position_of(key, select_.items.size());
    return position ? *select_.items[*position].value : key;
  }

  void bind_group_by(const ast::GroupBy& group_by) {
    std::vector<std::size_t> positions;
    for (const ast::Expression& key : group_by.keys) {
      const ast::Expression& written = key_expression(key);
      ExpressionBinder binder(environment_, scope_, {.name = "GROUP BY"});
      const Expr value = binder.bind(written);
      const bool keeps_id = group_by.sets.empty() && binder.is_own_column(value);
      positions.push_back(grouping_.add_key(written, value, keeps_id, binder.take_prerequisites()));
    }
    std::vector<ast::GroupingSet> sets = group_by.sets;
    for (ast::GroupingSet& set : sets) {
      for (std::size_t& key : set) key = positions[key];
    }
    grouping_.group_by(sets);
  }

  [[nodiscard]] bool is_pattern(const ast::SelectItem& item) const {
    return item.quoted_name &&
           equals_ignoring_case(environment_.context->settings.get(settings::kQuotedIdentifiers), "none") &&
           item.quoted_name->find_first_of("\\.*+?|^$([{") != std::string::npos;
  }

  [[nodiscard]] std::vector<NamedColumn> matching_columns(const ast::SelectItem& item) const {
    const std::vector<ast::Identifier>& parts = item.value->as<ast::ColumnName>()->parts;
    std::vector<NamedColumn> columns =
        scope_.star(parts.size() > 1 ? parts[parts.size() - 2].text : "", item.span);
    JavaRegex pattern("(?i)^(?:" + *item.quoted_name + ")$");
    std::erase_if(columns, [&](const NamedColumn& column) { return !pattern.find(column.name); });
    if (columns.empty()) throw Error(ErrorCode::kUnknownName, "no column matches this regular expression");
    return columns;
  }

  ColumnId column_for(const Expr& value, const std::string& name, const ExpressionBinder& binder,
                      Projection& projection) {
    if (binder.is_own_column(value)) return value.column_id();
    return projection.added.emplace_back(statement_.columns.add(name, value.type()), value).id;
  }

  void bind_table_item(const ast::SelectItem& item, ExpressionBinder& binder) {
    if (select_.items.size() > 1) {
      throw Error(ErrorCode::kInvalid, "a table function must be alone in its select list", item.span,
                  "use LATERAL VIEW");
    }
    outputs_ = binder.bind_table_call(*item.value,
                                      item.alias ? std::span(&*item.alias, 1) : item.column_aliases, false);
  }

  /// Of the latest output.
  void note_table(const std::string& table) {
    tables_.resize(outputs_.size());
    tables_.back() = table;
  }

  void bind_value_item(const ast::SelectItem& item, ExpressionBinder& binder) {
    std::string name = output_name(item, &item - select_.items.data(), environment_.context->settings);
    if (item.value->as<ast::Over>() && !item.alias) {
      name = item.value->operands[0].as<ast::Call>()->name.text + "_window_" +
             std::to_string(binder.bound_windows());
    }
    written_outputs_.emplace_back(&*item.value, outputs_.size());
    const Expr value = binder.bind(*item.value);
    if (item.value->as<ast::Cast>() && !item.alias && item.value->operands.front().as<ast::ColumnName>()) {
      const Expr& source = value.arguments().empty() ? value : value.arguments().front();
      if (source.is_column() && !is_interval(value.type()))
        cast_columns_.emplace_back(outputs_.size(), source.column_id());
    }
    outputs_.push_back({name, column_for(value, name, binder, items_)});
    const auto* column = item.value->as<ast::ColumnName>();
    if (column && !item.alias && column->parts.size() == 2 && scope_.columns_of(column->parts.front().text))
      note_table(column->parts.front().text);
    // So that plans call a measure or a computed key by its alias.
    if (item.alias && !column) statement_.columns.rename(outputs_.back().id, name);
  }

  void bind_items() {
    ExpressionBinder binder(
        environment_, scope_,
        {.name = "SELECT", .grouping = &grouping_, .windows = &select_.windows, .items = select_.items});
    for (const ast::SelectItem& item : select_.items) {
      const auto add_all = [&](const std::vector<NamedColumn>& columns) {
        std::unordered_map<ColumnId, std::string> tables = scope_.tables_by_column();
        for (const NamedColumn& column : columns) {
          outputs_.push_back(
              {column.name, binder.bind_column(column, item.span).column_id(), true, column.is_partition});
          note_table(tables[column.id]);
        }
      };
      if (!item.value) {
        add_all(scope_.star(item.star_qualifier, item.span));
      } else if (is_pattern(item)) {
        add_all(at_span(item.span, [&] { return matching_columns(item); }));
      } else if (binder.is_table_call(*item.value) || !item.column_aliases.empty()) {
        bind_table_item(item, binder);
      } else {
        bind_value_item(item, binder);
      }
    }
    items_.steps = binder.take_prerequisites();
    name_cast_columns();
  }

  /// In Hive, the cast of a column keeps its name if it is read straight from one table.
  void name_cast_columns() {
    if (select_.distinct || grouping_.aggregates() || has_window(items_.steps)) return;
    std::unordered_set<std::string> taken;
    for (const NamedColumn& output : outputs_) taken.insert(output.name);
    for (const auto& [position, source] : cast_columns_) {
      const std::string& name = statement_.columns.name(source);
      if (comes_from_one_table(source, plan_) && taken.insert(name).second) outputs_[position].name = name;
    }
  }

  void bind_having(const Scope& aliases) {
    ExpressionBinder binder(environment_, scope_,
                            {.name = "HAVING", .grouping = &grouping_, .aliases = &aliases});
    having_ =
        Having{binder.bind_condition(*select_.having), binder.take_prerequisites(), binder.used_aliases()};
  }

  void bind_qualify(const Scope& aliases) {
    ExpressionBinder binder(
        environment_, scope_,
        {.name = "QUALIFY", .grouping = &grouping_, .aliases = &aliases, .windows = &select_.windows});
    qualify_ = Having{binder.bind_condition(*select_.qualify), binder.take_prerequisites()};
  }

  static bool has_window(const std::vector<Prerequisite>& steps) {
    return std::ranges::any_of(
        steps, [](const Prerequisite& step) { return std::holds_alternative<plan::Window>(step.node); });
  }

  /// Windows see only the groups that pass HAVING, so that cannot wait for the select list.
  void write_out_aliases_in_having() {
    having_->condition = inline_assignments(having_->condition, items_.added);
    having_->reads_aliases = false;
    if (!having_->steps.empty() || !names_only(having_->condition, output_set(plan_))) {
      throw Error(ErrorCode::kUnsupported,
                  "beside window functions, HAVING can name only aliases of keys and aggregates",
                  select_.having->span, "use QUALIFY");
    }
  }

  /// The output that an ORDER BY item numbers, or whose expression it repeats.
  [[nodiscard]] std::optional<std::size_t> selected_position(const ast::Expression& item) const {
    if (item.as<ast::ColumnName>()) return std::nullopt;
    if (item.as<ast::Literal>()) {
      return counts_positions(settings::kOrderByPosition) ? position_of(item, outputs_.size()) : std::nullopt;
    }
    for (const auto& [written, position] : written_outputs_) {
      if (*written == item) return position;
    }
    return std::nullopt;
  }

  void bind_arrangement(const ast::Arrangement& arrangement, const Scope& aliases) {
    ComputedColumns selected;
    for (const auto& [id, value] : items_.added) selected.emplace(value, statement_.columns.reference(id));
    ExpressionBinder binder(environment_, scope_,
                            {.name = arrangement.is_total ? "ORDER BY" : "SORT BY or DISTRIBUTE BY",
                             .grouping = &grouping_,
                             .aliases = &aliases,
                             .aliases_first = true,
                             .windows = &select_.windows});
    const auto bind_key = [&](const ast::Expression& key) {
      const std::optional<std::size_t> position = selected_position(key);
      const Expr value = position ? statement_.columns.reference(outputs_[*position].id)
                                  : use_computed_columns(binder.bind(key), selected);
      if (select_.distinct) require_selected(value, key.span);
      return column_for(value, "order", binder, sort_columns_);
    };
    for (const ast::Expression& key : arrangement.distribute_by) {
      // Hive takes a number here for a constant, which sends all rows to one task.
      const ColumnId id = key.as<ast::Literal>() ? column_for(binder.bind(key), "task", binder, sort_columns_)
                                                 : bind_key(key);
      if (std::ranges::count(arranged_.keys, id) == 0) arranged_.keys.push_back(id);
    }
    for (const ast::OrderItem& item : arrangement.sort_by) {
      const bool nulls_first = item.nulls_first.value_or(item.descending == is_on(settings::kNullsLast));
      arranged_.order.push_back({bind_key(item.value), item.descending, nulls_first});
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

  void stack_plan() {
    if (grouping_.aggregates()) {
      plan_ = std::move(grouping_).apply(plan_);
    } else if (having_) {
      throw Error(ErrorCode::kInvalid, "HAVING needs GROUP BY or an aggregate", select_.having->span,
                  "use WHERE");
    }
    if (having_ && having_->reads_aliases && has_window(items_.steps)) write_out_aliases_in_having();
    if (having_ && !having_->reads_aliases) filter(having_->condition, std::move(having_->steps));
    project(std::move(items_));
    if (having_ && having_->reads_aliases) filter(having_->condition, std::move(having_->steps));
    if (qualify_) {
      plan_ = apply_prerequisites(plan_, std::move(qualify_->steps), statement_);
      // The windows of ORDER BY see the rows that the others saw.
      if (has_window(sort_columns_.steps) && !select_.distinct) project(std::exchange(sort_columns_, {}));
      filter(qualify_->condition, {});
    }
    if (select_.distinct) plan_ = statement_.distinct(plan_, Relation{plan_, outputs_}.ids());
  }

  void arrange(bool is_total, RowOrder order) {
    if (is_total ? order == RowOrder::kIgnored : order == RowOrder::kLimited && arranged_.order.empty())
      return;
    project(std::move(sort_columns_));
    plan_ = is_total || order == RowOrder::kLimited ? statement_.make(plan::Sort{arranged_.order}, {plan_})
                                                    : statement_.make(arranged_, {plan_});
  }

  const ast::Select& select_;
  const Environment& environment_;
  StatementState& statement_;
  Scope scope_;
  Plan plan_;
  Grouping grouping_;
  std::vector<NamedColumn> outputs_;
  std::vector<std::string> tables_;
  std::vector<std::pair<const ast::Expression*, std::size_t>> written_outputs_;
  /// The position of each output that is a cast without an alias, and the column that it casts.
  std::vector<std::pair<std::size_t, ColumnId>> cast_columns_;
  Projection items_;
  std::optional<Having> having_;
  std::optional<Having> qualify_;
  Projection sort_columns_;
  plan::Distribute arranged_;
};

}  // namespace

Relation bind_select(const ast::Select& select, BoundFrom from, const ast::Arrangement& arrangement,
                     RowOrder order, const Environment& environment) {
  return SelectBinder(select, std::move(from), environment).bind(arrangement, order);
}

}  // namespace jaldi::binding
