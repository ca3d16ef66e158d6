#pragma once

#include <deque>
#include <variant>

#include "engine/processor.h"
#include "operators/expression/evaluator.h"
#include "operators/window/row_numbering.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {

struct WindowSpec {
  /// Those of the partition, and then those of the order.
  std::vector<Expr> keys;
  std::size_t partition_keys = 0;
  bool first_key_descends = false;
  std::vector<WindowCall> calls;
};

/// Adds a column for each call to rows that arrive in the window's order. Unless they are only numbered, rows
/// wait for the end of their partition, on disk if memory is short; only the calls' arguments must then fit
/// in memory.
class WindowStream {
 public:
  WindowStream(const WindowSpec& spec, const VertexContext& vertex);

  /// Only once next() has nothing.
  void add(const Batch& rows);
  void end();
  /// No rows if none are ready.
  Batch next();

 private:
  void hold(const Batch& rows, std::span<const RowStart> starts);
  void compute();

  const WindowSpec& spec_;
  const VertexContext& vertex_;
  bool measures_keys_;
  Evaluator keys_;
  Evaluator inputs_;
  StartFinder start_finder_;
  /// One for each call, or none.
  std::vector<RowNumbering> numberings_;
  Batch numbered_;
  std::unique_ptr<SpillFile> spill_file_;
  Reservation row_memory_;
  Reservation input_memory_;
  /// The first of them have their results in `results_`, from `next_result_` on.
  std::deque<std::variant<Batch, SpilledPage>> held_;
  Batch results_;
  std::size_t next_result_ = 0;
  // For the others.
  BatchBuilder held_inputs_;
  std::vector<RowStart> held_starts_;
};

}  // namespace jaldi
