#include "planner/session/commands.h"
#include "planner/session/java_functions.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

std::string described_function(const std::string& name, SessionState& session) {
  try {
    return resolve_declared_function(name, session).value_or(name);
  } catch (const Error&) {
    return name;  // Nothing is known of a Java class.
  }
}

}  // namespace

void execute(const ast::DescribeFunction& describe, const StatementContext& context) {
  constexpr std::array kKinds{"scalar", "aggregate", "window", "table"};
  const FunctionRegistry& functions = context.session.functions;
  const std::string name = described_function(describe.name, context.session);
  const FunctionInfo* info = functions.info(name);
  if (context.session.macros.contains(describe.name))
    return context.yield_column("tab_name",
                                {"There is no documentation for function '" + describe.name + "'"});
  if (!info || info->is_internal)
    return context.yield_column("tab_name", {"Function '" + describe.name + "' does not exist."});
  std::vector<std::string> lines{info->help};
  if (describe.extended) {
    if (const auto synonyms = functions.synonyms(name); !synonyms.empty())
      lines.push_back("Synonyms: " + join(synonyms, ", "));
    lines.push_back(std::string("Function kind:") + kKinds[static_cast<std::size_t>(info->kind)]);
    lines.emplace_back(FunctionRegistry::builtin().info(describe.name) ? "Function type:BUILTIN"
                                                                       : "Function type:TEMPORARY");
  }
  context.yield_column("tab_name", lines);
}

void execute(const command::CreateMacro& create, const StatementContext& context) {
  SessionState& session = context.session;
  session.additions.follow_settings();
  auto macro = std::make_shared<const Macro>(create.parameters, create.body, session.macros);
  check_macro(*macro, session.bind_context());
  session.macros[create.name.text] = std::move(macro);
}

void execute(const command::DropMacro& drop, const StatementContext& context) {
  SessionState& session = context.session;
  if (session.macros.erase(drop.name.text) == 0 && !drop.if_exists &&
      !session.settings.get(settings::kDropIgnoresMissing))
    throw Error(ErrorCode::kUnknownName, "unknown macro '" + drop.name.text + "'", drop.name.span);
}

}  // namespace jaldi
