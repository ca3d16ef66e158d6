// The steps that look at one batch at a time: Filter, Project, Expand and Limit.

#include <algorithm>
#include <atomic>

#include "operators/expression/evaluator.h"
#include "operators/expression/expr_proto.h"
#include "operators/pipeline/simple_stage.h"
#include "operators/pipeline/stages.h"

namespace jaldi {
namespace {

class FilterOperator final : public Operator {
 public:
  explicit FilterOperator(const Expr& condition) : predicate_(condition) {}

  Demand push(const Batch& input, Emitter& out) override {
    const RowIds rows = predicate_.select(input);
    if (!rows.empty()) out.emit(rows.size() == input.rows ? input : take(input, rows));
    return Demand::kMore;
  }

 private:
  Predicate predicate_;
};

using Projections = std::vector<std::vector<Expr>>;

class ProjectOperator final : public Operator {
 public:
  explicit ProjectOperator(const Projections& projections)
      : evaluators_(projections.begin(), projections.end()) {}

  Demand push(const Batch& input, Emitter& out) override {
    out.emit({evaluators_[next_].evaluate(input), input.rows});
    next_ = (next_ + 1) % evaluators_.size();
    return next_ == 0 ? Demand::kMore : Demand::kAgain;
  }

 private:
  std::vector<Evaluator> evaluators_;
  std::size_t next_ = 0;
};

std::string column_name(const proto::Expression& message, const Schema& input, std::size_t position) {
  if (!message.name().empty()) return message.name();
  return message.has_column() ? input[message.column()].name : "_c" + std::to_string(position);
}

std::unique_ptr<Stage> make_projecting_stage(const std::vector<const proto::Project*>& steps,
                                             const StageContext& context) {
  Schema schema;
  Projections projections;
  for (const proto::Project* step : steps) {
    std::vector<Expr>& columns = projections.emplace_back();
    for (const auto& message : step->column()) {
      const Expr& column = columns.emplace_back(from_proto(message, context.input, context.host.functions));
      if (projections.size() == 1)
        schema.push_back({column_name(message, context.input, schema.size()), column.type()});
    }
    if (!std::ranges::equal(columns, schema, {}, &Expr::type, &Field::type)) {
      throw Error(ErrorCode::kType, "projection " + std::to_string(projections.size()) +
                                        " does not fit the first, " + Type::structure(schema).to_string());
    }
  }
  return make_streaming_stage(std::move(schema), [projections = std::move(projections)] {
    return std::make_unique<ProjectOperator>(projections);
  });
}

class LimitTask final : public StageTask {
 public:
  LimitTask(std::uint64_t begin, std::uint64_t end) : begin_(begin), end_(end) {}

  std::unique_ptr<Operator> make_operator(bool /*sole_driver*/) override {
    return std::make_unique<Cutter>(*this);
  }

 private:
  struct Cutter final : Operator {
    explicit Cutter(LimitTask& task) : task(task) {}

    Demand push(const Batch& input, Emitter& out) override {
      const std::uint64_t seen = task.seen_.fetch_add(input.rows);
      const std::uint64_t first = std::max(seen, task.begin_);
      const std::uint64_t last = std::min(seen + input.rows, task.end_);
      if (first < last) out.emit(slice(input, first - seen, last - first));
      return seen + input.rows >= task.end_ ? Demand::kEnough : Demand::kMore;
    }

    LimitTask& task;
  };

  std::uint64_t begin_;
  std::uint64_t end_;
  std::atomic<std::uint64_t> seen_ = 0;
};

}  // namespace

std::unique_ptr<Stage> make_stage(const proto::Filter& step, const StageContext& context) {
  Expr condition = from_proto(step.condition(), context.input, context.host.functions);
  if (condition.type().kind() != TypeKind::kBoolean) {
    throw Error(ErrorCode::kType,
                "a filter's condition must be BOOLEAN, not " + condition.type().to_string());
  }
  return make_streaming_stage(context.input,
                              [condition] { return std::make_unique<FilterOperator>(condition); });
}

std::unique_ptr<Stage> make_stage(const proto::Project& step, const StageContext& context) {
  return make_projecting_stage({&step}, context);
}

std::unique_ptr<Stage> make_stage(const proto::Expand& step, const StageContext& context) {
  if (step.projection().empty()) throw Error(ErrorCode::kInvalid, "expand needs at least one projection");
  return make_projecting_stage({step.projection().pointer_begin(), step.projection().pointer_end()}, context);
}

std::unique_ptr<Stage> make_stage(const proto::Limit& step, const StageContext& context) {
  const std::uint64_t end = step.offset() + std::min(step.rows(), UINT64_MAX - step.offset());
  return make_simple_stage(context.input, [begin = step.offset(), end](const TaskInfo& /*task*/) {
    return std::make_unique<LimitTask>(begin, end);
  });
}

}  // namespace jaldi
