#include "planner/session/statements.h"
#include "runtime/text.h"

namespace jaldi {

void execute(const ast::DescribeFunction& describe, const StatementContext& context) {
  constexpr std::array kKinds{"scalar", "aggregate", "window", "table"};
  const FunctionRegistry& functions = context.session.functions;
  const FunctionInfo* info = functions.info(describe.name);
  if (!info || info->is_internal)
    return context.yield_column("tab_name", {"Function '" + describe.name + "' does not exist."});
  std::vector<std::string> lines{info->help};
  if (describe.extended) {
    if (const auto synonyms = functions.synonyms(describe.name); !synonyms.empty())
      lines.push_back("Synonyms: " + join(synonyms, ", "));
    lines.push_back(std::string("Function kind:") + kKinds[static_cast<std::size_t>(info->kind)]);
    lines.emplace_back(FunctionRegistry::builtin().info(describe.name) ? "Function type:BUILTIN"
                                                                       : "Function type:TEMPORARY");
  }
  context.yield_column("tab_name", lines);
}

}  // namespace jaldi
