#pragma once

#include <optional>

#include "planner/sql/ast_expression.h"

namespace jaldi {
struct PathTable;
}

namespace jaldi::ast {

using QueryPointer = std::shared_ptr<const Query>;

struct TableName {
  /// Empty for the current one.
  std::string database;
  std::string name;
  Span span;
};

/// parquet.`path`
struct FilesByPath {
  std::string format;
  std::string path;
  /// Set by a statement that already knows the files and their columns.
  std::shared_ptr<const PathTable> described;
};

struct TableSample {
  /// BUCKET `number` OUT OF `count`, from 1.
  struct Bucket {
    std::uint64_t number;
    std::uint64_t count;
    /// Empty for the table's bucket columns.
    std::vector<Expression> on;
  };
  struct Percent {
    double percent;
  };
  struct Rows {
    std::uint64_t rows;
  };
  struct Bytes {
    std::uint64_t bytes;
  };
  std::variant<Bucket, Percent, Rows, Bytes> amount;
  Span span;
};

/// LATERAL VIEW [OUTER] function(...) alias AS column, ...
struct LateralView {
  Expression call;
  bool outer = false;
  std::optional<Identifier> alias;
  std::vector<Identifier> column_aliases;
};

struct From;

struct TableReference {
  /// The last is a join in parentheses.
  std::variant<TableName, FilesByPath, QueryPointer, std::shared_ptr<const From>> source;
  std::optional<Identifier> alias;
  std::vector<Identifier> column_aliases;
  Span span;
  std::optional<TableSample> sample;
  /// As in t('key'='value'): they overrule the table's own for this read.
  std::vector<std::pair<std::string, std::string>> properties;
  /// They read this table alone, even in a join.
  std::vector<LateralView> lateral_views;
};

enum class JoinKind { kInner, kLeft, kRight, kFull, kSemi, kAnti };

struct Join {
  JoinKind kind = JoinKind::kInner;
  TableReference right;
  std::optional<Expression> on;
  std::vector<Identifier> using_columns;
  bool natural = false;
};

struct UniqueJoinKeys {
  /// The table's rows are kept even if not all other tables have their key.
  bool preserved = false;
  std::vector<Expression> keys;
};

/// As in Hive, commas and JOINs alike apply from left to right.
struct From {
  TableReference first;
  std::vector<Join> joins;
  /// For UNIQUEJOIN: one for `first`, and one for each join, which says nothing else.
  std::vector<UniqueJoinKeys> unique_keys;
  /// Set for the FROM of a multi-insert, whose rows all its queries must see alike.
  bool is_shared = false;
};

struct SelectItem {
  /// None for a star.
  std::optional<Expression> value;
  std::optional<Identifier> alias;
  /// "t" in t.*
  std::string star_qualifier;
  Span span;
  /// For a table function: AS (a, b).
  std::vector<Identifier> column_aliases;
  /// As written, if the value is a column in backticks, which a setting can make a regular expression.
  std::optional<std::string> quoted_name;
};

/// Positions in a list of keys.
using GroupingSet = std::vector<std::size_t>;

struct GroupBy {
  std::vector<Expression> keys;
  /// With ROLLUP and CUBE written out. Empty for a plain GROUP BY.
  std::vector<GroupingSet> sets;
};

/// BROADCAST(a, b), in a comment that begins with a plus sign.
struct Hint {
  /// Empty if the comment does not parse.
  std::string name;
  /// Dotted names are one.
  std::vector<Identifier> arguments;
  Span span;
};

struct NamedWindow {
  Identifier name;
  /// An Over whose call means nothing.
  Expression specification;
};

struct Script;

struct Select {
  std::vector<Hint> hints;
  bool distinct = false;
  std::vector<SelectItem> items;
  /// For TRANSFORM, MAP and REDUCE: what the items go through.
  std::shared_ptr<const Script> script;
  std::optional<From> from;
  /// Those that read all of `from`.
  std::vector<LateralView> lateral_views;
  std::optional<Expression> where;
  std::optional<GroupBy> group_by;
  std::optional<Expression> having;
  std::vector<NamedWindow> windows;
  std::optional<Expression> qualify;
};

struct Values {
  struct Row {
    std::vector<Expression> values;
    Span span;
  };
  std::vector<Row> rows;
  /// The first row's, one for each column.
  std::vector<std::optional<Identifier>> aliases;
};

/// As in Hive, all three operators have one precedence and apply from left to right.
struct SetOperations {
  enum class Operator { kUnion, kIntersect, kExcept };
  struct Step {
    Operator op;
    bool all;
    QueryPointer right;
    Span span;
  };
  QueryPointer first;
  std::vector<Step> steps;
};

struct OrderItem {
  Expression value;
  bool descending = false;
  std::optional<bool> nulls_first;
};

/// ORDER BY, or DISTRIBUTE BY and SORT BY. CLUSTER BY is both of the latter.
struct Arrangement {
  std::vector<Expression> distribute_by;
  std::vector<OrderItem> sort_by;
  /// For ORDER BY.
  bool is_total = false;

  [[nodiscard]] bool empty() const { return distribute_by.empty() && sort_by.empty(); }
};

struct Limit {
  std::uint64_t rows = 0;
  std::uint64_t offset = 0;
};

struct CommonTable {
  Identifier name;
  std::vector<Identifier> columns;
  QueryPointer query;
};

struct Query {
  std::vector<CommonTable> with;
  /// The last is a query in parentheses.
  std::variant<Select, Values, SetOperations, QueryPointer> body;
  Arrangement arrangement;
  std::optional<Limit> limit;
  Span span;
};

}  // namespace jaldi::ast
