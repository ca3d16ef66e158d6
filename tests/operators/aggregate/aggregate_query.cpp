#include "tests/operators/aggregate/aggregate_query.h"

#include <algorithm>

namespace jaldi::testing {
namespace {

std::vector<Batch> run_checking_types(StageHarness& harness, const proto::Aggregate& step,
                                      const Schema& schema, const std::vector<Batch>& input) {
  const auto stage = harness.make(step, schema);
  std::vector<Batch> output = harness.run(*stage, input);
  for (const Batch& batch : output) {
    if (!std::ranges::equal(batch.columns, stage->schema(), {}, &Column::type, &Field::type)) {
      FAIL("a batch does not have the stage's schema");
    }
  }
  return output;
}

Value model_sum(const AggregateCall& call, const std::vector<Value>& values) {
  const bool is_average = call.function == "avg";
  const Type& type = call.arguments[0].type();
  const Int128 count = values.size();
  double floating = 0;
  Int128 exact = 0;
  for (const Value& value : values) {
    if (type.is_floating()) {
      floating += value.as_floating();
    } else {
      exact += value.as_integer();
    }
  }
  if (call.type.is_floating()) {
    return Value::floating((floating + static_cast<double>(exact)) /
                           static_cast<double>(is_average ? count : 1));
  }
  if (type.is_integer()) return Value::integer(static_cast<std::int64_t>(exact));
  if (!is_average) return Value::integer(exact);
  const Int128 doubled = 2 * exact * kPowersOfTen[call.type.scale() - type.scale()];
  return Value::integer((doubled + (exact < 0 ? -count : count)) / (2 * count));
}

/// `values` are the first argument's, from the rows in which no argument is NULL.
Value model_result(const AggregateCall& call, std::vector<Value> values) {
  if (call.function == "count") return Value::integer(values.size());
  if (call.function.starts_with("collect")) {
    std::ranges::sort(values);
    if (call.function == "collect_set") values.erase(std::unique(values.begin(), values.end()), values.end());
    return Value::list(std::move(values));
  }
  if (values.empty()) return {};
  if (call.function == "min") return *std::ranges::min_element(values);
  if (call.function == "max") return *std::ranges::max_element(values);
  return model_sum(call, values);
}

}  // namespace

AggregateCall AggregateQuery::call(const Measure& measure) const {
  std::vector<Expr> arguments;
  for (const std::uint32_t column : measure.columns) {
    arguments.push_back(Expr::column(column, schema[column].type));
  }
  return make_aggregate_call(measure.function, std::move(arguments));
}

proto::Aggregate AggregateQuery::step(proto::Aggregate::Mode mode) const {
  proto::Aggregate step;
  step.set_mode(mode);
  for (std::uint32_t key = 0; key < keys; ++key) {
    *step.add_key() = to_proto(Expr::column(key, schema[key].type), schema[key].name);
  }
  for (const Measure& measure : measures) *step.add_measure() = to_proto(call(measure), measure.function);
  return step;
}

std::vector<Batch> AggregateQuery::complete(StageHarness& harness, const std::vector<Batch>& input) const {
  return run_checking_types(harness, step(proto::Aggregate::COMPLETE), schema, input);
}

std::vector<Batch> AggregateQuery::partial(StageHarness& harness, const std::vector<Batch>& input) const {
  return run_checking_types(harness, step(proto::Aggregate::PARTIAL), schema, input);
}

std::vector<Batch> AggregateQuery::final(StageHarness& harness, const std::vector<Batch>& states) const {
  const Schema state_schema = harness.make(step(proto::Aggregate::PARTIAL), schema)->schema();
  return run_checking_types(harness, step(proto::Aggregate::FINAL), state_schema, states);
}

Rows AggregateQuery::expected(const Rows& input) const {
  std::map<Row, std::vector<const Row*>> groups;
  if (keys == 0) groups[{}];
  for (const Row& row : input) groups[Row(row.begin(), row.begin() + keys)].push_back(&row);
  Rows result;
  for (const auto& group : groups) result.push_back(group.first);
  for (const Measure& measure : measures) {
    const AggregateCall bound = call(measure);
    auto out = result.begin();
    for (const auto& group : groups) {
      std::vector<Value> values;
      for (const Row* row : group.second) {
        if (std::ranges::any_of(measure.columns, [&](auto column) { return (*row)[column].is_null(); }))
          continue;
        values.push_back(measure.columns.empty() ? Value() : (*row)[measure.columns[0]]);
      }
      (out++)->push_back(model_result(bound, std::move(values)));
    }
  }
  return result;
}

Rows AggregateQuery::normalized(Rows result) const {
  for (std::size_t i = 0; i < measures.size(); ++i) {
    if (!measures[i].function.starts_with("collect")) continue;
    for (Row& row : result) {
      std::vector<Value> members = row[keys + i].as_list();
      std::ranges::sort(members);
      row[keys + i] = Value::list(std::move(members));
    }
  }
  return sorted(std::move(result));
}

Schema schema_of_types(const std::vector<std::string>& types) {
  Schema schema;
  for (const std::string& type : types)
    schema.push_back({"c" + std::to_string(schema.size()), parse_type(type)});
  return schema;
}

Settings aggregate_settings(int threads, const std::map<std::string, std::string>& others) {
  Settings settings;
  settings.set("jaldi.threads", std::to_string(threads));
  for (const auto& [name, value] : others) settings.set(name, value);
  return settings;
}

}  // namespace jaldi::testing
