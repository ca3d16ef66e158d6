// Where rows enter and leave a pipeline without a file: Read, Values and Result.

#include <algorithm>

#include "operators/expression/evaluator.h"
#include "operators/expression/expr_proto.h"
#include "operators/pipeline/simple_stage.h"
#include "operators/pipeline/stages.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {
namespace {

class Forwarder final : public Operator {
 public:
  Demand push(const Batch& input, Emitter& out) override {
    out.emit(input);
    return Demand::kMore;
  }
};

struct ValueRows {
  Schema schema;
  std::vector<std::vector<Expr>> rows;
  std::size_t batch_rows = 0;
};

class ValuesSource final : public Operator {
 public:
  explicit ValuesSource(const ValueRows& values) : values_(values) {}

  Demand finish(Emitter& out) override {
    Batch batch{.rows = std::min(values_.batch_rows, values_.rows.size() - next_)};
    for (std::size_t column = 0; column < values_.schema.size(); ++column) {
      ColumnBuilder builder(values_.schema[column].type, batch.rows);
      for (std::size_t row = next_; row < next_ + batch.rows; ++row)
        append(values_.rows[row][column], builder);
      batch.columns.push_back(builder.build());
    }
    next_ += batch.rows;
    out.emit(std::move(batch));
    return next_ < values_.rows.size() ? Demand::kAgain : Demand::kEnough;
  }

 private:
  static void append(const Expr& value, ColumnBuilder& builder) {
    if (value.is_literal()) return builder.append_value(value.value());
    builder.append(Evaluator({&value, 1}).evaluate({.rows = 1}).front());
  }

  const ValueRows& values_;
  std::size_t next_ = 0;
};

class ResultSink final : public Operator {
 public:
  ResultSink(const PipelineHost& host, const VertexContext& vertex) : host_(host), vertex_(vertex) {}
  Demand push(const Batch& input, Emitter& /*out*/) override {
    vertex_.forbid_retries();
    host_.on_result(input);
    return Demand::kMore;
  }

 private:
  const PipelineHost& host_;
  const VertexContext& vertex_;
};

}  // namespace

std::unique_ptr<Stage> make_stage(const proto::Read& step, const StageContext& context) {
  if (step.from().empty()) throw Error(ErrorCode::kInvalid, "read names no vertex to read from");
  const Schema& schema = context.edge_schema(step.from(0));
  std::vector<Round> rounds;
  for (const std::string& producer : step.from()) {
    if (!std::ranges::equal(context.edge_schema(producer), schema, {}, &Field::type, &Field::type)) {
      throw Error(ErrorCode::kType,
                  "'" + producer + "' yields " + Type::structure(context.edge_schema(producer)).to_string() +
                      ", but '" + step.from(0) + "' yields " + Type::structure(schema).to_string());
    }
    rounds.push_back({.input = producer, .max_drivers = step.ordered() ? 1 : SIZE_MAX, .make_operator = [] {
                        return std::make_unique<Forwarder>();
                      }});
  }
  return make_simple_stage(schema, [rounds](const TaskInfo& /*task*/) { return make_source_task(rounds); });
}

std::unique_ptr<Stage> make_stage(const proto::Values& step, const StageContext& context) {
  auto values = std::make_shared<ValueRows>(from_proto(step.column()));
  values->batch_rows = context.vertex.resources.batch_rows();
  for (const auto& message : step.row()) {
    std::vector<Expr>& row = values->rows.emplace_back();
    for (const auto& value : message.value()) row.push_back(from_proto(value, {}, context.host.functions));
    if (!std::ranges::equal(row, values->schema, {}, &Expr::type, &Field::type)) {
      throw Error(ErrorCode::kType, "row " + std::to_string(values->rows.size()) +
                                        " of the values does not fit " +
                                        Type::structure(values->schema).to_string());
    }
  }
  return make_simple_stage(values->schema, [values](const TaskInfo& task) {
    if (task.index != 0) return make_source_task({});
    return make_source_task(
        {{.max_drivers = 1, .make_operator = [values] { return std::make_unique<ValuesSource>(*values); }}});
  });
}

std::unique_ptr<Stage> make_stage(const proto::Result& /*step*/, const StageContext& context) {
  return make_streaming_stage(context.input, [&host = context.host, &vertex = context.vertex] {
    return std::make_unique<ResultSink>(host, vertex);
  });
}

}  // namespace jaldi
