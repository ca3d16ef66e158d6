#include "operators/expression/expr_proto.h"
#include "operators/functions/function_registry.h"
#include "planner/binder/scope.h"
#include "planner/catalog/storage_format.h"

namespace jaldi::binding {
namespace {

void describe_format(const ast::StorageClauses& clauses, proto::FileFormat& format) {
  format.set_name(storage_format(clauses, Settings(), FunctionRegistry::builtin()));
  auto& properties = *format.mutable_properties();
  properties.insert(clauses.serde_properties.begin(), clauses.serde_properties.end());
  // As in Hive, a SerDe that is named parts values by tabs, but DELIMITED does so by Ctrl-A.
  if (clauses.serde) properties.try_emplace("serialization.format", "9");
}

Schema printed_columns(const ast::Script& script, const FunctionRegistry& functions) {
  if (script.columns.empty()) return {{"key", TypeKind::kString}, {"value", TypeKind::kString}};
  Table table;
  std::unordered_set<std::string> names;
  for (const ast::ColumnDefinition& column : script.columns) {
    if (!names.insert(column.name.text).second)
      throw Error(ErrorCode::kInvalid, "two columns are named '" + column.name.text + "'", column.name.span);
    table.columns.push_back({column.name.text, column.type.value_or(TypeKind::kString)});
  }
  return in_local_zone(std::move(table), functions).columns;
}

}  // namespace

Relation bind_script(const ast::Script& script, const Relation& input, const Environment& environment) {
  if (trim(script.command.value).empty())
    throw Error(ErrorCode::kInvalid, "a script needs a command", script.command.span);
  const auto step = std::make_shared<proto::Script>();
  step->set_command(script.command.value);
  if (script.input_format) describe_format(*script.input_format, *step->mutable_input_format());
  if (script.output_format) {
    describe_format(*script.output_format, *step->mutable_output_format());
  } else if (script.columns.empty()) {
    step->mutable_output_format()->mutable_properties()->emplace("serialization.last.column.takes.rest",
                                                                 "true");
  }
  const BindContext& context = *environment.context;
  step->mutable_file()->Assign(context.added_files.begin(), context.added_files.end());
  step->mutable_archive()->Assign(context.added_archives.begin(), context.added_archives.end());

  const Schema printed = printed_columns(script, environment.functions);
  to_proto(printed, *step->mutable_column());
  Relation result;
  for (const auto& [name, type] : printed)
    result.columns.push_back({name, environment.statement.columns.add(name, type)});
  result.plan = environment.statement.make(plan::Script{input.ids(), result.ids(), step}, {input.plan});
  return result;
}

}  // namespace jaldi::binding
