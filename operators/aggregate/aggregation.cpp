#include "operators/aggregate/aggregation.h"

#include <algorithm>
#include <unordered_map>

#include "operators/aggregate/kernels.h"

namespace jaldi {
namespace {

Column field_of(const Column& structs, std::size_t field) {
  const Column& values = structs.base().child(field);
  if (structs.is_flat()) return values;
  return structs.indices() ? Column::dictionary(values, structs.index_buffer(), structs.size())
                           : Column::repeat(values, 0, structs.size());
}

}  // namespace

Aggregation::Aggregation(std::vector<Expr> keys, std::span<const AggregateCall> measures)
    : key_types_(types_of(keys)), inputs_(std::move(keys)) {
  std::unordered_map<std::size_t, std::vector<std::size_t>> parts_by_hash;
  for (const AggregateCall& call : measures) {
    Measure measure{{call.added, &call.definition()}, call.type, state_type(call)};
    const bool shares = std::ranges::all_of(call.arguments, &Expr::is_deterministic);
    auto& similar = parts_by_hash[call.arguments.empty() ? 0 : call.arguments[0].hash()];
    std::optional<std::size_t> first_input;
    for (const AccumulatorFactory& make : measure.function->accumulators) {
      const auto same = std::ranges::find_if(similar, [&](std::size_t index) {
        const Part& part = parts_[index];
        return shares && part.make == make &&
               std::ranges::equal(inputs().subspan(part.first_input, part.argument_types.size()),
                                  call.arguments);
      });
      if (same != similar.end()) {
        measure.parts.push_back(*same);
        continue;
      }
      if (!first_input) {
        first_input = inputs_.size();
        inputs_.insert(inputs_.end(), call.arguments.begin(), call.arguments.end());
      }
      parts_.push_back(
          {make, types_of(call.arguments), *first_input, measures_.size(), measure.parts.size()});
      measure.parts.push_back(parts_.size() - 1);
      similar.push_back(parts_.size() - 1);
    }
    measures_.push_back(std::move(measure));
  }
}

Batch Aggregation::results_of_no_rows() const {
  Batch row{{}, 1};
  for (const Measure& measure : measures_) {
    row.columns.push_back(Column::constant(measure.type, measure.function->result_of_no_rows, 1));
  }
  return row;
}

Accumulators::Accumulators(const Aggregation& aggregation) : aggregation_(aggregation) {
  for (const auto& part : aggregation.parts_) parts_.push_back(part.make(part.argument_types));
}

void Accumulators::add(GroupedRows rows, const Batch& batch, Content content) {
  if (parts_.empty()) return;
  rows.by_group = few_groups_.split(rows);
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const Aggregation::Part& part = aggregation_.parts_[i];
    if (content == Content::kArguments) {
      parts_[i]->add(rows, std::span(batch.columns).subspan(part.first_input, part.argument_types.size()));
    } else {
      const Column& states = batch.columns[aggregation_.key_types_.size() + part.measure];
      const bool is_whole = aggregation_.measures_[part.measure].parts.size() == 1;
      parts_[i]->merge(rows, is_whole ? states : field_of(states, part.field));
    }
  }
}

Batch Accumulators::read(std::vector<Column> keys, GroupRange range, Content content) {
  std::vector<Column> part_states;
  for (const auto& part : parts_) part_states.push_back(part->states(range));
  Batch batch{std::move(keys), range.count};
  for (const Aggregation::Measure& measure : aggregation_.measures_) {
    std::vector<Column> states;
    for (const std::size_t part : measure.parts) states.push_back(part_states[part]);
    if (content == Content::kResults && measure.function->finish) {
      batch.columns.push_back(measure.function->finish(states, measure.type));
    } else {
      batch.columns.push_back(states.size() == 1 ? states[0] : struct_of(measure.state_type, states));
    }
  }
  return batch;
}

std::size_t Accumulators::allocated_bytes() const {
  std::size_t bytes = 0;
  for (const auto& part : parts_) bytes += part->allocated_bytes();
  return bytes;
}

}  // namespace jaldi
