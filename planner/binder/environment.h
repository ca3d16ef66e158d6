#pragma once

#include <unordered_map>
#include <unordered_set>

#include "planner/binder/binder.h"
#include "planner/sql/limits.h"
#include "runtime/text.h"

namespace jaldi::binding {

class ExpressionBinder;

struct NamedColumn {
  std::string name;
  ColumnId id;
  /// A star selected it, so in a subquery it gives way to an earlier column of its name.
  bool is_implied = false;
  /// It is a partition column, or a star selected one. As in Hive, a star in a call leaves it out.
  bool is_partition = false;
};

/// A bound query or table: a plan, and those of its columns that can be named, in order.
struct Relation {
  Plan plan;
  std::vector<NamedColumn> columns;
  /// As BoundQuery::output_tables.
  std::vector<std::string> tables;

  [[nodiscard]] ColumnIds ids() const;
};

/// What all parts of one statement share. It makes every plan node, to hold the plan within the limits.
class StatementState {
 public:
  Plan make(Plan::Node node, std::vector<Plan> inputs = {});
  /// `input` itself if there is nothing to add.
  Plan project(Plan input, std::vector<plan::Assignment> added);
  /// Yields only `ids`.
  Plan distinct(Plan input, const ColumnIds& ids);
  /// A column that holds `value`: itself if it is one, or else one that this appends to `added`.
  ColumnId column_for(const Expr& value, const std::string& name, std::vector<plan::Assignment>& added);

  /// Lets `bind`'s rows be computed once for all uses of `source`, unless they depend on an outer row.
  Relation shared(const void* source, std::size_t required_uses, const std::function<Relation()>& bind);
  /// Parsed once, so that the view's parts have one address throughout the statement.
  const ast::Query& view_query(const Table& view);

  ColumnTable columns;
  /// What each table reference was last bound to, for the hints that name it.
  std::unordered_map<const ast::TableReference*, Plan> bound_tables;
  /// The WITH queries that are being bound.
  std::unordered_set<const ast::CommonTable*> open_tables;
  std::size_t query_depth = 0;
  std::size_t expression_depth = 0;
  /// The terms that calls of macros have stood for.
  std::size_t macro_terms = 0;

 private:
  std::unordered_map<const void*, std::size_t> heights_;
  std::size_t nodes_ = 0;
  std::unordered_map<const void*, ColumnId> labels_;
  std::unordered_map<std::string, ast::QueryPointer> views_;
};

/// What names mean at one place in a statement, besides the columns of the nearest FROM.
struct Environment {
  StatementState& statement;
  const FunctionRegistry& functions;
  /// Null for an expression that stands alone, and so can read no table.
  const BindContext* context = nullptr;
  /// Where unqualified tables are looked up.
  std::string database;
  /// The WITH queries that this level adds to its parent's.
  std::span<const ast::CommonTable> with;
  /// The one among them whose text encloses this place, and whose name so means something else.
  const ast::CommonTable* defining = nullptr;
  const Environment* parent = nullptr;
  /// Of the expression in which this is a subquery.
  ExpressionBinder* outer = nullptr;
  /// The views whose text encloses this place.
  std::vector<std::string> open_views;
  /// The innermost of them.
  const Table* view = nullptr;

  static Environment top_level(StatementState& statement, const BindContext& context);
  /// A level inside this one, which must outlive it.
  [[nodiscard]] Environment inner(std::span<const ast::CommonTable> added = {}) const;
};

/// What becomes of a query's order.
enum class RowOrder {
  kKept,
  kIgnored,  ///< ORDER BY has no effect, though SORT BY has.
  kLimited,  ///< A LIMIT follows, which takes the first rows of all tasks together.
};

Relation bind_relation(const ast::Query& query, const Environment& environment, RowOrder order);

Relation bind_set_operations(const ast::SetOperations& chain, const Environment& environment);

/// With `types`, each value is cast straight to its column's instead of to a type common to the rows.
Relation bind_values(const ast::Values& values, const Environment& environment,
                     std::span<const Type> types = {});

/// Applies a column list, as in "(...) AS t (a, b)", which may be empty, and renames those that give way.
void rename_columns(Relation& relation, std::span<const ast::Identifier> names);

/// Runs `work`, and places at `span` an error of it that has no place.
template <typename Work>
auto at_span(Span span, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw error.located(span);
  }
}

}  // namespace jaldi::binding
