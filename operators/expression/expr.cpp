#include "operators/expression/expr.h"

#include <bit>
#include <cmath>

#include "operators/expression/scalar_function.h"
#include "runtime/columns/hash.h"

namespace jaldi {

struct Expr::Node {
  Kind kind;
  Type type;
  std::size_t hash = 0;
  std::uint32_t column_id = 0;
  Value value;
  std::shared_ptr<const ScalarFunction> function;
  std::vector<Expr> arguments;
  std::uint32_t depth = 1;
  bool deterministic = true;
  bool names_columns = false;
};

namespace {

std::uint64_t hash_value(const Value& value, const Type& type) {
  if (value.is_null()) return kNullHash;
  if (type.storage() == Storage::kStruct || type.storage() == Storage::kList) {
    std::uint64_t hash = 0;
    for (std::size_t i = 0; i < value.as_list().size(); ++i) {
      const Type& member = type.storage() == Storage::kList ? type.element() : type.fields()[i].type;
      hash = combine_hashes(hash, hash_value(value.as_list()[i], member));
    }
    return hash;
  }
  if (type.storage() == Storage::kString) return hash_key(value.as<StringRef>());
  // Values find 0.0 and -0.0 equal, but as literals they differ, so the hash tells them apart.
  if (type.is_floating())
    return hash_key(value.as_floating()) + (value.as_floating() == 0 && std::signbit(value.as_floating()));
  return hash_key(value.as_integer());
}

}  // namespace

Expr::Expr(Node node) {
  node.hash = hash_word(
      combine_hashes(node.hash, static_cast<int>(node.kind) + 4 * static_cast<int>(node.type.kind())));
  node_ = std::make_shared<const Node>(std::move(node));
}

Expr Expr::column(std::uint32_t id, Type type) {
  return Expr(
      {.kind = Kind::kColumn, .type = std::move(type), .hash = id, .column_id = id, .names_columns = true});
}

Expr Expr::literal(Value value, Type type) {
  const std::uint64_t hash = hash_value(value, type);
  return Expr({.kind = Kind::kLiteral, .type = std::move(type), .hash = hash, .value = std::move(value)});
}

Expr Expr::call(std::shared_ptr<const ScalarFunction> function, std::vector<Expr> arguments, Type type) {
  Node node{.kind = Kind::kCall,
            .type = std::move(type),
            .hash = std::hash<std::string>()(function->name),
            .deterministic = function->deterministic};
  for (const Expr& argument : arguments) {
    node.hash = combine_hashes(node.hash, argument.hash());
    node.depth = std::max(node.depth, argument.depth() + 1);
    node.deterministic &= argument.is_deterministic();
    node.names_columns |= argument.node_->names_columns;
  }
  if (node.depth > kMaxDepth) {
    throw Error(ErrorCode::kLimit,
                "an expression is nested more than " + std::to_string(kMaxDepth) + " levels deep");
  }
  node.function = std::move(function);
  node.arguments = std::move(arguments);
  return Expr(std::move(node));
}

Expr::Kind Expr::kind() const { return node_->kind; }
const Type& Expr::type() const { return node_->type; }
bool Expr::is_call(std::string_view name) const { return kind() == Kind::kCall && function_name() == name; }
std::uint32_t Expr::column_id() const { return node_->column_id; }
const Value& Expr::value() const { return node_->value; }
const ScalarFunction& Expr::function() const { return *node_->function; }
const std::string& Expr::function_name() const { return function().name; }
const std::vector<Expr>& Expr::arguments() const { return node_->arguments; }
bool Expr::is_deterministic() const { return node_->deterministic; }
bool Expr::is_constant() const { return node_->deterministic && !node_->names_columns; }
std::uint32_t Expr::depth() const { return node_->depth; }
bool Expr::is_strict() const { return kind() == Kind::kCall && function().strict; }
std::size_t Expr::hash() const { return node_->hash; }

Expr Expr::with_arguments(std::vector<Expr> arguments) const {
  const auto is_same = [](const Expr& left, const Expr& right) { return left.node_ == right.node_; };
  if (std::ranges::equal(arguments, node_->arguments, is_same)) return *this;
  return call(node_->function, std::move(arguments), type());
}

bool Expr::operator==(const Expr& other) const {
  if (node_ == other.node_) return true;
  if (!node_ || !other.node_ || hash() != other.hash() || kind() != other.kind() || type() != other.type())
    return false;
  if (is_column()) return column_id() == other.column_id();
  if (is_literal()) return value() == other.value();
  return function_name() == other.function_name() && arguments() == other.arguments();
}

void for_each_column(const Expr& expr, const std::function<void(const Expr&)>& visit) {
  if (expr.is_column()) visit(expr);
  for (const Expr& argument : expr.arguments()) for_each_column(argument, visit);
}

Expr replace_columns(const Expr& expr, const std::function<Expr(const Expr&)>& replacement) {
  if (expr.is_column()) return replacement(expr);
  if (expr.is_constant()) return expr;
  std::vector<Expr> arguments;
  arguments.reserve(expr.arguments().size());
  for (const Expr& argument : expr.arguments()) arguments.push_back(replace_columns(argument, replacement));
  return expr.with_arguments(std::move(arguments));
}

}  // namespace jaldi
