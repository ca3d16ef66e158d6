#include "planner/session/commands.h"
#include "runtime/text.h"

namespace jaldi {

void execute(const command::Prepare& prepare, const StatementContext& context) {
  if (context.session.prepared_queries.emplace(prepare.name.text, prepare.parts).second) return;
  throw Error(ErrorCode::kInvalid, "query '" + prepare.name.text + "' is already prepared",
              prepare.name.span);
}

std::string query_of(const command::Execute& call, const SessionState& session) {
  const auto& [name, span] = call.name;
  const auto found = session.prepared_queries.find(name);
  if (found == session.prepared_queries.end())
    throw Error(ErrorCode::kUnknownName, "unknown prepared query '" + name + "'", span);
  const std::vector<std::string>& parts = found->second;
  if (call.values.size() + 1 != parts.size())
    throw Error(ErrorCode::kInvalid, "query '" + name + "' takes " + count_of(parts.size() - 1, "value"),
                span);
  std::string text = parts.front();
  for (std::size_t i = 1; i < parts.size(); ++i) text += "(" + call.values[i - 1].value + ")" + parts[i];
  return text;
}

}  // namespace jaldi
