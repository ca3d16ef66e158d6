#include "operators/expression/bitmap_lookup.h"
#include "operators/expression/comparison.h"
#include "operators/expression/computation.h"
#include "operators/expression/dictionary_cache.h"
#include "operators/expression/logic.h"

namespace jaldi {
namespace {

using Selectors = std::vector<std::unique_ptr<Selector>>;

/// Tests the values of one or two expressions.
class ValueTest final : public Selector {
 public:
  using Test = std::function<std::size_t(std::span<const Column>, Selection, RowId*)>;

  ValueTest(std::span<const Expr> operands, Compiler& compiler, Test test) : test_(std::move(test)) {
    for (const Expr& operand : operands) {
      operands_.push_back(&compiler.computation(operand));
      computes_ |= operand.kind() == Expr::Kind::kCall;
    }
  }

  std::size_t select(Frame& frame, Selection rows, RowId* out) override {
    if (rows.size == frame.rows()) return test(frame, Selection::all(rows.size), out);
    if (!computes_ && !has_dictionary(frame)) return test(frame, rows, out);
    Frame part(frame, {rows.ids, rows.size});
    RowId* passed = passed_.get(rows.size);
    const std::size_t count = test(part, Selection::all(rows.size), passed);
    for (std::size_t i = 0; i < count; ++i) out[i] = rows.ids[passed[i]];
    return count;
  }

 private:
  /// Tests decode a dictionary's rows, which should then be only the selected ones.
  bool has_dictionary(Frame& frame) {
    return std::ranges::any_of(operands_, [&](Computation* operand) {
      return operand->evaluate(frame).encoding() == Encoding::kDictionary;
    });
  }

  std::size_t test(Frame& frame, Selection rows, RowId* out) {
    std::array<Column, 2> values;
    for (std::size_t i = 0; i < operands_.size(); ++i) values[i] = operands_[i]->evaluate(frame);
    return test_(values, rows, out);
  }

  std::vector<Computation*> operands_;
  bool computes_ = false;
  Test test_;
  Scratch<RowId> passed_;
};

/// Each term sees only the rows that passed those before it.
class AllOf final : public Selector {
 public:
  explicit AllOf(Selectors terms) : terms_(std::move(terms)) {}

  std::size_t select(Frame& frame, Selection rows, RowId* out) override {
    for (std::size_t i = 0; i < terms_.size() && rows.size > 0; ++i)
      rows = {out, terms_[i]->select(frame, rows, out)};
    return rows.size;
  }

 private:
  Selectors terms_;
};

/// Each alternative sees only the rows that failed those before it.
class AnyOf final : public Selector {
 public:
  explicit AnyOf(Selectors alternatives) : alternatives_(std::move(alternatives)) {}

  std::size_t select(Frame& frame, Selection rows, RowId* out) override {
    RowId* const passed = passed_.get(rows.size);
    RowId* const failed = failed_.get(rows.size);
    Selection open = rows;
    for (std::size_t i = 0; i < alternatives_.size() && open.size > 0; ++i) {
      const std::size_t count = alternatives_[i]->select(frame, open, passed);
      if (count > 0) open = {failed, select_others(open, {passed, count}, failed)};
    }
    return open.size == rows.size ? 0 : select_others(rows, {failed, open.size}, out);
  }

 private:
  Selectors alternatives_;
  Scratch<RowId> passed_;
  Scratch<RowId> failed_;
};

/// A condition on one column. If that is a dictionary, rows are looked up by code in a table of its entries.
class CodeLookup final : public Selector {
 public:
  CodeLookup(Computation& column, std::unique_ptr<Selector> inner)
      : column_(column), inner_(std::move(inner)) {}

  std::size_t select(Frame& frame, Selection rows, RowId* out) override {
    const Column column = column_.evaluate(frame);
    const Column* table = cache_.find(column, rows.size, [&](Frame& entries) { return make_table(entries); });
    if (!table) return inner_->select(frame, rows, out);
    if (!rows.ids && rows.size == column.size()) return select_by_entry(column, table->parts().values, out);
    return select_where(rows, out,
                        [passes = table->values<std::uint64_t>(), codes = column.indices()](RowId row) {
                          return test_bit(passes, codes[row]);
                        });
  }

 private:
  /// The words of a bitmap.
  Column make_table(Frame& entries) {
    const Buffer passed = Buffer::of<RowId>(entries.rows());
    const std::size_t count = inner_->select(entries, Selection::all(entries.rows()), passed.data<RowId>());
    return Column::flat(TypeKind::kBigInt, bitmap_words(entries.rows()),
                        {.values = mark_numbers({passed.data<RowId>(), count}, entries.rows())});
  }

