#pragma once

#include <utility>

#include "planner/binder/grouping.h"
#include "planner/binder/scope.h"

namespace jaldi::binding {

/// Where expressions stand, and so what they may hold.
struct Clause {
  /// Completes "... is not allowed in".
  std::string_view name;
  /// Takes aggregates, and has the expressions read its keys. Null where there can be no aggregate.
  Grouping* grouping = nullptr;
  /// The select list's columns, where they can be named.
  const Scope* aliases = nullptr;
  /// Whether an alias hides even a column that is a grouping key.
  bool aliases_first = false;
  /// The named windows. Null where there can be no window function.
  const std::vector<ast::NamedWindow>* windows = nullptr;
  /// Those whose aliases a window's keys may name.
  std::span<const ast::SelectItem> items;
};

/// Binds the expressions of one clause. The plan under them must first go through take_prerequisites().
class ExpressionBinder {
 public:
  ExpressionBinder(const Environment& environment, const Scope& scope, Clause clause)
      : environment_(environment), scope_(scope), clause_(clause) {}

  Expr bind(const ast::Expression& expression);
  /// Casts a number or a string to BOOLEAN, and throws kType for other types.
  Expr bind_condition(const ast::Expression& expression);
  /// One of the columns that a star stands for.
  Expr bind_column(const NamedColumn& column, Span span);
  /// The call, whose arguments are bound in this clause.
  [[nodiscard]] bool is_table_call(const ast::Expression& expression) const;
  AggregateCall bind_aggregate_call(const ast::Expression& expression);

  /// The table function's columns, under `names` if there are any. Its rows come from a prerequisite.
  std::vector<NamedColumn> bind_table_call(const ast::Expression& as_written,
                                           std::span<const ast::Identifier> names, bool outer);

  /// The macro's body over these arguments, which have its parameters' types.
  Expr expand_macro(const Macro& macro, std::span<const Expr> arguments);

  /// Whether `value` is a column that the plan under this clause yields, and not one of an enclosing query.
  [[nodiscard]] bool is_own_column(const Expr& value) const;
  [[nodiscard]] bool used_aliases() const { return used_aliases_; }
  [[nodiscard]] std::size_t bound_windows() const { return bound_windows_; }
  std::vector<Prerequisite> take_prerequisites() { return std::exchange(prerequisites_, {}); }
  /// For clauses that have no plan under them: throws kUnsupported if they need one.
  void refuse_prerequisites() const;

 private:
  struct Use {
    std::string name;
    Span span;
  };
  /// A column, and how many parts of the name led to it.
  struct Match {
    ColumnId id;
    std::size_t parts;
  };

  // expression_binder.cpp
  Expr bind_tree(const ast::Expression& expression);
  std::vector<Expr> bind_operands(const ast::Expression& expression);
  Expr bind_node(const ast::Literal& literal, const ast::Expression& expression);
  Expr bind_node(const ast::Call& call, const ast::Expression& expression);
  Expr bind_node(const ast::Cast& cast, const ast::Expression& expression);
  Expr bind_node(const ast::Between& between, const ast::Expression& expression);
  Expr bind_node(const ast::SimpleCase& simple_case, const ast::Expression& expression);
  Expr bind_node(const ast::Row& row, const ast::Expression& expression);
  static Expr bind_node(const ast::Star& star, const ast::Expression& expression);
  Expr bind_aggregate(const ast::Call& call, const ast::Expression& expression);
  Expr bind_call(const ast::Call& call, const ast::Expression& expression);
  /// For a call of a function from CREATE FUNCTION: the same call of the built-in one that it stands for.
  [[nodiscard]] std::optional<ast::Expression> as_resolved_call(const ast::Expression& expression) const;
  [[nodiscard]] std::optional<std::string> resolved_name(const ast::Identifier& name) const;
  [[noreturn]] void reject_function(const ast::Identifier& name) const;
  /// What to repeat in place of `value` so that a random one is drawn only once.
  Expr computed_once(const Expr& value, Span span);
  /// `value` as it is computed from the grouping's keys, if there is a grouping.
  Expr over_groups(const Expr& value);

  // bind_macro.cpp
  [[nodiscard]] const Macro* find_macro(const std::string& name) const;
  Expr bind_macro_call(const Macro& macro, const ast::Expression& expression);
  [[nodiscard]] std::optional<Expr> macro_argument(const std::string& name) const;

  // bind_interval.cpp
  Expr bind_node(const ast::Interval& interval, const ast::Expression& expression);

  // bind_lists.cpp
  Expr bind_node(const ast::LikeList& like, const ast::Expression& expression);
  Expr bind_node(const ast::MixedList& list, const ast::Expression& expression);
  /// (a, b) IN ((1, 2), ...)
  Expr bind_row_in_list(const ast::Expression& expression);
  /// The members of a row, or else the one value, each safe to repeat.
  std::vector<Expr> bind_members(const ast::Expression& expression);

  // bind_window.cpp
  Expr bind_node(const ast::Over& over, const ast::Expression& expression);
  /// The key, or the select item that it names if it can mean no column.
  Expr bind_window_key(const ast::Expression& key);
  Expr bind_window(const ast::Expression& called, const ast::Expression& over);

  // bind_subquery.cpp
  Expr bind_node(const ast::Subquery& subquery, const ast::Expression& expression);
  Relation bind_inner_query(const ast::Query& query, std::optional<std::size_t> width);
  /// Whether `rows` has any, or with `in_comparison` the outcome of IN.
  Expr mark_for(const Plan& rows, const Expr& in_comparison, Span span);
  Expr compare_with_any(const Expr& value, const ast::Subquery& subquery, Span span);
  Expr find_row(const std::vector<Expr>& members, const ast::Query& query, Span span);

  // name_resolution.cpp
  /// Whether it names columns, none of which is this query's own.
  [[nodiscard]] bool names_only_outer_columns(const ast::Expression& expression) const;
  Expr bind_node(const ast::ColumnName& name, const ast::Expression& expression);
  std::optional<Match> match(const Scope& scope, const ast::ColumnName& name, Span span) const;
  std::optional<Match> resolve_here(const ast::ColumnName& name, Span span, bool from_subquery);
  [[noreturn]] void reject_unknown(const ast::ColumnName& name, Span span) const;

  const Environment& environment_;
  const Scope& scope_;
  Clause clause_;
  std::vector<Prerequisite> prerequisites_;
  /// The last mention of each of the scope's columns.
  std::unordered_map<ColumnId, Use> uses_;
  std::unordered_set<ColumnId> outer_columns_;
  bool used_aliases_ = false;
  /// While a window function's arguments are bound, among which Hive lets lag and lead share its window.
  const ast::Expression* enclosing_window_ = nullptr;
  std::size_t bound_windows_ = 0;
  /// For the body of a macro.
  const Macro* macro_ = nullptr;
  std::span<const Expr> macro_arguments_;
};

}  // namespace jaldi::binding
