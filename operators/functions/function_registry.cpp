#include "operators/functions/function_registry.h"

#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
#include "operators/functions/families.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using Overload = std::shared_ptr<const ScalarFunction>;

std::optional<int> signature_cost(const ScalarFunction& function, std::span<const Expr> arguments) {
  if (function.resolve || function.parameters.size() != arguments.size()) return std::nullopt;
  int total = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto cost = conversion_cost(arguments[i].type(), function.parameters[i]);
    if (!cost) return std::nullopt;
    total += *cost;
  }
  return total;
}

Expr resolve_overloads(std::span<const Overload> overloads, std::vector<Expr>& arguments) {
  Overload cheapest;
  int least_cost = 0;
  for (const Overload& overload : overloads) {
    if (auto type = overload->resolve ? overload->resolve(arguments) : std::nullopt) {
      return Expr::call(overload, std::move(arguments), std::move(*type));
    }
    if (const auto cost = signature_cost(*overload, arguments); cost && (!cheapest || *cost < least_cost)) {
      cheapest = overload;
      least_cost = *cost;
    }
  }
  if (!cheapest) return {};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].type().kind() != cheapest->parameters[i])
      arguments[i] = make_cast(arguments[i], cheapest->parameters[i]);
  }
  return Expr::call(cheapest, std::move(arguments), cheapest->result);
}

std::string describe_types(std::span<const Expr> arguments) {
  constexpr std::size_t kMostShown = 8;
  std::vector<std::string> types;
  for (const Expr& argument : arguments.first(std::min(arguments.size(), kMostShown)))
    types.push_back(argument.type().to_string());
  if (arguments.size() > kMostShown) types.emplace_back("...");
  return "(" + join(types, ", ") + ")";
}

}  // namespace

const FunctionRegistry& FunctionRegistry::builtin() {
  static const FunctionRegistry registry = [] {
    FunctionRegistry functions;
    for (const auto family :
         {register_logic, register_arithmetic, register_math_functions, register_string_functions,
          register_pattern_functions, register_date_functions, register_collection_functions}) {
      family(functions);
    }
    return functions;
  }();
  return registry;
}

bool FunctionRegistry::contains(std::string_view name) const { return entries_.contains(name); }

std::vector<std::string> FunctionRegistry::names() const {
  std::vector<std::string> names;
  for (const auto& [name, entry] : entries_) names.push_back(name);
  return names;
}

const std::string& FunctionRegistry::help(std::string_view name) const { return find(name).help; }

const FunctionRegistry::Entry& FunctionRegistry::find(std::string_view name) const {
  if (const auto found = entries_.find(name); found != entries_.end()) return found->second;
  throw Error(ErrorCode::kUnknownName, "unknown function '" + std::string(name) + "'", {},
              suggest_closest(name, names()));
}

Expr FunctionRegistry::call(std::string_view name, std::vector<Expr> arguments) const {
  const Entry& entry = find(name);
  if (Expr rewritten = entry.rewrite ? entry.rewrite(arguments) : Expr()) return rewritten;
  if (Expr resolved = resolve_overloads(entry.overloads, arguments)) return resolved;
  throw Error(ErrorCode::kType,
              "'" + std::string(name) + "' cannot be applied to " + describe_types(arguments), {},
              entry.help);
}

void FunctionRegistry::add(ScalarFunction function, std::string_view help) {
  Entry& entry = entries_[function.name];
  if (entry.help.empty()) entry.help = help;
  entry.overloads.push_back(std::make_shared<const ScalarFunction>(std::move(function)));
}

void FunctionRegistry::add_signature(std::string_view name, std::span<const TypeKind> parameters,
                                     TypeKind result, Column (*kernel)(const KernelInput&),
                                     std::string_view help) {
  add({.name = std::string(name),
       .parameters = {parameters.begin(), parameters.end()},
       .result = result,
       .kernel = kernel},
      help);
}

void FunctionRegistry::add_rewrite(std::string_view name, Rewrite rewrite, std::string_view help) {
  Entry& entry = entries_[std::string(name)];
  if (entry.help.empty()) entry.help = help;
  entry.rewrite = rewrite;
}

void FunctionRegistry::add_alias(std::string_view alias, std::string_view name) {
  entries_[std::string(alias)] = find(name);
}

}  // namespace jaldi
