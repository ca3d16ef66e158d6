#include <google/protobuf/json/json.h>
#include <utf8_validity.h>

#include "operators/expression/expr_proto.h"
#include "operators/expression/expr_text.h"
#include "planner/dag_file/bind.h"
#include "planner/dag_file/sql_lists.h"
#include "planner/dag_file/text_layout.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

/// Bytes tell apart what == on values does not, such as -0.0 and 0.0.
bool is_same(const google::protobuf::Message& left, const google::protobuf::Message& right) {
  return left.SerializeAsString() == right.SerializeAsString();
}

std::string sql_of(const proto::Expression& tree, const ExpressionSlot& slot,
                   const FunctionRegistry& functions) {
  if (slot.role != ExpressionSlot::Role::kMeasure) {
    return to_sql(from_proto(tree, slot.input, functions),
                  [&](std::uint32_t column) { return slot.input[column].name; });
  }
  std::vector<std::string> arguments;
  for (const auto& argument : tree.call().arguments())
    arguments.push_back(sql_of(argument, {slot.input}, functions));
  return tree.call().function() + "(" + (arguments.empty() ? "*" : join(arguments, ", ")) + ")";
}

/// The shortest spelling in SQL that binds to `tree` again, or else the tree.
proto::Expression readable(const proto::Expression& tree, const ExpressionSlot& slot,
                           const FunctionRegistry& functions) {
  try {
    const std::string sql = sql_of(tree, slot, functions);
    if (!utf8_range::IsStructurallyValid(sql)) return tree;
    const std::string& name = tree.name();
    const std::pair<std::string, std::string> spellings[] = {
        {sql, ""}, {name.empty() ? sql : sql + " AS " + quote_name(name), ""}, {sql, name}};
    for (const auto& [text, separate_name] : spellings) {
      proto::Expression written;
      written.set_sql(text);
      written.set_name(separate_name);
      proto::Expression rebound = bind_expression(written, slot, functions);
      // A bare column keeps its name whether or not the tree repeats it.
      if (name.empty() && tree.has_column()) rebound.clear_name();
      if (is_same(rebound, tree)) return written;
    }
  } catch (const Error&) {  // Such as a name that two columns have.
  }
  return tree;
}

bool repeats_its_partial(const StepSite& site) {
  if (site.step.aggregate().mode() != proto::Aggregate::FINAL || !site.partial) return false;
  proto::Aggregate inferred = site.partial->step;
  inferred.set_mode(proto::Aggregate::FINAL);
  return is_same(inferred, site.step.aggregate());
}

std::string json_of(const proto::DagFile& file) {
  std::string json;
  const auto status = google::protobuf::json::MessageToJsonString(
      file, &json, {.add_whitespace = true, .preserve_proto_field_names = true});
  if (!status.ok()) {
    throw Error(ErrorCode::kUnsupported,
                "the DAG cannot be written as JSON: " + std::string(status.message()));
  }
  // Text that looks like a variable must not be taken for one when the file is run.
  std::string escaped;
  for (std::size_t index = 0; index < json.size(); ++index) {
    escaped += json.compare(index, 2, "${") == 0 ? "\\u0024" : std::string_view(&json[index], 1);
  }
  return escaped;
}

}  // namespace

std::string print_dag_file(const proto::DagFile& bound, DagSyntax syntax, const FunctionRegistry& functions,
                           const Resources& resources) {
  proto::DagFile file = bound;
  const ExpressionVisit spell = [&](proto::Expression& expression, const ExpressionSlot& slot) {
    expression = readable(expression, slot, functions);
  };
  DagWalk walk(bound, functions, resources);
  walk.run([&](const StepSite& site) {
    proto::Step& step = *file.mutable_vertex(site.vertex)->mutable_step(site.position);
    if (repeats_its_partial(site)) {
      step.mutable_aggregate()->clear_key();
      step.mutable_aggregate()->clear_measure();
    }
    for_each_expression(step, site, spell);
  });
  for (int edge = 0; edge < file.edge_size(); ++edge)
    for_each_expression(*file.mutable_edge(edge), edge, walk, spell);
  join_sql_lists(file);
  return syntax == DagSyntax::kJson ? json_of(file) : lay_out_text(file);
}

}  // namespace jaldi
