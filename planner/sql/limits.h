#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "runtime/error.h"

// Bounds on one statement, which let every later pass recurse freely. AND, OR, UNION, CASE and IN are flat
// lists, so their length is not limited.

namespace jaldi {

struct StatementLimit {
  std::size_t maximum;
  /// Completes "more than N ...".
  std::string_view counted;

  /// Throws kLimit if `count` is past the maximum.
  void check(std::size_t count, std::optional<Span> span = {}) const {
    if (count <= maximum) return;
    throw Error(ErrorCode::kLimit,
                "the statement has more than " + std::to_string(maximum) + " " + std::string(counted), span);
  }
};

inline constexpr StatementLimit kNestingLimit{250,
                                              "levels of nested parentheses, calls, subqueries or views"};
inline constexpr StatementLimit kExpressionHeightLimit{1000, "levels of operators in one expression"};
inline constexpr StatementLimit kExpressionSizeLimit{
    5'000'000, "terms in one expression once BETWEEN and CASE are written out"};
inline constexpr StatementLimit kJoinLimit{255, "joins in one FROM clause"};
inline constexpr StatementLimit kGroupingSetLimit{4096, "grouping sets in one GROUP BY"};
inline constexpr StatementLimit kGroupingKeyLimit{64, "keys in a GROUP BY with grouping sets"};
inline constexpr StatementLimit kPlanHeightLimit{1000, "joins, subqueries and clauses on top of one another"};
inline constexpr StatementLimit kPlanSizeLimit{100'000,
                                               "steps once its views and WITH queries are written out"};

/// One level of a recursion, counted in `depth` while this lives.
class NestingLevel {
 public:
  NestingLevel(std::size_t& depth, const StatementLimit& limit, Span span) : depth_(depth) {
    limit.check(depth + 1, span);
    ++depth_;
  }
  NestingLevel(const NestingLevel&) = delete;
  ~NestingLevel() { --depth_; }

 private:
  std::size_t& depth_;
};

}  // namespace jaldi