  Computation& column_;
  std::unique_ptr<Selector> inner_;
  DictionaryCache cache_;
};

/// subject >= limit, or subject <= limit.
struct Bound {
  Expr subject;
  Value limit;
  bool is_lower;
};

std::optional<Bound> inclusive_bound(const Expr& term, bool wanted) {
  using enum Comparison;
  auto comparison = comparison_of(term);
  if (!comparison || *comparison <= kNotEqual || !term.is_deterministic()) return std::nullopt;
  const bool limit_first = term.arguments()[0].is_literal();
  const Expr& limit = term.arguments()[limit_first ? 0 : 1];
  if (!limit.is_literal() || limit.value().is_null()) return std::nullopt;
  if (limit_first) comparison = mirrored(*comparison);
  if (!wanted) comparison = negated(*comparison);
  Bound bound{term.arguments()[limit_first ? 1 : 0], limit.value(),
              comparison == kGreater || comparison == kGreaterEqual};
  if (comparison == kGreaterEqual || comparison == kLessEqual) return bound;
  const Storage storage = limit.type().storage();
  if (storage != Storage::kInt32 && storage != Storage::kInt64) return std::nullopt;
  const Int128 next = limit.value().as_integer() + (bound.is_lower ? 1 : -1);
  if (next !=
      (storage == Storage::kInt32 ? static_cast<std::int32_t>(next) : static_cast<std::int64_t>(next))) {
    return std::nullopt;
  }
  bound.limit = Value::integer(next);
  return bound;
}

/// One test for two terms, if they bound the same expression from both sides.
std::unique_ptr<Selector> fuse_bounds(const Expr& first, const Expr& second, bool wanted,
                                      Compiler& compiler) {
  const auto one = inclusive_bound(first, wanted), other = inclusive_bound(second, wanted);
  if (!one || !other || one->subject != other->subject || one->is_lower == other->is_lower) return nullptr;
  const Type& type = one->subject.type();
  const Column low = Column::constant(type, (one->is_lower ? one : other)->limit, 1);
  const Column high = Column::constant(type, (one->is_lower ? other : one)->limit, 1);
  return std::make_unique<ValueTest>(std::span(&one->subject, 1), compiler,
                                     [=](std::span<const Column> values, Selection rows, RowId* out) {
                                       return select_between(values[0], low, high, rows, out);
                                     });
}

std::unique_ptr<Selector> compile_test(const Expr& condition, bool wanted, Compiler& compiler) {
  if (const auto written = comparison_of(condition)) {
    const Comparison comparison = wanted ? *written : negated(*written);
    return std::make_unique<ValueTest>(condition.arguments(), compiler,
                                       [=](std::span<const Column> values, Selection rows, RowId* out) {
                                         return select_compared(comparison, values[0], values[1], rows, out);
                                       });
  }
  if (condition.is_call(calls::kIsNull) || condition.is_call(calls::kIsNotNull)) {
    const bool null = condition.is_call(calls::kIsNull) == wanted;
    return std::make_unique<ValueTest>(condition.arguments(), compiler,
                                       [=](std::span<const Column> values, Selection rows, RowId* out) {
                                         return select_nulls(values[0], null, rows, out);
                                       });
  }
  return std::make_unique<ValueTest>(std::span(&condition, 1), compiler,
                                     [=](std::span<const Column> values, Selection rows, RowId* out) {
                                       return select_truth(values[0], wanted, rows, out);
                                     });
}

}  // namespace

std::unique_ptr<Selector> Compiler::selector(const Expr& condition, bool wanted) {
  const Expr column = dictionary_column(condition);
  if (!column) return compile_selector(condition, wanted);
  inside_dictionary_work_ = true;
  auto inner = compile_selector(condition, wanted);
  inside_dictionary_work_ = false;
  return std::make_unique<CodeLookup>(computation(column), std::move(inner));
}

std::unique_ptr<Selector> Compiler::compile_selector(const Expr& condition, bool wanted) {
  if (condition.is_call(calls::kNot)) return selector(condition.arguments()[0], !wanted);
  const bool is_and = condition.is_call(calls::kAnd);
  if (!is_and && !condition.is_call(calls::kOr)) return compile_test(condition, wanted, *this);
  const std::vector<Expr> operands = is_and ? split_and(condition) : split_or(condition);
  if (operands.empty()) return compile_test(Expr::boolean(is_and), wanted, *this);
  if (is_and == wanted) return compile_conjunction(operands, wanted);
  Selectors alternatives;
  for (const Expr& operand : operands) alternatives.push_back(selector(operand, wanted));
  return std::make_unique<AnyOf>(std::move(alternatives));
}

std::unique_ptr<Selector> Compiler::compile_conjunction(std::span<const Expr> terms, bool wanted) {
  Selectors selectors;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    auto fused = i + 1 < terms.size() ? fuse_bounds(terms[i], terms[i + 1], wanted, *this) : nullptr;
    if (!fused) {
      selectors.push_back(selector(terms[i], wanted));
      continue;
    }
    const Expr column = dictionary_column(terms[i++]);
    selectors.push_back(column ? std::make_unique<CodeLookup>(computation(column), std::move(fused))
                               : std::move(fused));
  }
  return std::make_unique<AllOf>(std::move(selectors));
}

}  // namespace jaldi
