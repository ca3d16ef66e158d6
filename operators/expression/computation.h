#pragma once

#include <memory>
#include <unordered_map>

#include "operators/expression/expr.h"
#include "operators/expression/selection.h"
#include "runtime/columns/batch.h"

// What expressions are compiled to: a graph of Computations, which give columns, and Selectors, which give
// rows.

namespace jaldi {

class Computation;

/// The rows that are being computed: a whole batch, or those rows of another frame that need some branch.
/// Frames nest like calls, and each remembers the shared values that were computed in it.
class Frame {
 public:
  explicit Frame(const Batch& input) : columns_(input.columns), rows_(input.rows) {}
  /// A dictionary's entries, standing in for the one column that a computation reads.
  explicit Frame(const Column& entries)
      : columns_(&entries, 1), rows_(entries.size()), is_dictionary_(true) {}
  Frame(const Frame& parent, RowIds rows) : parent_(&parent), parent_rows_(rows), rows_(rows.size()) {}
  Frame(const Frame&) = delete;
  ~Frame();

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] Column input(std::uint32_t position) const;

 private:
  friend class Computation;

  /// This frame's rows of a column of `origin`; no column unless that is this frame or one around it.
  [[nodiscard]] Column narrow(const Column& column, const Frame* origin) const;

  std::span<const Column> columns_;
  const Frame* parent_ = nullptr;
  RowIds parent_rows_;
  std::size_t rows_;
  bool is_dictionary_ = false;
  std::vector<Computation*> remembered_;
};

class Computation {
 public:
  virtual ~Computation() = default;

  /// The frame has at least one row.
  Column evaluate(Frame& frame);
  /// For some of the frame's rows, at least one.
  Column evaluate(Frame& frame, Selection rows);

  /// Makes it keep its value for as long as the frame lasts.
  void mark_shared() { shared_ = true; }
  [[nodiscard]] bool is_shared() const { return shared_; }

 private:
  friend class Frame;
  struct Memory {
    const Frame* frame;
    Column value;
  };

  virtual Column compute(Frame& frame) = 0;

  bool shared_ = false;
  /// The innermost frame's comes last.
  std::vector<Memory> memories_;
};

/// Finds the rows for which a condition has one truth value.
class Selector {
 public:
  virtual ~Selector() = default;
  /// `rows` is not empty. See selection.h for `out`.
  virtual std::size_t select(Frame& frame, Selection rows, RowId* out) = 0;
};

/// Compiles expressions, and owns their computations.
class Compiler {
 public:
  /// Equal deterministic expressions get the same computation.
  Computation& computation(const Expr& expr);
  std::unique_ptr<Selector> selector(const Expr& condition, bool wanted);

 private:
  std::unique_ptr<Computation> compile(const Expr& expr);
  std::unique_ptr<Computation> compile_call(const Expr& call);
  std::unique_ptr<Selector> compile_selector(const Expr& condition, bool wanted);
  std::unique_ptr<Selector> compile_conjunction(std::span<const Expr> terms, bool wanted);

  /// The column of a deterministic expression that names exactly one, and otherwise no expression.
  Expr sole_column(const Expr& expr);
  /// That column, if `expr` is a call that is worth computing on a dictionary's entries instead of its rows.
  Expr dictionary_column(const Expr& expr);

  std::vector<std::unique_ptr<Computation>> computations_;
  std::unordered_map<Expr, Computation*> known_;
  std::unordered_map<Expr, Expr> sole_columns_;
  /// Set while compiling the parts of such a call, which need no dictionary work of their own.
  bool inside_dictionary_work_ = false;
};

}  // namespace jaldi
