#include "operators/expression/computation.h"

#include "operators/expression/conditionals.h"
#include "operators/expression/dictionary_cache.h"
#include "operators/expression/in_list.h"
#include "operators/expression/scalar_function.h"

namespace jaldi {
namespace {

class InputColumn final : public Computation {
 public:
  explicit InputColumn(std::uint32_t position) : position_(position) {}

 private:
  Column compute(Frame& frame) override { return frame.input(position_); }

  std::uint32_t position_;
};

class Literal final : public Computation {
 public:
  explicit Literal(const Expr& literal) : column_(Column::constant(literal.type(), literal.value(), 1)) {}

 private:
  Column compute(Frame& frame) override {
    if (column_.size() != frame.rows()) column_ = Column::repeat(column_, 0, frame.rows());
    return column_;
  }

  Column column_;
};

class KernelCall final : public Computation {
 public:
  KernelCall(const Expr& call, Kernel kernel, std::vector<Computation*> arguments,
             Computation* shared_work = nullptr)
      : type_(call.type()),
        deterministic_(call.function().deterministic),
        kernel_(std::move(kernel)),
        arguments_(std::move(arguments)),
        shared_work_(shared_work) {}

 private:
  Column compute(Frame& frame) override {
    std::vector<Column> values;
    values.reserve(arguments_.size());
    bool constant = deterministic_;
    for (Computation* argument : arguments_) {
      values.push_back(argument->evaluate(frame));
      constant &= values.back().encoding() == Encoding::kConstant;
    }
    if (!constant && shared_work_ && shared_work_->is_shared())
      values.push_back(shared_work_->evaluate(frame));
    if (!constant) return kernel_({values, type_, frame.rows()});
    for (Column& value : values) value = slice(value.base(), 0, 1);
    return Column::repeat(kernel_({values, type_, 1}), 0, frame.rows());
  }

  Type type_;
  bool deterministic_;
  Kernel kernel_;
  std::vector<Computation*> arguments_;
  Computation* shared_work_;
};

/// A computation that reads one column, and gives a dictionary if that is one.
class OnDictionary final : public Computation {
 public:
  OnDictionary(Computation& column, std::unique_ptr<Computation> inner)
      : column_(column), inner_(std::move(inner)) {}

 private:
  Column compute(Frame& frame) override {
    const Column column = column_.evaluate(frame);
    const Column* entries =
        cache_.find(column, frame.rows(), [&](Frame& base) { return inner_->evaluate(base); });
    return entries ? Column::dictionary(*entries, column.index_buffer(), frame.rows())
                   : inner_->evaluate(frame);
  }

  Computation& column_;
  std::unique_ptr<Computation> inner_;
  DictionaryCache cache_;
};

}  // namespace

Frame::~Frame() {
  for (Computation* computation : remembered_) computation->memories_.pop_back();
}

Column Frame::input(std::uint32_t position) const {
  return parent_ ? take(parent_->input(position), parent_rows_) : columns_[is_dictionary_ ? 0 : position];
}

Column Frame::narrow(const Column& column, const Frame* origin) const {
  if (this == origin) return column;
  const Column outer = parent_ ? parent_->narrow(column, origin) : Column();
  return outer ? take(outer, parent_rows_) : outer;
}

Column Computation::evaluate(Frame& frame) {
  if (!shared_) return compute(frame);
  Column value;
  if (!memories_.empty()) {
    if (memories_.back().frame == &frame) return memories_.back().value;
    value = frame.narrow(memories_.back().value, memories_.back().frame);
  }
  if (!value) value = compute(frame);
  memories_.push_back({&frame, value});
  frame.remembered_.push_back(this);
  return value;
}

Column Computation::evaluate(Frame& frame, Selection rows) {
  if (rows.size == frame.rows()) return evaluate(frame);
  Frame part(frame, {rows.ids, rows.size});
  return evaluate(part);
}

Computation& Compiler::computation(const Expr& expr) {
  if (const auto found = known_.find(expr); found != known_.end()) {
    if (!expr.is_literal()) found->second->mark_shared();
    return *found->second;
  }
  Computation& compiled = *computations_.emplace_back(compile(expr));
  if (expr.is_deterministic()) known_.emplace(expr, &compiled);
  return compiled;
}

std::unique_ptr<Computation> Compiler::compile(const Expr& expr) {
  if (expr.is_column()) return std::make_unique<InputColumn>(expr.column_id());
  if (expr.is_literal()) return std::make_unique<Literal>(expr);
  const Expr column = dictionary_column(expr);
  if (!column) return compile_call(expr);
  inside_dictionary_work_ = true;
  auto inner = compile_call(expr);
  inside_dictionary_work_ = false;
  return std::make_unique<OnDictionary>(computation(column), std::move(inner));
}

std::unique_ptr<Computation> Compiler::compile_call(const Expr& call) {
  if (is_in_constants(call)) {
    return std::make_unique<KernelCall>(call, make_in_kernel(call),
                                        std::vector{&computation(call.arguments()[0])});
  }
  if (!call.function().kernel) return compile_conditional(call, *this);
  std::vector<Computation*> arguments;
  for (const Expr& argument : call.arguments()) arguments.push_back(&computation(argument));
  const ScalarFunction& function = call.function();
  Computation* shared_work =
      function.shared_work && call.is_deterministic()
          ? &computation(Expr::call(function.shared_work, {call.arguments()[0]}, function.shared_type))
          : nullptr;
  return std::make_unique<KernelCall>(call, function.kernel, std::move(arguments), shared_work);
}

Expr Compiler::sole_column(const Expr& expr) {
  if (expr.is_column()) return expr;
  if (expr.is_constant() || !expr.is_deterministic()) return {};
  if (const auto found = sole_columns_.find(expr); found != sole_columns_.end()) return found->second;
  Expr sole;
  for (const Expr& argument : expr.arguments()) {
    if (argument.is_constant()) continue;
    const Expr column = sole_column(argument);
    sole = !sole || sole == column ? column : Expr();
    if (!sole) break;
  }
  return sole_columns_[expr] = sole;
}

Expr Compiler::dictionary_column(const Expr& expr) {
  return inside_dictionary_work_ || expr.kind() != Expr::Kind::kCall ? Expr() : sole_column(expr);
}

}  // namespace jaldi
