// An aggregate: weighted_avg(value, weight).

#include "arrays.h"

namespace {

struct Sums {
  double weighted = 0;
  double weights = 0;
};

std::vector<Sums>& sums_of(JaldiCall* call, std::size_t group_count) {
  auto& sums = state_of<std::vector<Sums>>(call);
  if (sums.size() < group_count) sums.resize(group_count);
  call->state_bytes = sums.capacity() * sizeof(Sums);
  return sums;
}

/// Rows and saved states are both two columns of doubles.
template <bool kIsSaved>
int take_in(JaldiCall* call, const std::uint32_t* groups, std::size_t group_count, const ArrowArray* rows) {
  std::vector<Sums>& sums = sums_of(call, group_count);
  const auto* values = numbers_of<double>(*rows->children[0]);
  const auto* weights = numbers_of<double>(*rows->children[1]);
  for (std::int64_t row = 0; row < rows->length; ++row) {
    sums[groups[row]].weighted += kIsSaved ? values[row] : values[row] * weights[row];
    sums[groups[row]].weights += weights[row];
  }
  return 0;
}

int save(JaldiCall* call, std::size_t first_group, std::size_t count, ArrowArray* saved) {
  const std::vector<Sums>& sums = sums_of(call, first_group + count);
  std::vector<double> weighted, weights;
  for (std::size_t group = first_group; group < first_group + count; ++group) {
    weighted.push_back(sums[group].weighted);
    weights.push_back(sums[group].weights);
  }
  *saved = struct_array({number_array(std::move(weighted)), number_array(std::move(weights))});
  return 0;
}

int finish(JaldiCall* /*call*/, const ArrowArray* saved, ArrowArray* results) {
  const auto* weighted = numbers_of<double>(*saved->children[0]);
  const auto* weights = numbers_of<double>(*saved->children[1]);
  std::vector<double> averages;
  std::vector<std::size_t> null_rows;
  for (std::int64_t row = 0; row < saved->length; ++row) {
    if (weights[row] == 0) null_rows.push_back(row);
    averages.push_back(weighted[row] / weights[row]);
  }
  *results = number_array(std::move(averages), null_rows);
  return 0;
}

}  // namespace

const JaldiPlugin* jaldi_plugin() {
  static const JaldiAggregate aggregate{
      .signature = {"weighted_avg", "double, double", "double", "The mean of values with weights."},
      .saved_type = "struct<weighted:double, weights:double>",
      .add = take_in<false>,
      .merge = take_in<true>,
      .save = save,
      .finish = finish};
  static const JaldiPlugin plugin{
      .version = JALDI_PLUGIN_VERSION, .aggregates = &aggregate, .aggregate_count = 1};
  return &plugin;
}
