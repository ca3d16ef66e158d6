#include "operators/functions/user_function.h"

#include <algorithm>

#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
#include "operators/functions/user_calls.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr std::string_view kRepeats = "...";

/// As conversion_cost, for any type of parameter.
std::optional<int> passing_cost(const Type& from, const Type& to) {
  constexpr int kOtherSize = 1, kNarrowing = 30, kAnyType = 100;
  if (from == to) return 0;
  if (from.kind() == TypeKind::kVoid) return kOtherSize;
  if (from.is_nested() || to.is_nested()) {
    if (from.kind() != to.kind() || from.fields().size() != to.fields().size()) return std::nullopt;
    int total = kOtherSize;
    for (std::size_t i = 0; i < to.fields().size(); ++i) {
      const auto cost = passing_cost(from.fields()[i].type, to.fields()[i].type);
      if (!cost) return std::nullopt;
      total += *cost;
    }
    return std::min(total, kAnyType);
  }
  if (from.kind() == to.kind()) return kOtherSize;
  if (to.kind() == TypeKind::kDecimal) return from.is_numeric() ? std::optional(kNarrowing) : std::nullopt;
  const auto cost = conversion_cost(from, to.is_text() ? TypeKind::kString : to.kind());
  return cost ? std::optional(*cost + kOtherSize) : std::nullopt;
}

const Type& parameter_at(const UserFunction& function, std::size_t position) {
  return (*function.parameters)[std::min(position, function.parameters->size() - 1)];
}

std::optional<int> overload_cost(const UserFunction& function, std::span<const Expr> arguments) {
  if (!function.parameters) return INT32_MAX;
  const std::size_t count = function.parameters->size();
  if (function.repeats_last_parameter ? arguments.size() + 1 < count : arguments.size() != count)
    return std::nullopt;
  int total = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto cost = passing_cost(arguments[i].type(), parameter_at(function, i));
    if (!cost) return std::nullopt;
    total += *cost;
  }
  return total;
}

std::string signature_of(const UserFunction& function) {
  std::vector<std::string> types;
  for (const Type& type : function.parameters.value_or(std::vector<Type>()))
    types.push_back(type.to_string());
  const bool is_open = function.repeats_last_parameter || !function.parameters;
  return function.name + "(" + join(types, ", ") + (is_open ? "...): " : "): ") + function.result.to_string();
}

class Overloads {
 public:
  explicit Overloads(std::vector<UserFunction> functions) {
    for (UserFunction& function : functions)
      functions_.push_back(std::make_shared<const UserFunction>(std::move(function)));
  }

  [[nodiscard]] std::string help() const {
    std::vector<std::string> lines;
    for (const auto& function : functions_)
      lines.push_back(signature_of(*function) + (function->help.empty() ? "" : ". " + function->help));
    return join(lines, "; ");
  }

  /// The one that needs the least conversion, to which it casts the arguments.
  [[nodiscard]] const std::shared_ptr<const UserFunction>& choose(std::vector<Expr>& arguments) const {
    const auto cost_of = [&](const auto& function) {
      const std::optional<int> cost = overload_cost(*function, arguments);
      return std::pair(!cost, cost.value_or(0));
    };
    const auto& best = *std::ranges::min_element(functions_, {}, cost_of);
    if (!overload_cost(*best, arguments)) throw no_overload(best->name, arguments, help());
    for (std::size_t i = 0; best->parameters && i < arguments.size(); ++i)
      arguments[i] = make_cast(std::move(arguments[i]), parameter_at(*best, i));
    return best;
  }

 private:
  std::vector<std::shared_ptr<const UserFunction>> functions_;
};

void check_overload(const UserFunction& function, FunctionKind kind) {
  const auto refuse = [&](const std::string& cause, std::string hint = {}) {
    throw Error(ErrorCode::kInvalid, "function '" + function.name + "' " + cause, {}, std::move(hint));
  };
  if (function.name.empty()) throw Error(ErrorCode::kInvalid, "a function needs a name");
  if (FunctionRegistry::builtin().info(function.name))
    refuse("is built in", "give it the name of its Java class, and CREATE FUNCTION will find it");
  if (function.kind != kind) refuse("is of two kinds");
  if (function.result.kind() == TypeKind::kVoid) refuse("needs the type of its result");
  if (kind == FunctionKind::kTable && function.result.kind() != TypeKind::kStruct)
    refuse("needs a STRUCT of its columns as its result, not " + function.result.to_string());
}

}  // namespace

void UserFunction::set_parameters(std::span<const std::string> types) {
  parameters.emplace();
  for (const std::string& written : types) {
    std::string_view text = trim(written);
    repeats_last_parameter = &written == &types.back() && text.ends_with(kRepeats);
    if (repeats_last_parameter) text.remove_suffix(kRepeats.size());
    parameters->push_back(parse_type(trim(text)));
  }
}

void add_user_function(FunctionRegistry& registry, std::vector<UserFunction> overloads) {
  const FunctionKind kind = overloads.front().kind;
  for (UserFunction& function : overloads) {
    function.name = to_lower(function.name);
    check_overload(function, kind);
  }
  const std::string name = overloads.front().name;
  const Overloads all(std::move(overloads));
  registry.remove(name);
  registry.describe(name, kind, all.help());
  if (kind == FunctionKind::kAggregate) {
    registry.add_aggregate(name, [all](std::vector<Expr> arguments) {
      const auto& function = all.choose(arguments);
      return make_user_aggregate_call(function, std::move(arguments));
    });
    return;
  }
  registry.add_rewrite(name, [all](std::vector<Expr>& arguments) {
    const auto& function = all.choose(arguments);
    return make_user_call(function, std::move(arguments));
  });
}

}  // namespace jaldi
