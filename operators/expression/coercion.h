#pragma once

#include <optional>
#include <span>

#include "operators/expression/expr.h"

// Hive's implicit conversions.

namespace jaldi {

inline bool is_date_or_time(const Type& type) {
  return type.kind() >= TypeKind::kDate && type.kind() <= TypeKind::kTimestampLocalTz;
}
inline bool is_interval(const Type& type) {
  return type.kind() == TypeKind::kIntervalYearMonth || type.kind() == TypeKind::kIntervalDayTime;
}
inline bool is_exact_number(const Type& type) {
  return type.is_integer() || type.kind() == TypeKind::kDecimal;
}

/// The DECIMAL type that holds every value of an integer or DECIMAL type.
Type as_decimal(const Type& type);

/// The wider of two numeric types.
Type wider_number(const Type& left, const Type& right);

/// What common_type gives, or nullopt where it throws.
std::optional<Type> find_common_type(const Type& left, const Type& right);

/// The type as which two values are compared, if they can be.
std::optional<Type> find_comparison_type(const Type& left, const Type& right);

/// A literal if `expr` is constant and can be evaluated, and otherwise `expr`.
Expr fold_if_constant(const Expr& expr);

void cast_all(std::span<Expr> expressions, const Type& type);

/// Casts all to their common type and gives it, or changes nothing if they have none.
std::optional<Type> unify(std::span<Expr> expressions);

/// Gives one type to operands of which the first is compared with each other one, or changes nothing and
/// gives false. Where that is exact, constants take the type of the other side, which then needs no cast.
bool unify_for_comparison(std::span<Expr> operands);

/// exact_number(x, scale) casts a string or an exact number to DECIMAL(38, scale) for a comparison: what is
/// too large becomes kPastAnyDecimal instead of NULL, and digits that do not fit still count.
inline constexpr std::string_view kExactNumber = "exact_number";
inline constexpr Int128 kPastAnyDecimal = kPowersOfTen.back();

/// sorted_map(map) has the entries in the order of their keys, in which two maps can be compared.
inline constexpr std::string_view kSortedMap = "sorted_map";

/// The position of a struct's field, in any case. Throws kUnknownName.
std::size_t field_position(const Type& structure, std::string_view name);

/// How unwilling Hive is to pass `from` for a parameter of kind `to`: 0 for a match, nullopt for never.
std::optional<int> conversion_cost(const Type& from, TypeKind to);

}  // namespace jaldi
