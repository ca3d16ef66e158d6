#pragma once

#include <set>
#include <unordered_set>

#include "planner/binder/environment.h"

namespace jaldi::binding {

/// A step that gives an expression a column to read: a subquery's join, or a value that is computed once.
struct Prerequisite {
  Plan::Node node;
  /// The join's right input.
  std::optional<Plan> subquery;
  Span span;
};

Plan apply_prerequisites(Plan input, std::vector<Prerequisite> steps, StatementState& statement);

/// Expressions, and the columns that already hold them.
using ComputedColumns = std::unordered_map<Expr, Expr>;

/// Puts columns in place of the largest subexpressions that have one. Literals stay.
Expr use_computed_columns(const Expr& expr, const ComputedColumns& computed);

/// The keys and measures of one SELECT. Whether it aggregates at all is known only once every clause is
/// bound.
class Grouping {
 public:
  explicit Grouping(StatementState& statement) : statement_(statement) {}

  /// All keys come before any other use. A key with `keeps_id` is a column of this query's own FROM.
  /// Gives its position, which a repeated key shares.
  std::size_t add_key(const ast::Expression& written, const Expr& value, bool keeps_id,
                      std::vector<Prerequisite> steps);
  /// Follows the keys, and makes the query aggregate. With any sets, no key may keep its id.
  void group_by(const std::vector<ast::GroupingSet>& sets);
  Expr add_measure(AggregateCall call, bool distinct, std::vector<Prerequisite> steps);

  [[nodiscard]] const ComputedColumns& keys() const { return keys_; }
  [[nodiscard]] bool is_key(ColumnId id) const { return keys_.contains(statement_.columns.reference(id)); }
  /// The key that was written just so, where binding it again might not give an equal expression: if it has
  /// prerequisites, or if aliases could hide its columns.
  [[nodiscard]] std::optional<Expr> find_written_key(const ast::Expression& written,
                                                     bool among_aliases) const;

  /// GROUPING__ID, if there are grouping sets: a bit for each key that a row's set lacks, the last one
  /// lowest.
  [[nodiscard]] std::optional<ColumnId> set_id() const { return set_id_; }
  /// grouping(a, ...): the same for these keys. Throws if one is no key.
  [[nodiscard]] Expr absence_of(const std::vector<Expr>& keys, const FunctionRegistry& functions) const;

  /// Records a use of an input column that is an error if the query aggregates.
  void note_plain_use(ColumnId id, const std::string& name, Span span);

  [[nodiscard]] bool aggregates() const { return has_group_by_ || !node_.measures.empty(); }
  /// Throws for the first plain use.
  Plan apply(Plan input) &&;

 private:
  [[nodiscard]] std::uint64_t bit_of(std::size_t key) const {
    return std::uint64_t{1} << (node_.keys.size() - 1 - key);
  }
  [[nodiscard]] std::uint64_t id_of(const ast::GroupingSet& set) const;
  /// Repeats each row for each set, with that set's keys and id, and makes the aggregate read those.
  Plan repeat_for_sets(Plan input, ColumnId id);
  /// Aggregates, with a row for the set () even if there is no input.
  Plan aggregate_with_total(Plan input, std::uint64_t total_id);

  StatementState& statement_;
  bool has_group_by_ = false;
  std::set<std::uint64_t> sets_;
  std::optional<ColumnId> set_id_;
  std::unordered_map<ColumnId, std::size_t> key_positions_;
  plan::Aggregate node_;
  ComputedColumns keys_;
  using WrittenKeys = std::vector<std::pair<const ast::Expression*, Expr>>;
  WrittenKeys compound_keys_;
  /// Those among them that have prerequisites.
  WrittenKeys unrepeatable_keys_;
  /// Positions among the measures, by the hash of their arguments.
  std::unordered_multimap<std::size_t, std::size_t> measure_index_;
  std::vector<Prerequisite> steps_;
  std::optional<Error> plain_use_;
};

}  // namespace jaldi::binding
