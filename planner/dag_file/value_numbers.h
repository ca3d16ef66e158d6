#pragma once

#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "operators/expression/expr.h"

namespace jaldi {

using ValueNumber = std::size_t;

/// Whether the engine's hash of a value stays the same when it is cast from one of these types to the other.
bool hashes_alike(const Type& left, const Type& right);

/// Numbers the values that flow through a DAG, so that one is known again after it was renamed, moved or
/// computed anew. A cast that changes neither a value nor its hash changes no number.
class ValueNumbers {
 public:
  using Renumbering = std::unordered_map<ValueNumber, ValueNumber>;
  using Pairs = std::vector<std::pair<ValueNumber, ValueNumber>>;

  /// A value of which nothing is known.
  ValueNumber fresh();
  ValueNumber of(const Expr& expr, std::span<const ValueNumber> columns);
  /// The same value in other rows, related as before to those that share `renumbering`.
  ValueNumber copy(ValueNumber value, Renumbering& renumbering);
  /// From now on the two are equal in every row.
  void equate(ValueNumber left, ValueNumber right);

  [[nodiscard]] bool is_same(ValueNumber left, ValueNumber right) const { return find(left) == find(right); }
  /// Whether rows that agree on `known` agree on `value`.
  [[nodiscard]] bool follows_from(ValueNumber value, std::span<const ValueNumber> known) const;
  /// Whether `left` equals `right` wherever the two of each pair are equal.
  [[nodiscard]] bool is_equal_given(ValueNumber left, ValueNumber right, const Pairs& equal) const;

 private:
  struct Node {
    ValueNumber representative;
    /// Empty if how it is computed is not known. A constant has one, and no arguments.
    std::string operation;
    std::vector<ValueNumber> arguments;
    std::size_t size = 1;
  };

  ValueNumber computed(const std::string& operation, std::vector<ValueNumber> arguments);
  [[nodiscard]] ValueNumber find(ValueNumber value) const;

  std::vector<Node> nodes_;
  std::map<std::pair<std::string, std::vector<ValueNumber>>, ValueNumber> computed_;
};

}  // namespace jaldi
