#include <algorithm>
#include <array>

#include "planner/sql/grammar.h"

namespace jaldi::grammar {
namespace {

constexpr auto kSimpleTypes = std::to_array<std::pair<std::string_view, TypeKind>>({
    {"void", TypeKind::kVoid},
    {"boolean", TypeKind::kBoolean},
    {"tinyint", TypeKind::kTinyInt},
    {"smallint", TypeKind::kSmallInt},
    {"int", TypeKind::kInt},
    {"integer", TypeKind::kInt},
    {"bigint", TypeKind::kBigInt},
    {"float", TypeKind::kFloat},
    {"real", TypeKind::kFloat},
    {"double", TypeKind::kDouble},
    {"string", TypeKind::kString},
    {"binary", TypeKind::kBinary},
    {"date", TypeKind::kDate},
    {"timestamp", TypeKind::kTimestamp},
    {"timestamplocaltz", TypeKind::kTimestampLocalTz},
    {"interval_year_month", TypeKind::kIntervalYearMonth},
    {"interval_day_time", TypeKind::kIntervalDayTime},
});

int parameter(TokenStream& in) {
  return static_cast<int>(std::min<std::uint64_t>(in.whole_number("a whole number"), INT32_MAX));
}

int length(TokenStream& in) {
  in.expect("(");
  const int value = parameter(in);
  in.expect(")");
  return value;
}

Type decimal(TokenStream& in) {
  if (!in.accept("(")) return Type::decimal(10, 0);
  const int precision = parameter(in);
  const int scale = in.accept(",") ? parameter(in) : 0;
  in.expect(")");
  return Type::decimal(precision, scale);
}

Field struct_field(TokenStream& in) {
  Field field{in.any_name("a field name").text};
  in.expect(":");
  field.type = data_type(in);
  if (in.accept("comment")) in.string("a comment");
  return field;
}

Type nested_type(TokenStream& in) {
  const std::string& kind = in.next().text;
  in.expect("<");
  Type type;
  if (kind == "struct") {
    type = Type::structure(in.list(struct_field));
  } else if (kind == "array") {
    type = Type::array(data_type(in));
  } else {
    const Type key = data_type(in);
    in.expect(",");
    type = Type::map(key, data_type(in));
  }
  in.expect(">");
  return type;
}

Type unplaced_type(TokenStream& in) {
  in.refuse({"uniontype"});
  if (in.at_any({"array", "map", "struct"})) return nested_type(in);
  if (in.accept_any({"decimal", "dec", "numeric"})) return decimal(in);
  if (in.accept("varchar")) return Type::varchar(length(in));
  if (in.accept("char")) return Type::fixed_char(length(in));
  if (in.accept("double precision")) return TypeKind::kDouble;
  if (in.accept("timestamp with local time zone")) return TypeKind::kTimestampLocalTz;
  if (in.accept("interval year to month")) return TypeKind::kIntervalYearMonth;
  if (in.accept("interval day to second")) return TypeKind::kIntervalDayTime;
  const std::optional<Type> type = simple_type(in.peek().text);
  if (!type || in.peek().kind != TokenKind::kWord) in.fail("a type");
  in.next();
  return *type;
}

}  // namespace

std::optional<Type> simple_type(std::string_view word) {
  for (const auto& [name, kind] : kSimpleTypes) {
    if (name == word) return kind;
  }
  return std::nullopt;
}

bool at_type(const TokenStream& in, std::size_t ahead) {
  return in.at_any({"array <", "map <", "struct <", "uniontype", "decimal", "dec", "numeric", "varchar",
                    "char", "interval"},
                   ahead) ||
         (in.peek(ahead).kind == TokenKind::kWord && simple_type(in.peek(ahead).text));
}

Type data_type(TokenStream& in) {
  const NestingLevel level = in.nest();
  const Span start = in.peek().span;
  try {
    return unplaced_type(in);
  } catch (const Error& error) {
    throw error.located(in.span_from(start));
  }
}

}  // namespace jaldi::grammar
