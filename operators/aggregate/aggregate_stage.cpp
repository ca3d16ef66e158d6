#include <charconv>

#include "operators/aggregate/aggregate_proto.h"
#include "operators/aggregate/full_aggregate_task.h"
#include "operators/aggregate/reducer.h"
#include "operators/pipeline/stages.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

using Mode = proto::Aggregate::Mode;

// About what stays in a core's own cache.
constexpr std::size_t kTrustedPartialGroups = 1 << 15;
// Partial tables only save work, so together they leave most of the budget to what cannot do without.
constexpr std::size_t kPartialShareOfBudget = 4;

/// Where only one of the two settings is set, the other has Hive's default.
std::optional<Reducer::StatedTest> stated_test(const Settings& settings) {
  const std::size_t rows = settings.get(settings::kMapAggregationCheck);
  const std::string reduction = settings.get(settings::kMapAggregationReduction);
  if (rows == 0 && reduction.empty()) return std::nullopt;
  Reducer::StatedTest test{rows == 0 ? 100'000 : rows, 0.99};
  const char* end = reduction.data() + reduction.size();
  if (std::from_chars(reduction.data(), end, test.groups_per_row).ptr != end || !(test.groups_per_row >= 0)) {
    throw Error(ErrorCode::kInvalid, std::string(settings::kMapAggregationReduction.name) +
                                         " takes a number such as 0.5, not '" + reduction + "'");
  }
  return test;
}

class PartialTask final : public StageTask {
 public:
  PartialTask(const Aggregation& aggregation, const Resources& resources, Counters* counters)
      : aggregation_(aggregation),
        resources_(resources),
        options_{.trusted_groups = kTrustedPartialGroups,
                 .max_bytes = resources.memory->limit() / kPartialShareOfBudget / resources.pool->size(),
                 .stated_test = stated_test(resources.settings),
                 .feeds_shuffle = true,
                 .counters = counters} {}

  std::unique_ptr<Operator> make_operator(bool /*sole_driver*/) override {
    return std::make_unique<Reducer>(aggregation_, resources_, options_);
  }

 private:
  const Aggregation& aggregation_;
  const Resources& resources_;
  const Reducer::Options options_;
};

class AggregateStage final : public Stage {
 public:
  AggregateStage(Mode mode, Schema schema, Aggregation aggregation, const VertexContext& vertex)
      : mode_(mode), schema_(std::move(schema)), aggregation_(std::move(aggregation)), vertex_(vertex) {}

  [[nodiscard]] const Schema& schema() const override { return schema_; }

  std::unique_ptr<StageTask> make_task(const TaskInfo& task) override {
    if (mode_ == proto::Aggregate::PARTIAL) {
      return std::make_unique<PartialTask>(aggregation_, vertex_.resources, task.counters);
    }
    const Content input = mode_ == proto::Aggregate::FINAL ? Content::kStates : Content::kArguments;
    return make_full_aggregate_task(aggregation_, input, vertex_, groups_in_last_task_);
  }

 private:
  Mode mode_;
  Schema schema_;
  Aggregation aggregation_;
  const VertexContext& vertex_;
  std::atomic<std::size_t> groups_in_last_task_ = 0;
};

struct Calls {
  std::vector<Expr> keys;
  std::vector<AggregateCall> measures;
};

Calls calls_over_rows(const proto::Aggregate& step, const StageContext& context) {
  Calls calls;
  for (const auto& key : step.key()) {
    calls.keys.push_back(from_proto(key, context.input, context.host.functions));
  }
  for (const auto& measure : step.measure()) {
    calls.measures.push_back(aggregate_from_proto(measure, context.input, context.host.functions));
  }
  return calls;
}

void check_input_type(const Field& input, const Type& expected) {
  if (input.type == expected) return;
  throw Error(ErrorCode::kType, "a FINAL aggregate expects " + expected.to_string() + " in its input '" +
                                    input.name + "', not " + input.type.to_string());
}

/// The expressions of a FINAL step are over rows that it never sees, so columns of their types stand in.
Calls calls_over_states(const proto::Aggregate& step, const Schema& input,
                        const FunctionRegistry& functions) {
  const std::size_t width = step.key_size() + step.measure_size();
  if (input.size() != width) {
    throw Error(ErrorCode::kInvalid, "a FINAL aggregate has " + std::to_string(width) +
                                         " keys and measures, but its input has " +
                                         std::to_string(input.size()) + " columns");
  }
  std::uint32_t next_id = 0;
  const auto stand_in = [&](const proto::Expression& expression) {
    if (expression.type().empty()) {
      throw Error(ErrorCode::kInvalid, "a FINAL aggregate needs the type of each key and argument");
    }
    return Expr::column(next_id++, parse_type(expression.type()));
  };
  Calls calls;
  auto field = input.begin();
  for (const auto& key : step.key())
    check_input_type(*field++, calls.keys.emplace_back(stand_in(key)).type());
  for (const auto& measure : step.measure()) {
    std::vector<Expr> arguments;
    for (const auto& argument : measure.call().arguments()) arguments.push_back(stand_in(argument));
    calls.measures.push_back(aggregate_from_proto(measure, std::move(arguments), functions));
    check_input_type(*field++, state_type(calls.measures.back()));
  }
  return calls;
}

Schema output_schema(const proto::Aggregate& step, const Calls& calls, const Schema& input) {
  Schema schema;
  const auto add = [&](const proto::Expression& expression, const Type& type) {
    const std::size_t position = schema.size();
    std::string name = expression.name();
    if (name.empty() && step.mode() == proto::Aggregate::FINAL) name = input[position].name;
    if (name.empty() && expression.has_column()) name = input[expression.column()].name;
    schema.push_back({name.empty() ? "_c" + std::to_string(position) : name, type});
  };
  for (int i = 0; i < step.key_size(); ++i) add(step.key(i), calls.keys[i].type());
  for (int i = 0; i < step.measure_size(); ++i) {
    const AggregateCall& call = calls.measures[i];
    add(step.measure(i), step.mode() == proto::Aggregate::PARTIAL ? state_type(call) : call.type);
  }
  return schema;
}

}  // namespace

std::unique_ptr<Stage> make_stage(const proto::Aggregate& step, const StageContext& context) {
  if (!proto::Aggregate::Mode_IsValid(step.mode())) {
    throw Error(ErrorCode::kInvalid, "unknown aggregate mode " + std::to_string(step.mode()));
  }
  const Calls calls = step.mode() == proto::Aggregate::FINAL
                          ? calls_over_states(step, context.input, context.host.functions)
                          : calls_over_rows(step, context);
  return std::make_unique<AggregateStage>(step.mode(), output_schema(step, calls, context.input),
                                          Aggregation(calls.keys, calls.measures), context.vertex);
}

}  // namespace jaldi
