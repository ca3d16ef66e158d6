#pragma once

#include <optional>

#include "operators/aggregate/aggregate_call.h"

namespace jaldi {

class FunctionRegistry;

/// The rows that a window function sees from the current one. The default is SQL's.
struct WindowFrame {
  /// Whether the offsets are differences of the order's key, so that 0 takes in equal rows, or count rows.
  bool by_range = true;
  /// Negative for preceding rows. Nothing for the partition's first row, or its last.
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> end = 0;

  [[nodiscard]] bool measures_keys() const {
    return by_range && (start.value_or(0) != 0 || end.value_or(0) != 0);
  }
  bool operator==(const WindowFrame&) const = default;
};

/// A call of a window function, or of an aggregate over a window.
struct WindowCall {
  AggregateCall call;
  WindowFrame frame;
  bool distinct = false;
  bool ignore_nulls = false;
};

/// Whether it is one that needs OVER, unlike an aggregate.
bool is_window_function(std::string_view name);

/// Gives `written`, which has a function and arguments, Hive's implicit casts and its type.
/// Throws kUnknownName, kType or kInvalid, without a span.
WindowCall bind_window_call(WindowCall written, std::span<const Type> order_types,
                            const FunctionRegistry& functions);

}  // namespace jaldi
