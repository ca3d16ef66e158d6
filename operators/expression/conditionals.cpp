#include "operators/expression/conditionals.h"

#include "operators/expression/logic.h"
#include "operators/expression/row_kernel.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {
namespace {

/// The values for some rows of a result.
struct Piece {
  Column values;
  Buffer rows;

  [[nodiscard]] Selection selection() const { return {rows.data<RowId>(), values.size()}; }
};

Column assemble_nested(const Type& type, std::size_t rows, std::span<const Piece> pieces) {
  ColumnBuilder builder(type, rows);
  std::vector<RowId> sources(rows);
  for (const Piece& piece : pieces) {
    for (std::size_t i = 0; i < piece.values.size(); ++i) sources[piece.selection()[i]] = builder.size() + i;
    builder.append(piece.values);
  }
  return take(builder.build(), sources);
}

void scatter(const Column& values, Selection targets, std::size_t rows, FlatParts& result) {
  visit_width(values.storage(), [&]<typename T>() {
    const Operand<T> source(values);
    T* out = result.values.data<T>();
    for (std::size_t i = 0; i < targets.size; ++i) out[targets[i]] = source[i];
  });
  share_string_data(values, result);
  if (values.may_have_nulls() && !result.validity) result.validity = make_bitmap(rows, true);
  if (!result.validity) return;
  auto* valid = result.validity.data<std::uint64_t>();
  for (std::size_t i = 0; i < targets.size; ++i) {
    const RowId row = targets[i];
    valid[row / 64] = (valid[row / 64] & ~(1ULL << row % 64)) | std::uint64_t{!values.is_null(i)} << row % 64;
  }
}

/// The pieces cover all rows, and a later one overwrites an earlier one.
Column assemble(const Type& type, std::size_t rows, std::span<const Piece> pieces) {
  if (pieces.back().values.size() == rows) return pieces.back().values;
  if (type.is_nested()) return assemble_nested(type, rows, pieces);
  const bool narrow = std::ranges::all_of(
      pieces, [&](const Piece& piece) { return piece.values.storage() != type.storage(); });
  FlatParts result{.values = Buffer::allocate(rows * width_of(narrow ? Storage::kInt64 : type.storage())),
                   .narrow = narrow};
  for (const Piece& piece : pieces) {
    scatter(narrow ? plain_operand(piece.values) : wide_operand(piece.values), piece.selection(), rows,
            result);
  }
  return Column::flat(type, rows, std::move(result));
}

/// The rows that no argument has decided yet.
class OpenRows {
 public:
  explicit OpenRows(std::size_t rows) : size_(rows) {}

  [[nodiscard]] Selection selection() const { return {ids_.data<RowId>(), size_}; }
  [[nodiscard]] bool is_empty() const { return size_ == 0; }
  [[nodiscard]] Piece evaluate(Computation& value, Frame& frame) const {
    return {value.evaluate(frame, selection()), ids_};
  }

  /// `choose(selection, out)` writes what stays open.
  template <typename Choose>
  void narrow(Choose choose) {
    Buffer chosen = Buffer::of<RowId>(size_);
    size_ = choose(selection(), chosen.data<RowId>());
    ids_ = std::move(chosen);
  }

  /// The same, where `choose` numbers the open rows from 0.
  template <typename Choose>
  void narrow_by_position(Choose choose) {
    narrow([&](Selection open, RowId* out) {
      const std::size_t count = choose(Selection::all(open.size), out);
      for (std::size_t i = 0; open.ids && i < count; ++i) out[i] = open.ids[out[i]];
      return count;
    });
  }

 private:
  Buffer ids_;
  std::size_t size_;
};

class Case final : public Computation {
 public:
  Case(const Expr& call, Compiler& compiler) : type_(call.type()) {
    const std::vector<Expr>& arguments = call.arguments();
    for (std::size_t i = 0; i + 1 < arguments.size(); i += 2) {
      branches_.push_back({compiler.selector(arguments[i], true), &compiler.computation(arguments[i + 1])});
    }
    otherwise_ = &compiler.computation(arguments.back());
  }

 private:
  struct Branch {
    std::unique_ptr<Selector> condition;
    Computation* value;
  };

