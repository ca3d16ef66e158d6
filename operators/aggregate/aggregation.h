#pragma once

#include <vector>

#include "operators/aggregate/aggregate_call.h"
#include "operators/aggregate/aggregate_function.h"
#include "operators/aggregate/groups/few_groups.h"
#include "runtime/columns/batch.h"

namespace jaldi {

/// What a batch holds after its keys.
enum class Content {
  kArguments,  ///< The values of Aggregation::inputs().
  kStates,     ///< A column for each measure.
  kResults,    ///< Likewise.
};

/// What to compute: keys, measures, and the accumulators that the measures share. Immutable.
class Aggregation {
 public:
  Aggregation(std::vector<Expr> keys, std::span<const AggregateCall> measures);

  [[nodiscard]] std::span<const Type> key_types() const { return key_types_; }
  [[nodiscard]] std::span<const Column> keys_of(const Batch& batch) const {
    return std::span(batch.columns).first(key_types_.size());
  }
  /// The keys, then the accumulators' arguments.
  [[nodiscard]] std::span<const Expr> inputs() const { return inputs_; }
  /// The one row that an aggregate without keys yields for no input.
  [[nodiscard]] Batch results_of_no_rows() const;

 private:
  friend class Accumulators;

  struct Part {
    AccumulatorFactory make;
    std::vector<Type> argument_types;
    std::size_t first_input;
    /// A measure that has this part, and its place among that measure's parts.
    std::size_t measure;
    std::size_t field;
  };

  struct Measure {
    std::shared_ptr<const AggregateFunction> function;
    Type type;
    Type state_type;
    std::vector<std::size_t> parts;
  };

  std::vector<Type> key_types_;
  std::vector<Expr> inputs_;
  std::vector<Part> parts_;
  std::vector<Measure> measures_;
};

/// The states of all measures of an aggregation, for some groups. Not thread-safe.
class Accumulators {
 public:
  explicit Accumulators(const Aggregation& aggregation);

  /// `content` is kArguments or kStates. `rows.by_group` is filled in here.
  void add(GroupedRows rows, const Batch& batch, Content content);
  /// `keys` with the kStates or kResults of those groups. Nothing may be added afterwards.
  Batch read(std::vector<Column> keys, GroupRange range, Content content);
  [[nodiscard]] std::size_t allocated_bytes() const;

 private:
  const Aggregation& aggregation_;
  std::vector<std::unique_ptr<Accumulator>> parts_;
  FewGroups few_groups_;
};

}  // namespace jaldi
