#pragma once

#include <functional>
#include <optional>

#include "jaldi/batch.h"

namespace jaldi::api {

/// A function of your own for HiveQL, which works on a batch at a time.
struct Function {
  enum class Kind {
    kScalar,
    kTable,      ///< It gives, for each row, an ARRAY of the rows that it yields.
    kAggregate,  ///< It gets, for each group, an ARRAY with a STRUCT of each row's arguments.
  };

  /// By which queries call it. It also stands in for a CREATE FUNCTION that has this name or this class.
  std::string name;
  /// Types in HiveQL; after the last, "..." lets it stand any number of times. Without them it takes any
  /// arguments as they are.
  std::optional<Names> parameters = {};
  /// For a table function, a STRUCT of its columns.
  std::string result;
  /// Gives one column, with a value for each row. Each thread calls a copy.
  std::function<Batch(const Batch& arguments)> compute;
  Kind kind = Kind::kScalar;
  bool deterministic = true;
  /// Otherwise a row with a NULL argument gives NULL without a call. An aggregate never sees a row whose
  /// first argument is NULL, and is NULL for no rows.
  bool takes_nulls = true;
  std::string help = {};
};

/// The value for a question mark in a statement.
class BoundValue {
 public:
  /// The one value of this batch.
  explicit BoundValue(Batch value) : value_(std::move(value)) {}
  template <typename T>
  BoundValue(const T& value)
      : BoundValue(Batch::of(std::span(&value, 1))) {}             // NOLINT(google-explicit-constructor)
  BoundValue(const char* text) : BoundValue(std::string(text)) {}  // NOLINT(google-explicit-constructor)

  [[nodiscard]] const Batch& value() const { return value_; }

 private:
  Batch value_;
};

using Parameters = std::vector<BoundValue>;

}  // namespace jaldi::api
