// Variances and standard deviations.

#include <cmath>

#include "operators/aggregate/aggregate_function.h"
#include "operators/aggregate/functions/double_states.h"
#include "operators/aggregate/functions/one_argument.h"

namespace jaldi {
namespace {

/// Squared distances are summed from the running mean (Chan, Golub and LeVeque), which unlike a sum of
/// squares keeps its digits when the mean is large.
struct Moments {
  double count = 0;
  double sum = 0;
  double squared_distances = 0;

  void merge(const Moments& other) {
    if (count > 0 && other.count > 0) {
      const double gap = other.sum * count - sum * other.count;
      squared_distances += gap * gap / (count * other.count * (count + other.count));
    }
    count += other.count;
    sum += other.sum;
    squared_distances += other.squared_distances;
  }
};

class MomentsAccumulator final : public DoubleStates<Moments> {
 public:
  void add(const GroupedRows& rows, std::span<const Column> arguments) override {
    fold_values<double>(rows, arguments[0], make_room(rows),
                        [](Moments& moments, double value) { moments.merge({1, value, value - value}); });
  }
};

std::unique_ptr<Accumulator> make_moments(std::span<const Type> /*types*/) {
  return std::make_unique<MomentsAccumulator>();
}

// The degrees of freedom that estimating the mean uses up.
constexpr int kPopulation = 0;
constexpr int kSample = 1;

template <int kUsedUp>
std::optional<double> variance(const Moments& moments) {
  if (moments.count <= kUsedUp) return std::nullopt;
  return moments.squared_distances / (moments.count - kUsedUp);
}

template <int kUsedUp>
std::optional<double> deviation(const Moments& moments) {
  const std::optional<double> square = variance<kUsedUp>(moments);
  return square ? std::sqrt(*square) : square;
}

std::optional<double> squared_distances(const Moments& moments) {
  return moments.count > 0 ? std::optional(moments.squared_distances) : std::nullopt;
}

template <std::optional<double> (*kResult)(const Moments&)>
constexpr auto kFinish = MomentsAccumulator::finish<kResult>;

}  // namespace

AggregateFunctions variance_functions() {
  return {
      {"variance", bind_doubles, {make_moments}, kFinish<variance<kPopulation>>},
      {"var_pop", bind_doubles, {make_moments}, kFinish<variance<kPopulation>>},
      {"var_samp", bind_doubles, {make_moments}, kFinish<variance<kSample>>},
      {"std", bind_doubles, {make_moments}, kFinish<deviation<kPopulation>>},
      {"stddev", bind_doubles, {make_moments}, kFinish<deviation<kPopulation>>},
      {"stddev_pop", bind_doubles, {make_moments}, kFinish<deviation<kPopulation>>},
      {"stddev_samp", bind_doubles, {make_moments}, kFinish<deviation<kSample>>},
      {"regr_syy", bind_doubles, {make_on_argument<0, make_moments>}, kFinish<squared_distances>, {}, 2, 2},
      {"regr_sxx", bind_doubles, {make_on_argument<1, make_moments>}, kFinish<squared_distances>, {}, 2, 2},
  };
}

}  // namespace jaldi
