#include "operators/functions/user_calls.h"

#include <algorithm>
#include <numeric>

#include "operators/aggregate/aggregate_function.h"
#include "operators/expression/scalar_function.h"
#include "operators/expression/selection.h"
#include "operators/formats/column_parts.h"
#include "operators/formats/conform.h"
#include "runtime/columns/padding.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using FunctionPointer = std::shared_ptr<const UserFunction>;

Schema numbered_fields(std::span<const Type> types) {
  Schema fields;
  for (const Type& type : types) fields.push_back({"_c" + std::to_string(fields.size()), type});
  return fields;
}

/// The rows in which none of `columns` is NULL, unless that is all of them.
std::optional<std::vector<RowId>> rows_without_nulls(std::span<const Column> columns, std::size_t rows) {
  if (std::ranges::none_of(columns, &Column::may_have_nulls)) return std::nullopt;
  const Buffer room = Buffer::of<RowId>(rows);
  auto* ids = room.data<RowId>();
  std::iota(ids, ids + rows, 0);
  std::size_t count = rows;
  for (const Column& column : columns) count = drop_nulls(column, ids, count);
  return count == rows ? std::nullopt : std::optional(std::vector(ids, ids + count));
}

Column checked_results(const UserFunction& function, const Column& results, std::size_t rows,
                       const Type& type) {
  if (results.size() != rows) {
    throw Error(ErrorCode::kData, "function '" + function.name + "' gave " +
                                      count_of(results.size(), "result") + " for " + count_of(rows, "row"));
  }
  try {
    return conform(results, type);
  } catch (const Error& error) {
    throw Error(error.code(), "function '" + function.name + "' gave the wrong type: " + error.what());
  }
}

/// Computes only the `wanted` rows, if they are given. The others are NULL.
Column compute_rows(const UserFunction& function, const UserFunction::Compute& compute, const Batch& input,
                    const std::optional<std::vector<RowId>>& wanted, const Type& type) {
  if (!wanted) return checked_results(function, compute(input), input.rows, type);
  if (wanted->empty()) return Column::constant(type, Value(), input.rows);
  std::vector<RowId> sources(input.rows, kPaddingRow);
  for (RowId i = 0; i < wanted->size(); ++i) sources[(*wanted)[i]] = i;
  return take_padded(checked_results(function, compute(take(input, *wanted)), wanted->size(), type), sources);
}

/// Keeps the rows that an aggregate ignores from its own accumulator, or from the one that lists its rows.
class UserAccumulator final : public Accumulator {
 public:
  UserAccumulator(const UserFunction& function, const Schema& arguments)
      : takes_nulls_(function.takes_nulls),
        row_type_(function.make_accumulator ? Type() : Type::structure(arguments)),
        inner_(function.make_accumulator
                   ? function.make_accumulator(arguments)
                   : aggregate_function("collect_list").accumulators[0]({&row_type_, 1})) {}

  [[nodiscard]] Type state_type() const override { return inner_->state_type(); }

  void add(const GroupedRows& rows, std::span<const Column> arguments) override {
    Batch batch{{arguments.begin(), arguments.end()}, rows.rows};
    std::vector<GroupId> groups;
    const auto kept = rows_without_nulls(takes_nulls_ ? arguments.first(1) : arguments, rows.rows);
    if (kept) {
      batch = take(batch, *kept);
      for (const RowId row : *kept) groups.push_back(rows.groups[row]);
    }
    if (row_type_.is_nested()) batch.columns = {make_struct_column(row_type_, batch.rows, {}, batch.columns)};
    inner_->add({batch.rows, kept ? groups.data() : rows.groups, rows.group_count}, batch.columns);
  }

  void merge(const GroupedRows& rows, const Column& states) override { inner_->merge(rows, states); }
  Column states(GroupRange range) override { return inner_->states(range); }
  [[nodiscard]] std::size_t allocated_bytes() const override { return inner_->allocated_bytes(); }

 private:
  bool takes_nulls_;
  Type row_type_;
  std::unique_ptr<Accumulator> inner_;
};

Column finish_states(const UserFunction& function, const Column& states, const Type& type) {
  std::optional<std::vector<RowId>> wanted;
  if (!function.make_accumulator) {
    wanted.emplace();
    for (RowId row = 0; row < states.size(); ++row) {
      if (states.values<ListRange>()[row].size > 0) wanted->push_back(row);
    }
  }
  const UserFunction::Compute compute = function.make_compute({{"state", states.type()}});
  return compute_rows(function, compute, {{states}, states.size()}, wanted, type).flatten();
}

}  // namespace

Expr make_user_call(const FunctionPointer& function, std::vector<Expr> arguments) {
  // Each driver's copy makes its own Compute.
  const Kernel kernel = [function, compute = UserFunction::Compute()](const KernelInput& input) mutable {
    if (!compute) compute = function->make_compute(numbered_fields(types_of(input.arguments)));
    return compute_rows(
        *function, compute, {{input.arguments.begin(), input.arguments.end()}, input.rows},
        function->takes_nulls ? std::nullopt : rows_without_nulls(input.arguments, input.rows), input.type);
  };
  const auto scalar =
      std::make_shared<const ScalarFunction>(ScalarFunction{.name = function->name,
                                                            .kernel = kernel,
                                                            .strict = !function->takes_nulls,
                                                            .deterministic = function->deterministic});
  const bool is_table = function->kind == FunctionKind::kTable;
  return Expr::call(scalar, std::move(arguments),
                    is_table ? Type::array(function->result) : function->result);
}

AggregateCall make_user_aggregate_call(const FunctionPointer& function, std::vector<Expr> arguments) {
  if (arguments.empty()) throw Error(ErrorCode::kType, function->name + " takes at least 1 argument");
  const auto definition = std::make_shared<AggregateFunction>();
  definition->name = function->name;
  definition->accumulators.emplace_back(function.get(), [function](std::span<const Type> types) {
    return std::make_unique<UserAccumulator>(*function, numbered_fields(types));
  });
  definition->finish = [function](std::span<const Column> states, const Type& type) {
    return finish_states(*function, states[0], type);
  };
  definition->has_large_states = !function->make_accumulator;
  if (function->make_accumulator) {
    const Schema fields = numbered_fields(types_of(arguments));
    std::vector<Column> no_rows;
    for (const Field& field : fields) no_rows.push_back(Column::constant(field.type, Value(), 0));
    const auto accumulator = function->make_accumulator(fields);
    accumulator->add({.group_count = 1}, no_rows);
    definition->result_of_no_rows =
        finish_states(*function, accumulator->states({0, 1}), function->result).value_at(0);
  }
  return {function->name, std::move(arguments), function->result, definition};
}

}  // namespace jaldi
