#pragma once

#include "planner/binder/environment.h"

namespace jaldi::binding {

/// The columns that a FROM clause offers, under every spelling: "c", "t.c" and "database.t.c".
class Scope {
 public:
  Scope() = default;
  /// `table` and `database` may be empty. `span` is where the table is named. The `hidden` columns can be
  /// named, but no star stands for them.
  explicit Scope(std::vector<NamedColumn> columns, const std::string& table = {},
                 const std::string& database = {}, Span span = {},
                 const std::vector<NamedColumn>& hidden = {});

  /// Throws kInvalid if both have a table of one name.
  void append(Scope right);
  /// For a lateral view, which may repeat an earlier alias.
  void extend(Scope view);
  /// For JOIN USING: these come first, and stand for all unqualified columns of their names.
  void merge(const std::vector<NamedColumn>& merged);
  /// Makes * stand for each table's own columns again.
  void unmerge_star() { columns_ = own_columns_; }

  [[nodiscard]] bool contains(const std::string& spelling) const { return index_.contains(spelling); }
  [[nodiscard]] bool is_ambiguous(const std::string& spelling) const {
    return contains(spelling) && !index_.at(spelling);
  }
  /// Throws kInvalid at `span` if the spelling fits several columns.
  [[nodiscard]] std::optional<ColumnId> find(const std::string& spelling, Span span) const;

  /// What * stands for.
  [[nodiscard]] const std::vector<NamedColumn>& columns() const { return columns_; }
  /// What table.* stands for; null if there is no such table.
  [[nodiscard]] const std::vector<NamedColumn>* columns_of(const std::string& table) const;
  [[nodiscard]] std::vector<std::string> table_names() const;
  [[nodiscard]] std::unordered_map<ColumnId, std::string> tables_by_column() const;
  /// The columns of `table`, or all if that is empty. Throws at `span` if there are none.
  [[nodiscard]] const std::vector<NamedColumn>& star(const std::string& table, Span span) const;

 private:
  struct NamedTable {
    std::string name;
    std::string full_name;
    std::vector<NamedColumn> columns;
    Span span;
  };

  void index(std::string spelling, std::optional<ColumnId> id);

  std::vector<NamedColumn> columns_;
  std::vector<NamedColumn> own_columns_;
  std::vector<NamedTable> tables_;
  /// An ambiguous spelling has no column.
  std::unordered_map<std::string, std::optional<ColumnId>> index_;
};

struct BoundFrom {
  Plan plan;
  Scope scope;
};

BoundFrom bind_from(const ast::From& from, const Environment& environment);
BoundFrom bind_table(const ast::TableReference& reference, const Environment& environment);
/// The plan of the SELECT's FROM, which has just been bound, with its hints on the scans that they concern.
Plan bind_hints(const ast::Select& select, Plan from, const Environment& environment);
/// The plan of `table`, cut down to the sample.
Plan bind_sample(const ast::TableSample& sample, const BoundFrom& table, const Environment& environment);

/// `input`, with the views' rows and columns.
BoundFrom bind_lateral_views(BoundFrom input, std::span<const ast::LateralView> views,
                             const Environment& environment);

/// The rows that the script prints for `input`.
Relation bind_script(const ast::Script& script, const Relation& input, const Environment& environment);

/// The SELECT with the ORDER BY or the like that follows it, which is checked even where it has no effect.
Relation bind_select(const ast::Select& select, BoundFrom from, const ast::Arrangement& arrangement,
                     RowOrder order, const Environment& environment);

}  // namespace jaldi::binding
