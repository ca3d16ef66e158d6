#include "operators/expression/expr_proto.h"

#include "operators/expression/coercion.h"
#include "operators/expression/decimal.h"
#include "operators/expression/logic.h"
#include "operators/expression/text_parsing.h"
#include "operators/expression/text_printing.h"
#include "operators/functions/function_registry.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

const Type& member_type(const Type& type, std::size_t index) {
  return type.storage() == Storage::kList ? type.element() : type.fields()[index].type;
}

void write_literal(const Value& value, const Type& type, proto::Literal& out) {
  if (value.is_null()) return;
  if (type.is_nested()) {
    proto::LiteralList& list = *out.mutable_list();
    for (std::size_t i = 0; i < value.as_list().size(); ++i)
      write_literal(value.as_list()[i], member_type(type, i), *list.add_members());
  } else if (type.storage() == Storage::kString) {
    out.set_string(value.as_string());
  } else if (type.is_floating()) {
    out.set_floating(value.as_floating());
  } else {
    append_decimal(value.as_integer(), 0, *out.mutable_integer());
  }
}

void write_expression(const Expr& expr, proto::Expression& out) {
  out.set_type(expr.type().to_string());
  if (expr.is_column()) return out.set_column(expr.column_id());
  if (expr.is_literal()) return write_literal(expr.value(), expr.type(), *out.mutable_literal());
  out.mutable_call()->set_function(expr.function_name());
  for (const Expr& argument : expr.arguments())
    write_expression(argument, *out.mutable_call()->add_arguments());
}

bool holds_integer(const Type& type, Int128 value) {
  if (type.kind() == TypeKind::kVoid || type.storage() > Storage::kInt128) return false;
  if (type.kind() == TypeKind::kBoolean) return value == 0 || value == 1;
  if (type.kind() == TypeKind::kDecimal) return fits_precision(value, type.precision());
  const Int128 high_bits = value >> (8 * width_of(type.storage()) - 1);
  return high_bits == 0 || high_bits == -1;
}

bool holds_text(const Type& type, std::string_view text) {
  if (type.kind() == TypeKind::kChar && text.ends_with(' ')) return false;
  return type.storage() == Storage::kString &&
         (type.length() == 0 || std::cmp_less_equal(count_characters(text), type.length()));
}

Value read_literal(const proto::Literal& message, const Type& type) {
  if (message.value_case() == proto::Literal::VALUE_NOT_SET) return {};
  if (message.has_string() && holds_text(type, message.string()))
    return Value::string(std::string(message.string()));
  if (message.has_floating() && type.is_floating()) {
    return Value::floating(type.kind() == TypeKind::kFloat ? static_cast<float>(message.floating())
                                                           : message.floating());
  }
  if (message.has_integer() && message.integer().find_first_not_of("-0123456789") == std::string::npos) {
    const auto value = parse_decimal(message.integer(), Type::kMaxPrecision, 0);
    if (value && holds_integer(type, *value)) return Value::integer(*value);
    const bool negative = message.integer().starts_with('-');
    if (type.kind() == TypeKind::kDecimal && type.precision() == Type::kMaxPrecision &&
        message.integer().substr(negative) == "1" + std::string(Type::kMaxPrecision, '0')) {
      return Value::integer(negative ? -kPastAnyDecimal : kPastAnyDecimal);
    }
  }
  const auto& listed = message.list().members();
  if (message.has_list() && type.is_nested() &&
      (type.storage() == Storage::kList || std::ssize(type.fields()) == listed.size())) {
    std::vector<Value> members;
    for (const proto::Literal& member : listed)
      members.push_back(read_literal(member, member_type(type, members.size())));
    return Value::list(std::move(members));
  }
  throw Error(ErrorCode::kType, "a literal is not a value of its type, " + type.to_string());
}

Type recorded_type(const proto::Expression& message) {
  if (message.type().empty()) throw Error(ErrorCode::kInvalid, "a literal or a cast has no type");
  return parse_type(message.type());
}

Expr read_column(std::uint32_t position, const Schema& input) {
  if (position < input.size()) return Expr::column(position, input[position].type);
  throw Error(ErrorCode::kInvalid, "an expression names column " + std::to_string(position) +
                                       " of an input that has " + std::to_string(input.size()));
}

Expr read_call(const proto::Expression& message, const Schema& input, const FunctionRegistry& functions) {
  std::vector<Expr> arguments;
  for (const proto::Expression& argument : message.call().arguments())
    arguments.push_back(from_proto(argument, input, functions));
  if (message.call().function() != calls::kCast)
    return functions.call(message.call().function(), std::move(arguments));
  if (arguments.size() != 1) throw Error(ErrorCode::kInvalid, "a cast takes one argument");
  return make_cast(arguments[0], recorded_type(message));
}

}  // namespace

proto::Expression to_proto(const Expr& expr, const std::string& name) {
  proto::Expression message;
  write_expression(expr, message);
  message.set_name(name);
  return message;
}

Expr from_proto(const proto::Expression& message, const Schema& input, const FunctionRegistry& functions) {
  if (message.has_literal()) {
    const Type type = recorded_type(message);
    return Expr::literal(read_literal(message.literal(), type), type);
  }
  if (message.has_sql())
    throw Error(ErrorCode::kInvalid, "the expression '" + std::string(message.sql()) + "' is not bound yet");
  if (!message.has_column() && !message.has_call())
    throw Error(ErrorCode::kInvalid, "an expression is missing");
  const Expr expr =
      message.has_column() ? read_column(message.column(), input) : read_call(message, input, functions);
  if (message.type().empty()) return expr;
  const Type recorded = recorded_type(message);
  if (recorded == expr.type()) return expr;
  throw Error(ErrorCode::kType,
              "an expression marked " + recorded.to_string() + " has the type " + expr.type().to_string());
}

void to_proto(const Schema& schema, Repeated<proto::Field>& out) {
  for (const Field& field : schema) {
    proto::Field& message = *out.Add();
    message.set_name(field.name);
    message.set_type(field.type.to_string());
  }
}

Schema from_proto(const Repeated<proto::Field>& fields) {
  Schema schema;
  for (const proto::Field& field : fields)
    schema.push_back({std::string(field.name()), parse_type(field.type())});
  return schema;
}

}  // namespace jaldi
