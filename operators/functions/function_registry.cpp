#include "operators/functions/function_registry.h"

#include "operators/aggregate/aggregate_call.h"
#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
#include "operators/formats/format.h"
#include "operators/functions/families.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"
#include "runtime/types/time_zone.h"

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

Error no_overload(std::string_view name, std::span<const Expr> arguments, std::string help) {
  return {ErrorCode::kType,
          "'" + std::string(name) + "' cannot be applied to " + describe_types(arguments),
          {},
          std::move(help)};
}

std::string CallContext::time_zone() const {
  const std::string zone = settings.get(settings::kTimeZone);
  return trim(zone).empty() || equals_ignoring_case(zone, "LOCAL") ? "" : TimeZone::named(zone).id();
}

const FunctionRegistry& FunctionRegistry::builtin() {
  static const FunctionRegistry registry = [] {
    FunctionRegistry functions;
    for (const auto family : {register_logic,
                              register_arithmetic,
                              register_math_functions,
                              register_string_functions,
                              register_pattern_functions,
                              register_date_functions,
                              register_context_functions,
                              register_collection_functions,
                              register_interval_product,
                              register_time_text_functions,
                              register_calendar_functions,
                              register_json_functions,
                              register_url_functions,
                              register_byte_encodings,
                              register_hash_functions,
                              register_reflect_functions,
                              register_word_functions,
                              register_sentences,
                              register_mask_functions,
                              register_format_number,
                              register_printf,
                              register_xpath_functions,
                              register_number_functions,
                              register_array_functions,
                              register_special_functions,
                              describe_other_kinds}) {
      family(functions);
    }
    return functions;
  }();
  return registry;
}

bool FunctionRegistry::contains(std::string_view name) const {
  const FunctionInfo* found = info(name);
  return found && found->kind == FunctionKind::kScalar;
}

const FunctionInfo* FunctionRegistry::info(std::string_view name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : &found->second->info;
}

std::vector<std::string> FunctionRegistry::names() const {
  std::vector<std::string> names;
  for (const auto& [name, entry] : entries_) {
    if (!entry->info.is_internal) names.push_back(name);
  }
  return names;
}

std::vector<std::string> FunctionRegistry::synonyms(std::string_view name) const {
  const auto original = [&](std::string_view spelling) {
    const std::string& other = find(spelling).info.alias_of;
    return other.empty() ? spelling : other;
  };
  std::vector<std::string> others = names();
  std::erase_if(others,
                [&](std::string_view other) { return other == name || original(other) != original(name); });
  return others;
}

const FunctionRegistry::Entry& FunctionRegistry::find(std::string_view name) const {
  if (const auto found = entries_.find(name); found != entries_.end()) return *found->second;
  throw Error(ErrorCode::kUnknownName, "unknown function '" + std::string(name) + "'", {},
              suggest_closest(name, names()));
}

Expr FunctionRegistry::call(std::string_view name, std::vector<Expr> arguments) const {
  const Entry& entry = find(name);
  for (const ContextRewrite& rewrite : entry.rewrites) {
    if (Expr rewritten = rewrite(arguments, context)) return rewritten;
  }
  if (Expr resolved = resolve_overloads(entry.overloads, arguments)) return resolved;
  throw no_overload(name, arguments, entry.info.help);
}

bool FunctionRegistry::is_aggregate(std::string_view name) const {
  return is_aggregate_function(name) || (is_added(name) && find(name).bind_aggregate);
}

AggregateCall FunctionRegistry::aggregate_call(std::string_view name, std::vector<Expr> arguments) const {
  if (is_added(name) && find(name).bind_aggregate) return find(name).bind_aggregate(std::move(arguments));
  return make_aggregate_call(name, std::move(arguments));
}

Expr FunctionRegistry::cast(Expr value, const Type& type) const {
  const Type from = value.type();
  if (((from.is_numeric() && is_date_or_time(type)) || (is_date_or_time(from) && type.is_numeric())) &&
      context.settings.get(settings::kStrictTimestampCasts)) {
    throw Error(ErrorCode::kType, "hive.strict.timestamp.conversion forbids casting " + from.to_string() +
                                      " to " + type.to_string());
  }
  if (from == TypeKind::kTimestamp && (type.is_integer() || type.is_floating())) {
    // Hive counts whole seconds here, and from the local zone.
    value = fold_if_constant(call("unix_timestamp", {value}));
    if (type.is_integer() && type != value.type()) value = make_cast(value, as_decimal(value.type()));
  } else if ((from.is_integer() || from == TypeKind::kBoolean) && type == TypeKind::kTimestamp &&
             context.settings.get(settings::kIntegerTimesInSeconds)) {
    value = make_cast(value, as_decimal(TypeKind::kBigInt));
  }
  return make_cast(std::move(value), type.in_time_zone(context.time_zone()));
}

FunctionRegistry::Entry& FunctionRegistry::entry_to_change(std::string_view name, std::string_view help) {
  std::shared_ptr<Entry>& entry = entries_[std::string(name)];
  if (entry.use_count() != 1) entry = std::make_shared<Entry>(entry ? *entry : Entry());
  if (entry->info.help.empty()) entry->info.help = help;
  entry->info.is_internal = entry->info.help.empty();
  return *entry;
}

void FunctionRegistry::add(ScalarFunction function, std::string_view help) {
  Entry& entry = entry_to_change(function.name, help);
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
  add_rewrite(
      name,
      [rewrite = std::move(rewrite)](Arguments& arguments, const CallContext&) { return rewrite(arguments); },
      help);
}

void FunctionRegistry::add_rewrite(std::string_view name, ContextRewrite rewrite, std::string_view help) {
  entry_to_change(name, help).rewrites.push_back(std::move(rewrite));
}

void FunctionRegistry::add_alias(std::string_view alias, std::string_view name) {
  (entry_to_change(alias, {}) = find(name)).info.alias_of = name;
}

void FunctionRegistry::describe(std::string_view name, FunctionKind kind, std::string_view help) {
  entry_to_change(name, help).info.kind = kind;
}

void FunctionRegistry::add_aggregate(std::string_view name, AggregateBinder bind) {
  entry_to_change(name, {}).bind_aggregate = std::move(bind);
}

void FunctionRegistry::remove(std::string_view name) { entries_.erase(std::string(name)); }

void FunctionRegistry::add_format(std::string_view name, std::shared_ptr<const Format> format) {
  if (is_builtin_format(to_lower(name)))
    throw Error(ErrorCode::kInvalid, "the file format '" + std::string(name) + "' is built in");
  formats_[to_lower(name)] = std::move(format);
}

bool FunctionRegistry::has_added_format(std::string_view name) const {
  return formats_.contains(to_lower(name));
}

bool FunctionRegistry::is_deterministic(std::string_view name) const {
  return contains(name) && std::ranges::all_of(find(name).overloads, &ScalarFunction::deterministic);
}

const Format& FunctionRegistry::format(std::string_view name) const {
  const auto added = formats_.find(to_lower(name));
  return added == formats_.end() ? find_format(name) : *added->second;
}

}  // namespace jaldi
