#include "tests/operators/expression/written_expr.h"

#include <hwy/targets.h>

#include "operators/expression/decimal.h"
#include "operators/expression/evaluator.h"
#include "operators/expression/expr_text.h"
#include "operators/expression/logic.h"
#include "operators/expression/text_parsing.h"
#include "runtime/text.h"

namespace jaldi::testing {
namespace {

using enum TypeKind;

Expr string_literal(std::string text) { return Expr::literal(Value::string(std::move(text)), kString); }

Expr number_literal(std::string text) {
  for (const auto& [suffix, kind] :
       {std::pair{'Y', kTinyInt}, {'S', kSmallInt}, {'L', kBigInt}, {'D', kDouble}}) {
    if (text.back() == suffix) return make_cast(string_literal(text.substr(0, text.size() - 1)), kind);
  }
  if (text.find('e') != std::string::npos) return make_cast(string_literal(text), kDouble);
  const std::size_t point = text.find('.');
  if (point == std::string::npos && parse_integer<std::int32_t>(text))
    return make_cast(string_literal(text), kInt);
  const int scale = point == std::string::npos ? 0 : text.find_last_not_of('0') - point;
  const Int128 unscaled = *parse_decimal(text, Type::kMaxPrecision, scale);
  return Expr::literal(Value::integer(unscaled),
                       Type::decimal(std::max(count_digits(unscaled), scale), scale));
}

class Parser {
 public:
  Parser(std::string_view text, const Schema& columns) : rest_(text), columns_(columns) {}

  Expr expression() {
    Expr left = operand();
    while (!(rest_ = trim(rest_)).empty() && rest_[0] != ')' && rest_[0] != ',' &&
           !rest_.starts_with("AS ")) {
      const std::string name = to_lower(take_until(" "));
      std::vector<Expr> arguments = name == "in" ? list() : std::vector{operand()};
      arguments.insert(arguments.begin(), left);
      left = make_call(name, std::move(arguments));
    }
    return left;
  }

 private:
  bool skip(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string take_until(std::string_view stops) {
    const std::string taken(rest_.substr(0, rest_.find_first_of(stops)));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::vector<Expr> list() {
    std::vector<Expr> members;
    for (skip("("); !skip(")"); skip(",")) members.push_back(expression());
    return members;
  }

  Expr quoted() {
    skip("'");
    std::string text = take_until("'\\");
    while (rest_[0] == '\\') {
      text += rest_[1] == 'n' ? '\n' : rest_[1] == 't' ? '\t' : rest_[1];
      rest_.remove_prefix(2);
      text += take_until("'\\");
    }
    skip("'");
    return string_literal(text);
  }

  Expr cast() {
    const Expr value = expression();
    skip("AS ");
    std::string type = take_until("()");
    if (rest_[0] == '(') {
      type += take_until(")") + ")";
      skip(")");
    }
    skip(")");
    return make_cast(value, parse_type(type));
  }

  Expr operand() {
    if (skip("(")) {
      const Expr inner = expression();
      skip(")");
      return inner;
    }
    if (skip("CAST(")) return cast();
    if (skip("NULL")) return Expr::literal(Value(), kVoid);
    if (skip("DATE ")) return make_cast(quoted(), kDate);
    if (skip("TIMESTAMP ")) return make_cast(quoted(), kTimestamp);
    if (skip("INTERVAL ")) {
      const Expr text = quoted();
      return make_cast(
          text, skip("DAY TO SECOND") || !skip("YEAR TO MONTH") ? kIntervalDayTime : kIntervalYearMonth);
    }
    if (rest_[0] == '\'') return quoted();
    const std::string word = take_until(" (),");
    if (is_digit(word[0]) || word[0] == '-') return number_literal(word);
    if (word == "true" || word == "false") return Expr::boolean(word == "true");
    if (rest_.starts_with('(')) return make_call(word, list());
    const auto position = std::ranges::find(columns_, word, &Field::name) - columns_.begin();
    return Expr::column(position, columns_.at(position).type);
  }

  std::string_view rest_;
  const Schema& columns_;
};

}  // namespace

Expr parse_expr(std::string_view text, const Schema& columns) { return Parser(text, columns).expression(); }

std::string sql_of(const Expr& expr, const Schema& columns) {
  return to_sql(expr, [&](std::uint32_t id) { return columns.at(id).name; });
}

std::vector<RowId> selected_rows(const Expr& condition, const Batch& batch) {
  Predicate predicate(condition);
  const RowIds rows = predicate.select(batch);
  return {rows.begin(), rows.end()};
}

Column evaluate(const Expr& expr, const Batch& batch) { return Evaluator({&expr, 1}).evaluate(batch)[0]; }

// Better targets have lower bits.
VectorWidthLimit::VectorWidthLimit(std::size_t choice) {
  hwy::DisableTargets(std::array{HWY_SSE4, HWY_AVX2, 1LL}[choice % 3] - 1);
}
VectorWidthLimit::~VectorWidthLimit() { hwy::DisableTargets(0); }

}  // namespace jaldi::testing
