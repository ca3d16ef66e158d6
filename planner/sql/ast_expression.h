#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runtime/error.h"
#include "runtime/types/value.h"

namespace jaldi::ast {

struct Query;

/// In lower case.
struct Identifier {
  std::string text;
  Span span;

  bool operator==(const Identifier& other) const { return text == other.text; }
};

struct Literal {
  Value value;
  Type type;

  bool operator==(const Literal&) const = default;
};

/// a.b.c: qualifiers, a column, and then struct fields. Only the binder can tell which is which.
struct ColumnName {
  std::vector<Identifier> parts;

  bool operator==(const ColumnName&) const = default;
};

/// A function or operator over the operands, by its name in the registry.
struct Call {
  Identifier name;
  bool distinct = false;
  /// It had a FILTER, which has become a CASE around its first operand.
  bool filtered = false;
  bool ignore_nulls = false;

  bool operator==(const Call&) const = default;
};

struct Cast {
  Type type;
  /// As in DATE '2024-01-31', where text that does not convert is an error instead of NULL.
  bool is_literal = false;

  bool operator==(const Cast&) const = default;
};

/// Its operand, counted in a unit such as DAY.
struct Interval {
  TypeKind kind;
  /// Months or nanoseconds.
  std::int64_t unit;

  bool operator==(const Interval&) const = default;
};

/// Operands: the value, the lower bound, the upper bound.
struct Between {
  bool operator==(const Between&) const = default;
};

/// Operands: the value, pairs of WHEN and THEN, the ELSE value.
struct SimpleCase {
  bool operator==(const SimpleCase&) const = default;
};

/// Operands: the value, and then the patterns of LIKE ANY or LIKE ALL.
struct LikeList {
  bool all = false;

  bool operator==(const LikeList&) const = default;
};

/// Operands: the value, and then an IN list with both strings and numbers, each of which compares in its own
/// way.
struct MixedList {
  bool operator==(const MixedList&) const = default;
};

/// Its operands, as in (a, b). It is a struct, except in GROUP BY.
struct Row {
  bool operator==(const Row&) const = default;
};

/// * or t.* among a call's arguments.
struct Star {
  std::string qualifier;

  bool operator==(const Star&) const = default;
};

/// kAny has one operand, which it compares with each row. IN is "= ANY", and ALL is a negated ANY.
struct Subquery {
  enum class Kind { kScalar, kExists, kAny };
  Kind kind;
  /// For kAny, a name in `calls`.
  std::string_view comparison;
  std::shared_ptr<const Query> query;

  bool operator==(const Subquery&) const = default;
};

/// Operands: the call, the keys of PARTITION BY, and those of ORDER BY.
struct Over {
  struct Direction {
    bool descending = false;
    std::optional<bool> nulls_first;

    bool operator==(const Direction&) const = default;
  };
  /// Offsets are negative for PRECEDING, and missing for UNBOUNDED.
  struct Frame {
    bool by_range = false;
    std::optional<std::int64_t> start;
    std::optional<std::int64_t> end;

    bool operator==(const Frame&) const = default;
  };

  /// The named window that supplies what this one leaves out.
  std::optional<Identifier> base;
  std::size_t partition_keys = 0;
  std::vector<Direction> order;
  std::optional<Frame> frame;

  bool operator==(const Over&) const = default;
};

struct Expression {
  using Node = std::variant<Literal, ColumnName, Call, Cast, Interval, Between, SimpleCase, LikeList,
                            MixedList, Row, Star, Subquery, Over>;

  Node node;
  std::vector<Expression> operands;
  Span span;
  /// What the limits on expressions count.
  std::size_t height = 1;
  std::size_t size = 1;

  template <typename T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&node);
  }
  /// (a, b) or struct(a, b), which Hive does not tell apart.
  [[nodiscard]] bool is_row() const { return as<Row>() || (as<Call>() && as<Call>()->name.text == "struct"); }
  /// Wherever they stand in the text.
  bool operator==(const Expression& other) const { return node == other.node && operands == other.operands; }
};

}  // namespace jaldi::ast
