#include "operators/partition/partitioners.h"

#include "operators/expression/evaluator.h"
#include "operators/expression/expr_proto.h"
#include "operators/expression/logic.h"
#include "operators/partition/key_ranges.h"
#include "operators/pipeline/payload.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {
namespace {

class ExpressionPartitioner final : public Partitioner {
 public:
  explicit ExpressionPartitioner(const Expr& task) : evaluator_({&task, 1}) {}

  void partition(std::span<const Column> keys, std::size_t rows, std::uint32_t count,
                 std::uint32_t* partitions) override {
    const Column column = evaluator_.evaluate({{keys.begin(), keys.end()}, rows}).front();
    const ColumnView<std::int64_t> tasks(column);
    for (std::size_t row = 0; row < rows; ++row) {
      const std::int64_t remainder = tasks.is_valid(row) ? tasks[row] % count : 0;
      partitions[row] = remainder < 0 ? remainder + count : remainder;
    }
  }

 private:
  Evaluator evaluator_;
};

class RangePartitioner final : public Partitioner {
 public:
  explicit RangePartitioner(KeyRanges ranges) : ranges_(std::move(ranges)) {}

  void partition(std::span<const Column> keys, std::size_t rows, std::uint32_t count,
                 std::uint32_t* partitions) override {
    if (count < ranges_.count()) throw Error(ErrorCode::kInvalid, "there are more ranges than tasks");
    ranges_.find({{keys.begin(), keys.end()}, rows}, partitions);
  }

 private:
  KeyRanges ranges_;
};

Column boundary_column(const proto::RangePartitioner& message, int key, const Type& type,
                       const FunctionRegistry& functions) {
  ColumnBuilder column(type);
  for (const auto& boundary : message.boundary()) {
    const bool fits = boundary.value_size() == message.key_size();
    const Expr value = fits ? from_proto(boundary.value(key), {}, functions) : Expr();
    if (!value || !value.is_literal() || value.type() != type) {
      throw Error(ErrorCode::kInvalid, "a boundary needs a constant for each key, of that key's type");
    }
    column.append_value(value.value());
  }
  return column.build();
}

}  // namespace

std::unique_ptr<Partitioner> make_expression_partitioner(const FunctionRegistry& functions,
                                                         const std::string& payload) {
  const auto message = parse_payload<proto::ExpressionPartitioner>(payload);
  const Expr task = from_proto(message.task(), from_proto(message.column()), functions);
  if (!task.type().is_integer()) {
    throw Error(ErrorCode::kType, "partition_by must be an integer, not " + task.type().to_string());
  }
  return std::make_unique<ExpressionPartitioner>(make_cast(task, TypeKind::kBigInt));
}

std::unique_ptr<Partitioner> make_range_partitioner(const FunctionRegistry& functions,
                                                    const std::string& payload) {
  const auto message = parse_payload<proto::RangePartitioner>(payload);
  std::vector<SortKey> keys;
  Batch boundaries{.rows = static_cast<std::size_t>(message.boundary_size())};
  for (const auto& key : message.key()) {
    const Type type = parse_type(key.value().type());
    boundaries.columns.push_back(boundary_column(message, static_cast<int>(keys.size()), type, functions));
    keys.push_back({keys.size(), type, key.descending(), key.nulls_first()});
  }
  return std::make_unique<RangePartitioner>(KeyRanges(RowOrder(std::move(keys)), std::move(boundaries)));
}

}  // namespace jaldi
