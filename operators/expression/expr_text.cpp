#include "operators/expression/expr_text.h"

#include <cmath>

#include "operators/expression/decimal.h"
#include "operators/expression/text_parsing.h"
#include "operators/expression/value_text.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using enum TypeKind;

/// Hive's reserved words, and the words that its grammar reads as operators.
constexpr std::string_view kReservedWords =
    " all alter and anti any array as authorization between bigint binary boolean both by cache case cast "
    "char"
    " cluster column commit conf constraint create cross cube current current_date current_timestamp cursor"
    " database date decimal delete describe distinct distribute div double drop else end except exchange "
    "exists"
    " extended external extract false fetch float floor following for foreign from full function grant group"
    " grouping having if import in inner insert int integer intersect interval into is join lateral left "
    "less like"
    " limit local macro map minus more none not null numeric of on only or order out outer over partition "
    "percent"
    " preceding precision preserve primary procedure qualify range reads reduce references regexp revoke "
    "right"
    " rlike rollback rollup row rows select semi set smallint some sort start sync table tablesample then "
    "time"
    " timestamp to transform trigger true truncate unbounded union unique uniquejoin update user using"
    " utc_tmestamp values varchar when where window with ";

/// From the loosest to the tightest.
enum Binding { kOr, kAnd, kNot, kIs, kCompare, kBitOr, kBitAnd, kSum, kProduct, kBitXor, kUnary, kAtom };

struct Infix {
  std::string_view name;
  Binding binding;
};

constexpr auto kInfixes = std::to_array<Infix>(
    {{"or", kOr},         {"and", kAnd},    {"=", kCompare}, {"<>", kCompare},  {"<=>", kCompare},
     {"<", kCompare},     {"<=", kCompare}, {">", kCompare}, {">=", kCompare},  {"like", kCompare},
     {"rlike", kCompare}, {"|", kBitOr},    {"&", kBitAnd},  {"+", kSum},       {"-", kSum},
     {"*", kProduct},     {"/", kProduct},  {"%", kProduct}, {"div", kProduct}, {"^", kBitXor}});

struct Text {
  std::string sql;
  Binding binding = kAtom;
};

std::string type_sql(const Type& type) {
  return type.is_nested() ? type.to_string() : to_upper(type.to_string());
}
Text cast_sql(const std::string& operand, const Type& type) {
  return {"CAST(" + operand + " AS " + type_sql(type) + ")"};
}
Text number_sql(const std::string& digits) { return {digits, digits.starts_with('-') ? kUnary : kAtom}; }

Text literal_sql(const Value& value, const Type& type);

Text nested_literal_sql(const std::vector<Value>& members, const Type& type) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (type.kind() == kMap && !members[i].is_null()) {
      for (std::size_t side = 0; side < 2; ++side) {
        parts.push_back(literal_sql(members[i].as_list()[side], type.element().fields()[side].type).sql);
      }
      continue;
    }
    if (type.kind() == kStruct) parts.push_back(quote_string(type.fields()[i].name));
    parts.push_back(
        literal_sql(members[i], type.kind() == kStruct ? type.fields()[i].type : type.element()).sql);
  }
  const std::string function = type.kind() == kStruct ? "named_struct"
                               : type.kind() == kMap  ? "map"
                                                      : "array";
  const std::string sql = function + "(" + join(parts, ", ") + ")";
  return members.empty() ? cast_sql(sql, type) : Text{sql};
}

Text decimal_sql(const std::string& digits, Int128 unscaled, const Type& type) {
  const bool is_own_type = std::max(count_digits(unscaled), type.scale()) == type.precision() &&
                           (type.scale() == 0 || unscaled % 10 != 0);
  if (!is_own_type) return cast_sql(digits, type);
  return number_sql(type.scale() == 0 ? digits + "BD" : digits);
}

Text literal_sql(const Value& value, const Type& type) {
  if (value.is_null()) return type.kind() == kVoid ? Text{"NULL"} : cast_sql("NULL", type);
  if (type.is_nested()) return nested_literal_sql(value.as_list(), type);
  std::string text;
  append_cast_text(Column::constant(type, value, 1), 0, text);
  if (type.is_integer() && value.as_integer() == -(Int128{1} << (8 * width_of(type.storage()) - 1))) {
    return cast_sql(quote_string(text), type);
  }
  switch (type.kind()) {
    case kBoolean: return {text};
    case kTinyInt: return number_sql(text + "Y");
    case kSmallInt: return number_sql(text + "S");
    case kInt: return number_sql(text);
    case kBigInt: return number_sql(text + "L");
    case kDecimal: return decimal_sql(text, value.as_integer(), type);
    case kString: return {quote_string(text)};
    case kDate:
    case kTimestamp: return {type_sql(type) + " " + quote_string(text)};
    case kIntervalYearMonth: return {"INTERVAL " + quote_string(text) + " YEAR TO MONTH"};
    case kIntervalDayTime: return {"INTERVAL " + quote_string(text) + " DAY TO SECOND"};
    default: break;
  }
  return type.kind() == kDouble && std::isfinite(value.as_floating()) ? number_sql(text + "D")
                                                                      : cast_sql(quote_string(text), type);
}

