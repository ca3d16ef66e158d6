#include <utility>

#include "operators/expression/evaluator.h"
#include "operators/expression/expr_proto.h"
#include "operators/pipeline/stages.h"
#include "operators/sort/sort_keys.h"
#include "runtime/setting_names.h"
#include "runtime/sort/external_sort.h"

namespace jaldi {
namespace {

/// The rows that are sorted have the input's columns, then the keys that are not among them.
struct SortSpec {
  Schema schema;
  std::size_t input_columns;
  std::vector<Expr> computed_keys;
  RowOrder order;
  std::size_t limit;
  std::size_t ranges;
};

SortSpec make_spec(const proto::Sort& step, const StageContext& context) {
  std::vector<Expr> computed;
  std::vector<SortKey> keys;
  for (const proto::Sort::Key& key : step.key()) {
    const Expr value = from_proto(key.value(), context.input, context.host.functions);
    const std::size_t column = value.is_column() ? value.column_id() : context.input.size() + computed.size();
    if (!value.is_column()) computed.push_back(value);
    keys.push_back({column, value.type(), key.descending(), key.nulls_first()});
  }
  Schema schema = context.input;
  if (step.ranges() > 0) {
    if (step.has_limit()) throw Error(ErrorCode::kInvalid, "a sort cannot have both a limit and ranges");
    schema.push_back(range_column(schema));
  }
  return {std::move(schema),
          context.input.size(),
          std::move(computed),
          RowOrder(std::move(keys)),
          step.has_limit() ? step.limit() : SIZE_MAX,
          step.ranges()};
}

class RunMaker final : public Operator {
 public:
  RunMaker(const SortSpec& spec, ExternalSort& sort)
      : wants_rows_(spec.limit > 0), keys_(spec.computed_keys), writer_(sort.make_writer()) {}

  Demand push(const Batch& input, Emitter& /*out*/) override {
    if (!wants_rows_) return Demand::kEnough;
    Batch rows = input;
    for (Column& key : keys_.evaluate(input)) rows.columns.push_back(std::move(key));
    writer_.add(rows);
    return Demand::kMore;
  }

  Demand finish(Emitter& /*out*/) override {
    writer_.flush();
    return Demand::kEnough;
  }

 private:
  bool wants_rows_;
  Evaluator keys_;
  RunWriter writer_;
};

class PassMerger final : public Operator {
 public:
  explicit PassMerger(ExternalSort& sort) : worker_(sort) {}
  Demand finish(Emitter& /*out*/) override { return worker_.step() ? Demand::kAgain : Demand::kEnough; }

 private:
  ExternalSort::PassWorker worker_;
};

class FinalMerger final : public Operator {
 public:
  FinalMerger(const SortSpec& spec, ExternalSort& sort) : sort_(sort), columns_(spec.input_columns) {}

  Demand finish(Emitter& out) override {
    Batch batch = sort_.read();
    if (batch.rows == 0) return Demand::kEnough;
    batch.columns.resize(columns_);
    out.emit(std::move(batch));
    return Demand::kAgain;
  }

 private:
  ExternalSort& sort_;
  std::size_t columns_;
};

class RangeMerger final : public Operator {
 public:
  RangeMerger(const SortSpec& spec, const ExternalSort& sort, std::size_t batch_rows,
              std::atomic<std::size_t>& next_range, std::size_t ranges)
      : sort_(sort),
        columns_(spec.input_columns),
        batch_rows_(batch_rows),
        next_range_(next_range),
        ranges_(ranges) {}

  Demand finish(Emitter& out) override {
    if (!reader_) {
      range_ = next_range_++;
      if (range_ >= ranges_) return Demand::kEnough;
      reader_ = sort_.read_range(range_);
    }
    Batch batch = reader_->next_rows(batch_rows_);
    if (batch.rows == 0) {
      reader_.reset();
      return Demand::kAgain;
    }
    batch.columns.resize(columns_);
    batch.columns.push_back(Column::constant(TypeKind::kInt, Value::integer(range_), batch.rows));
    out.emit(std::move(batch));
    return Demand::kAgain;
  }

 private:
  const ExternalSort& sort_;
  std::size_t columns_;
  std::size_t batch_rows_;
  std::atomic<std::size_t>& next_range_;
  std::size_t ranges_;
  std::size_t range_ = 0;
  std::unique_ptr<MergeReader> reader_;
};

class SortTask final : public StageTask {
 public:
  SortTask(const SortSpec& spec, const VertexContext& vertex)
      : spec_(spec),
        resources_(vertex.resources),
        sort_(std::in_place, spec.order, spec.limit, vertex.resources, vertex.counters) {}

  std::unique_ptr<Operator> make_operator(bool /*sole_driver*/) override {
    return std::make_unique<RunMaker>(spec_, *sort_);
  }

  std::optional<Round> next_output() override {
    if (has_merged_) {
      sort_.reset();
      return std::nullopt;
    }
    if (const std::size_t workers = sort_->start_pass()) {
      return Round{.max_drivers = workers,
                   .make_operator = [this] { return std::make_unique<PassMerger>(*sort_); }};
    }
    has_merged_ = true;
    if (spec_.ranges > 0) return merge_ranges();
    return Round{.max_drivers = 1,
                 .make_operator = [this] { return std::make_unique<FinalMerger>(spec_, *sort_); }};
  }

 private:
  Round merge_ranges() {
    const auto ranges =
        sort_->cut_into_ranges(spec_.ranges, resources_.settings.get(settings::kSortRangeBytes));
    return {.max_drivers = ranges.readers, .make_operator = [this, ranges] {
              return std::make_unique<RangeMerger>(spec_, *sort_, resources_.batch_rows(), next_range_,
                                                   ranges.count);
            }};
  }

  const SortSpec& spec_;
  const Resources& resources_;
  std::atomic<std::size_t> next_range_ = 0;
  std::optional<ExternalSort> sort_;
  bool has_merged_ = false;
};

class SortStage final : public Stage {
 public:
  SortStage(const proto::Sort& step, const StageContext& context)
      : spec_(make_spec(step, context)), vertex_(context.vertex) {}

  [[nodiscard]] const Schema& schema() const override { return spec_.schema; }
  std::unique_ptr<StageTask> make_task(const TaskInfo& /*task*/) override {
    return std::make_unique<SortTask>(spec_, vertex_);
  }

 private:
  SortSpec spec_;
  const VertexContext& vertex_;
};

}  // namespace

std::unique_ptr<Stage> make_stage(const proto::Sort& step, const StageContext& context) {
  return std::make_unique<SortStage>(step, context);
}

}  // namespace jaldi
