#include "planner/session/java_functions.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "planner/catalog/location.h"
#include "planner/session/commands.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

/// A permanent function is a property of its database.
constexpr std::string_view kFunctionProperty = "jaldi.function.";
/// Its class is followed by the location of each of its plug-ins, each on a line.
constexpr char kJarSeparator = '\n';

/// The classes that are not named after their function.
constexpr auto kOddClassNames = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"average", "avg"},
    {"correlation", "corr"},
    {"covariance", "covar_pop"},
    {"covariancesample", "covar_samp"},
    {"json", "get_json_object"},
    {"stdsample", "stddev_samp"},
    {"stringtomap", "str_to_map"},
    {"substring", "substr"},
    {"toutctimestamp", "to_utc_timestamp"},
    {"variancesample", "var_samp"},
});

std::optional<std::string> builtin_of_class(std::string_view java_class) {
  if (!take_prefix(java_class, "org.apache.hadoop.hive.ql.udf.")) return std::nullopt;
  std::string_view name = java_class.substr(java_class.rfind('.') + 1);
  take_prefix(name, "Generic");
  if (!take_prefix(name, "UDF") && !take_prefix(name, "UDAF") && !take_prefix(name, "UDTF"))
    return std::nullopt;
  const std::string wanted = to_lower(name);
  for (const auto& [odd, function] : kOddClassNames) {
    if (odd == wanted) return std::string(function);
  }
  for (const std::string& function : FunctionRegistry::builtin().names()) {
    std::string letters = function;
    std::erase(letters, '_');
    if (letters == wanted) return function;
  }
  return std::nullopt;
}

std::optional<std::string> declared_class(const std::string& name, SessionState& session) {
  if (const auto found = session.temporary_functions.find(name); found != session.temporary_functions.end())
    return found->second;
  if (session.functions.info(name) && !session.functions.is_added(name)) return std::nullopt;
  const std::size_t dot = name.find('.');
  const std::optional<Database> database =
      session.catalog().find_database(dot == std::string::npos ? session.database : name.substr(0, dot));
  if (!database) return std::nullopt;
  const auto found = database->properties.find(std::string(kFunctionProperty) + name.substr(dot + 1));
  return found == database->properties.end() ? std::nullopt : std::optional(found->second);
}

/// Hands `change` the database's properties and the function's key among them.
void change_permanent(const command::FunctionName& function, SessionState& session,
                      const std::function<void(ast::Properties&, const std::string&)>& change) {
  Catalog& catalog = session.catalog();
  catalog.change_atomically("", [&] {
    Database database = require_database(
        catalog, function.database.empty() ? session.database : function.database, function.span);
    change(database.properties, std::string(kFunctionProperty) + function.name);
    catalog.alter_database(database);
  });
}

}  // namespace

std::optional<std::string> resolve_declared_function(const std::string& name, SessionState& session) {
  const std::optional<std::string> declaration = declared_class(name, session);
  if (!declaration) return std::nullopt;
  const std::string java_class = declaration->substr(0, declaration->find(kJarSeparator));
  for (const auto line : std::views::split(*declaration, kJarSeparator) | std::views::drop(1))
    session.additions.ensure_jar({line.begin(), line.end()});
  if (session.functions.is_added(to_lower(java_class))) return to_lower(java_class);
  for (const std::string& own : {name, name.substr(name.find('.') + 1)}) {
    if (session.functions.is_added(own)) return own;
  }
  if (std::optional<std::string> builtin = builtin_of_class(java_class)) return builtin;
  throw Error(ErrorCode::kUnsupported,
              "function '" + name + "' is the Java class " + java_class + ", and jaldi runs no Java", {},
              "a plug-in or a Python function with either name can take its place");
}

std::vector<std::string> declared_function_names(SessionState& session) {
  std::vector<std::string> names;
  for (const auto& [name, java_class] : session.temporary_functions) names.push_back(name);
  for (const auto& [name, macro] : session.macros) names.push_back(name);
  for (const std::string& name : session.catalog().database_names()) {
    const Database database = session.catalog().find_database(name).value_or(Database());
    for (const auto& [key, value] : database.properties) {
      if (key.starts_with(kFunctionProperty))
        names.push_back(name + "." + key.substr(kFunctionProperty.size()));
    }
  }
  return names;
}

void execute(const command::CreateFunction& create, const StatementContext& context) {
  const command::FunctionName& function = create.function;
  SessionState& session = context.session;
  std::string declaration = create.java_class;
  for (const std::string& jar : create.jars) {
    if (!Plugin::is_library(jar)) continue;
    const std::string location = absolute_location(jar);
    session.additions.add_jar(location);
    declaration += kJarSeparator + location;
  }
  if (declaration != create.java_class && !session.functions.is_added(to_lower(create.java_class))) {
    throw Error(ErrorCode::kUnknownName, "the plug-in has no function '" + create.java_class + "'", {},
                suggest_closest(to_lower(create.java_class), session.functions.names()));
  }
  if (function.temporary) return void(session.temporary_functions[function.name] = create.java_class);
  change_permanent(function, session, [&](ast::Properties& properties, const std::string& key) {
    if (!properties.emplace(key, declaration).second && !create.if_not_exists)
      throw Error(ErrorCode::kInvalid, "function '" + function.name + "' already exists", function.span);
  });
}

void execute(const command::DropFunction& drop, const StatementContext& context) {
  const command::FunctionName& function = drop.function;
  SessionState& session = context.session;
  const auto erase = [&](ast::Properties& classes, const std::string& key) {
    if (classes.erase(key) == 0 && !drop.if_exists && !session.settings.get(settings::kDropIgnoresMissing))
      throw Error(ErrorCode::kUnknownName, "unknown function '" + function.name + "'", function.span);
  };
  function.temporary ? erase(session.temporary_functions, function.name)
                     : change_permanent(function, session, erase);
}

}  // namespace jaldi