  Column compute(Frame& frame) override {
    std::vector<Piece> pieces;
    OpenRows open(frame.rows());
    for (std::size_t i = 0; i < branches_.size() && !open.is_empty(); ++i) {
      OpenRows chosen = open;
      chosen.narrow(
          [&](Selection rows, RowId* out) { return branches_[i].condition->select(frame, rows, out); });
      if (chosen.is_empty()) continue;
      pieces.push_back(chosen.evaluate(*branches_[i].value, frame));
      const Selection taken = chosen.selection();
      open.narrow(
          [&](Selection rows, RowId* out) { return select_others(rows, {taken.ids, taken.size}, out); });
    }
    if (!open.is_empty()) pieces.push_back(open.evaluate(*otherwise_, frame));
    return assemble(type_, frame.rows(), pieces);
  }

  Type type_;
  std::vector<Branch> branches_;
  Computation* otherwise_;
};

class Coalesce final : public Computation {
 public:
  Coalesce(const Expr& call, Compiler& compiler) : type_(call.type()) {
    for (const Expr& argument : call.arguments()) arguments_.push_back(&compiler.computation(argument));
  }

 private:
  Column compute(Frame& frame) override {
    std::vector<Piece> pieces;
    OpenRows open(frame.rows());
    for (std::size_t i = 0; i < arguments_.size() && !open.is_empty(); ++i) {
      const Column& values = pieces.emplace_back(open.evaluate(*arguments_[i], frame)).values;
      open.narrow_by_position(
          [&](Selection rows, RowId* out) { return select_nulls(values, true, rows, out); });
    }
    return assemble(type_, frame.rows(), pieces);
  }

  Type type_;
  std::vector<Computation*> arguments_;
};

/// AND or OR as a value. `decisive` is the truth value that settles it: FALSE for AND, TRUE for OR.
class Connective final : public Computation {
 public:
  Connective(std::span<const Expr> operands, bool decisive, Compiler& compiler) : decisive_(decisive) {
    for (const Expr& operand : operands) operands_.push_back(&compiler.computation(operand));
  }

 private:
  Column compute(Frame& frame) override {
    OpenRows open(frame.rows());
    std::vector<bool> met_null;
    for (std::size_t i = 0; i < operands_.size() && !open.is_empty(); ++i) {
      const Column values = open.evaluate(*operands_[i], frame).values;
      const ColumnView<std::int8_t> view(values);
      if (view.has_nulls()) met_null.resize(frame.rows());
      for (std::size_t row = 0; view.has_nulls() && row < values.size(); ++row) {
        if (!view.is_valid(row)) met_null[open.selection()[row]] = true;
      }
      open.narrow_by_position([&](Selection rows, RowId* out) {
        return select_where(rows, out,
                            [&](RowId row) { return (view[row] != decisive_) | !view.is_valid(row); });
      });
    }
    const RowIds undecided(open.selection().ids, open.selection().size);
    FlatParts result{.values = mark_rows(undecided, frame.rows(), !decisive_)};
    if (!met_null.empty()) {
      const std::int8_t* truths = result.values.data<std::int8_t>();
      result.validity = make_bitmap_from(
          frame.rows(), [&](std::size_t row) { return truths[row] == decisive_ || !met_null[row]; });
    }
    return Column::flat(TypeKind::kBoolean, frame.rows(), std::move(result));
  }

  bool decisive_;
  std::vector<Computation*> operands_;
};

/// Rows such as (a, b) match field by field, so that a NULL field leaves the answer unknown.
Expr matches(const Expr& value, const Expr& candidate) {
  if (value.type().kind() != TypeKind::kStruct) return make_call(calls::kEqual, {value, candidate});
  std::vector<Expr> terms;
  for (const Field& field : value.type().fields()) {
    const Expr name = Expr::literal(Value::string(field.name), TypeKind::kString);
    terms.push_back(matches(make_call(calls::kField, {value, name}),
                            fold_constants(make_call(calls::kField, {candidate, name}))));
  }
  return make_and(std::move(terms));
}

}  // namespace

std::unique_ptr<Computation> compile_conditional(const Expr& call, Compiler& compiler) {
  if (call.is_call(calls::kCase)) return std::make_unique<Case>(call, compiler);
  if (call.is_call(calls::kCoalesce)) return std::make_unique<Coalesce>(call, compiler);
  if (!call.is_call(calls::kIn))
    return std::make_unique<Connective>(call.arguments(), call.is_call(calls::kOr), compiler);
  const Expr& value = call.arguments()[0];
  if (!value.is_deterministic()) {
    throw Error(ErrorCode::kUnsupported,
                "a random value can be tested only against an IN list of simple constants");
  }
  std::vector<Expr> alternatives;
  for (const Expr& candidate : std::span(call.arguments()).subspan(1))
    alternatives.push_back(matches(value, candidate));
  return std::make_unique<Connective>(alternatives, true, compiler);
}

}  // namespace jaldi
