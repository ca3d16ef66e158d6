#include "operators/expression/evaluator.h"

#include "operators/expression/computation.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {

struct Evaluator::Program {
  struct Output {
    Computation* computation;
    Type type;
  };

  Compiler compiler;
  std::vector<Output> outputs;
};

Evaluator::Evaluator(std::span<const Expr> expressions) : program_(std::make_unique<Program>()) {
  for (const Expr& expr : expressions)
    program_->outputs.push_back({&program_->compiler.computation(expr), expr.type()});
}

Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

std::vector<Column> Evaluator::evaluate(const Batch& input) {
  Frame frame(input);
  std::vector<Column> columns;
  columns.reserve(program_->outputs.size());
  for (const auto& [computation, type] : program_->outputs) {
    columns.push_back(input.rows == 0 ? column_of(type, {}) : computation->evaluate(frame));
  }
  return columns;
}

struct Predicate::Program {
  Compiler compiler;
  std::unique_ptr<Selector> selector;
  Scratch<RowId> selected;
};

Predicate::Predicate(const Expr& condition) : program_(std::make_unique<Program>()) {
  program_->selector = program_->compiler.selector(condition, true);
}

Predicate::Predicate(Predicate&&) noexcept = default;
Predicate::~Predicate() = default;

RowIds Predicate::select(const Batch& input) {
  if (input.rows == 0) return {};
  Frame frame(input);
  RowId* selected = program_->selected.get(input.rows);
  return {selected, program_->selector->select(frame, Selection::all(input.rows), selected)};
}

}  // namespace jaldi
