#include "tools/api/steps/user_step.h"

#include <algorithm>

#include "planner/dag_file/sql_lists.h"
#include "tools/api/rows/cells.h"
#include "tools/api/rows/row_writer.h"

namespace jaldi {
namespace {

using api::detail::Recipe;

/// A struct may name any column, keys included. Other types stand for exactly those that are no keys.
void choose_keys_and_values(UserStep& step) {
  const Schema& input = *step.inputs[0];
  for (const std::string& key : step.recipe.keys) step.keys.add(input, column_position(input, key));
  const bool sees_keys = step.recipe.kind == Recipe::Kind::kReducer && has_names(*step.recipe.input);
  for (std::size_t position = 0; position < input.size(); ++position) {
    if (sees_keys || std::ranges::count(step.keys.positions, position) == 0) step.values.add(input, position);
  }
  if (step.recipe.key) check_shape(*step.recipe.key, step.keys.schema);
  check_shape(*step.recipe.input, step.values.schema);
}

Schema combined_schema(const UserStep& step) {
  const api::detail::Shape& value = *step.recipe.input;
  if (borrows(value))
    throw Error(ErrorCode::kType, "a combiner keeps its values, so use std::string in them");
  Schema values = schema_of(value, {});
  if (!has_names(value) && values.size() == step.values.schema.size()) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i].name = step.values.schema[i].name;
  }
  Schema schema = step.keys.schema;
  schema.insert(schema.end(), values.begin(), values.end());
  return schema;
}

Schema output_of(const UserStep& step) {
  const Recipe& recipe = step.recipe;
  if (recipe.kind == Recipe::Kind::kCombiner) return combined_schema(step);
  if (recipe.output) return schema_of(*recipe.output, recipe.columns);
  if (recipe.columns.empty() && recipe.kind != Recipe::Kind::kSource) return *step.inputs[0];
  if (recipe.columns.empty())
    throw Error(ErrorCode::kInvalid, "a source of batches must declare its columns");
  Schema declared;
  for (const std::string& text : recipe.columns) {
    for (Field& column : parse_columns(text)) declared.push_back(std::move(column));
  }
  return declared;
}

}  // namespace

void ColumnChoice::add(const Schema& from, std::size_t position) {
  positions.push_back(position);
  schema.push_back(from[position]);
}

Batch ColumnChoice::of(const Batch& rows) const {
  Batch chosen{.rows = rows.rows};
  for (const std::size_t position : positions) chosen.columns.push_back(rows.columns[position]);
  return chosen;
}

UserStep::UserStep(Recipe step, std::vector<std::string> producers, const StageContext& context,
                   RunScope& run)
    : recipe(std::move(step)),
      from(std::move(producers)),
      vertex(context.vertex),
      scope(run),
      culprit(recipe.label + " in vertex '" + vertex.name + "'") {
  if (!from.empty() && recipe.kind != Recipe::Kind::kProcessor) {
    throw Error(ErrorCode::kInvalid, "only a Processor can read edges itself", {},
                "put a read step before it");
  }
  for (const std::string& producer : from) {
    inputs.push_back(std::make_shared<const Schema>(context.edge_schema(producer)));
  }
  if (from.empty()) inputs.push_back(std::make_shared<const Schema>(context.input));
  if (recipe.kind == Recipe::Kind::kCombiner || recipe.kind == Recipe::Kind::kReducer) {
    choose_keys_and_values(*this);
  } else if (recipe.input) {
    check_shape(*recipe.input, *inputs[0]);
  }
  output = std::make_shared<const Schema>(output_of(*this));
}

}  // namespace jaldi
