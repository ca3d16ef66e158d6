#include <algorithm>
#include <array>

#include "operators/expression/logic.h"
#include "planner/binder/expression_binder.h"

namespace jaldi::binding {
namespace {

/// A database, a table and a column.
constexpr std::size_t kMaxColumnParts = 3;

std::string spelling(const ast::ColumnName& name, std::size_t parts) {
  std::string text = name.parts.front().text;
  for (std::size_t i = 1; i < parts; ++i) text += "." + name.parts[i].text;
  return text;
}

void append_names(const std::vector<NamedColumn>& columns, std::vector<std::string>& names) {
  for (const NamedColumn& column : columns) names.push_back(column.name);
}

/// After GROUP BY a.k, "k" is that key even if another table has a column of the name.
std::optional<ColumnId> sole_key_named(const std::string& name, const Scope& scope,
                                       const Grouping& grouping) {
  if (!scope.is_ambiguous(name)) return std::nullopt;
  ColumnIds keys;
  for (const NamedColumn& column : scope.columns()) {
    if (column.name == name && grouping.is_key(column.id)) keys.push_back(column.id);
  }
  return keys.size() == 1 ? std::optional(keys.front()) : std::nullopt;
}

}  // namespace

Expr ExpressionBinder::bind_node(const ast::ColumnName& name, const ast::Expression& expression) {
  const std::optional<Expr> argument = macro_argument(name.parts.front().text);
  std::optional<Match> found =
      argument ? Match{0, 1} : resolve_here(name, expression.span, /*from_subquery=*/false);
  for (ExpressionBinder* outer = environment_.outer; outer && !found; outer = outer->environment_.outer) {
    found = outer->resolve_here(name, expression.span, /*from_subquery=*/true);
    if (found) outer_columns_.insert(found->id);
  }
  if (!found) reject_unknown(name, expression.span);
  Expr value = argument ? *argument : environment_.statement.columns.reference(found->id);
  for (const ast::Identifier& field : std::span(name.parts).subspan(found->parts)) {
    const Expr field_name = Expr::literal(Value::string(field.text), TypeKind::kString);
    value = at_span(field.span, [&] { return make_call(calls::kField, {value, field_name}); });
  }
  return value;
}

bool ExpressionBinder::names_only_outer_columns(const ast::Expression& expression) const {
  bool names_outer = false;
  for (std::vector<const ast::Expression*> open{&expression}; !open.empty();) {
    const ast::Expression& next = *open.back();
    open.pop_back();
    const auto* name = next.as<ast::ColumnName>();
    if (next.as<ast::Star>() || next.as<ast::Subquery>() || (name && match(scope_, *name, next.span)))
      return false;
    names_outer = names_outer || name;
    for (const ast::Expression& operand : next.operands) open.push_back(&operand);
  }
  return names_outer;
}

/// The longest reading wins, so a table's alias hides a struct column of its name.
std::optional<ExpressionBinder::Match> ExpressionBinder::match(const Scope& scope,
                                                               const ast::ColumnName& name, Span span) const {
  for (std::size_t parts = std::min(name.parts.size(), kMaxColumnParts); parts > 0; --parts) {
    const std::string text = spelling(name, parts);
    if (parts < name.parts.size() && scope.columns_of(text) && !scope.contains(text)) break;
    const std::optional<ColumnId> id = scope.find(text, span);
    if (id && (parts == name.parts.size() || environment_.statement.columns.type(*id).is_nested())) {
      return Match{*id, parts};
    }
  }
  return std::nullopt;
}

std::optional<ExpressionBinder::Match> ExpressionBinder::resolve_here(const ast::ColumnName& name, Span span,
                                                                      bool from_subquery) {
  const bool may_be_alias = clause_.aliases && clause_.aliases->contains(name.parts.front().text);
  const bool alias_first = may_be_alias && clause_.aliases_first && name.parts.size() == 1;
  if (clause_.grouping && !alias_first && name.parts.size() == 1) {
    if (const auto key = sole_key_named(name.parts.front().text, scope_, *clause_.grouping))
      return Match{*key, 1};
  }
  const std::optional<Match> column = alias_first ? std::nullopt : match(scope_, name, span);
  if (may_be_alias && (!column || (column->parts == 1 && !clause_.grouping->is_key(column->id)))) {
    if (const std::optional<Match> alias = match(*clause_.aliases, name, span)) {
      used_aliases_ = true;
      return alias;
    }
  }
  if (!column) {
    const bool is_set_id =
        clause_.grouping && clause_.grouping->set_id() && name.parts.front().text == "grouping__id";
    return is_set_id ? std::optional(Match{*clause_.grouping->set_id(), 1}) : std::nullopt;
  }
  Use use{spelling(name, column->parts), span};
  // A subquery's expressions are not matched against the keys, so it can read only keys that are columns.
  if (from_subquery && clause_.grouping)
    return Match{bind_column({use.name, column->id}, span).column_id(), column->parts};
  uses_.insert_or_assign(column->id, std::move(use));
  return column;
}

void ExpressionBinder::reject_unknown(const ast::ColumnName& name, Span span) const {
  if (name.parts.back().text == "row__id")
    throw Error(ErrorCode::kUnsupported, "virtual column 'row__id' is not supported", span);
  const std::string& first = name.parts.front().text;
  if (first == "grouping__id")
    throw Error(ErrorCode::kInvalid, "GROUPING__ID needs ROLLUP, CUBE or GROUPING SETS before it", span);
  std::vector<std::string> candidates;
  for (const ExpressionBinder* level = this; level; level = level->environment_.outer) {
    const std::vector<NamedColumn>* table = name.parts.size() > 1 ? level->scope_.columns_of(first) : nullptr;
    if (table) {
      candidates.clear();
      append_names(*table, candidates);
      const ast::Identifier& column = name.parts[1];
      throw Error(ErrorCode::kUnknownName, "'" + first + "' has no column '" + column.text + "'", column.span,
                  suggest_closest(column.text, candidates));
    }
    if (name.parts.size() > 1) std::ranges::move(level->scope_.table_names(), std::back_inserter(candidates));
    append_names(level->scope_.columns(), candidates);
    if (level->clause_.aliases) append_names(level->clause_.aliases->columns(), candidates);
  }
  if (name.parts.size() == 1) {
    throw Error(ErrorCode::kUnknownName, "unknown column '" + first + "'", span,
                suggest_closest(first, candidates));
  }
  std::erase(candidates, first);
  throw Error(ErrorCode::kUnknownName, "unknown table or struct column '" + first + "'",
              name.parts.front().span, suggest_closest(first, candidates));
}

}  // namespace jaldi::binding