class Printer {
 public:
  explicit Printer(const std::function<std::string(std::uint32_t)>& column_name)
      : column_name_(column_name) {}

  /// In parentheses if it binds more loosely than `least`.
  [[nodiscard]] std::string print(const Expr& expr, int least = kOr) const {
    Text text = expr.is_column()    ? Text{quote_name(column_name_(expr.column_id()))}
                : expr.is_literal() ? literal_sql(expr.value(), expr.type())
                                    : call(expr);
    return text.binding < least ? "(" + text.sql + ")" : std::move(text.sql);
  }

 private:
  [[nodiscard]] std::string list(std::span<const Expr> expressions) const {
    std::vector<std::string> parts;
    for (const Expr& expr : expressions) parts.push_back(print(expr));
    return "(" + join(parts, ", ") + ")";
  }

  [[nodiscard]] Text infix(const Infix& op, std::span<const Expr> operands) const {
    std::string sql = print(operands[0], op.binding + (op.binding <= kCompare));
    for (const Expr& operand : operands.subspan(1))
      sql += " " + to_upper(op.name) + " " + print(operand, op.binding + 1);
    return {std::move(sql), op.binding};
  }

  [[nodiscard]] Text searched_case(std::span<const Expr> arguments) const {
    std::string sql = "CASE";
    for (std::size_t i = 0; i + 1 < arguments.size(); i += 2) {
      sql += " WHEN " + print(arguments[i]) + " THEN " + print(arguments[i + 1]);
    }
    const Expr& otherwise = arguments.back();
    if (!otherwise.is_literal() || !otherwise.value().is_null()) sql += " ELSE " + print(otherwise);
    return {sql + " END"};
  }

  [[nodiscard]] Text call(const Expr& expr) const {
    const std::string& name = expr.function_name();
    const std::span<const Expr> arguments = expr.arguments();
    if (const auto op = std::ranges::find(kInfixes, name, &Infix::name); op != kInfixes.end())
      return infix(*op, arguments);
    if (name == calls::kCase) return searched_case(arguments);
    if (name == calls::kCast) return cast_sql(print(arguments[0]), expr.type());
    if (name == calls::kNot) return {"NOT " + print(arguments[0], kNot), kNot};
    if (name == calls::kIsNull) return {print(arguments[0], kBitOr) + " IS NULL", kIs};
    if (name == calls::kIsNotNull) return {print(arguments[0], kBitOr) + " IS NOT NULL", kIs};
    if (name == calls::kIn)
      return {print(arguments[0], kBitOr) + " IN " + list(arguments.subspan(1)), kCompare};
    if (name == calls::kNegate || name == "~")
      return {(name == "~" ? "~" : "-") + print(arguments[0], kAtom), kUnary};
    if (name == calls::kSubscript) return {print(arguments[0], kAtom) + "[" + print(arguments[1]) + "]"};
    if (name == calls::kField && arguments[0].type().kind() == kStruct) {
      return {print(arguments[0], kAtom) + "." + quote_name(arguments[1].value().as_string())};
    }
    return {name + list(arguments)};
  }

  const std::function<std::string(std::uint32_t)>& column_name_;
};

}  // namespace

std::string to_sql(const Expr& expr, const std::function<std::string(std::uint32_t)>& column_name) {
  return Printer(column_name).print(expr);
}

std::string quote_string(std::string_view text) {
  constexpr std::string_view kSpecial = "'\\\n\r\t", kEscapes = "'\\nrt";
  std::string sql = "'";
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    if (const std::size_t at = kSpecial.find(text[i]); at != std::string_view::npos) {
      sql += {'\\', kEscapes[at]};
    } else if (c < ' ' || (c == '$' && text.substr(i).starts_with("${"))) {  // "${" would start a variable.
      sql += {'\\', static_cast<char>('0' + c / 64), static_cast<char>('0' + c / 8 % 8),
              static_cast<char>('0' + c % 8)};
    } else {
      sql += text[i];
    }
  }
  return sql + "'";
}

std::string quote_name(std::string_view name) {
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  const bool plain = !name.empty() && is_letter(name[0]) && std::ranges::all_of(name, [&](char c) {
    return is_letter(c) || is_digit(c) || c == '_';
  });
  if (plain && kReservedWords.find(" " + to_lower(name) + " ") == std::string_view::npos)
    return std::string(name);
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + "`";
}

}  // namespace jaldi
