// Covariances, correlation and the least-squares line of y on x. Each takes y first.

#include <cmath>
#include <optional>

#include "operators/aggregate/aggregate_function.h"
#include "operators/aggregate/functions/double_states.h"

namespace jaldi {
namespace {

/// Sums of products of distances from the running means.
struct CoMoments {
  double count = 0;
  double mean_x = 0, mean_y = 0;
  double xx = 0, yy = 0;
  /// The same sum, rounded as Hive's corr and as its covar_pop round it.
  double xy = 0, yx = 0;

  void add(double y, double x) {
    const double gap_x = x - mean_x, gap_y = y - mean_y;
    ++count;
    mean_x += gap_x / count;
    mean_y += gap_y / count;
    if (count == 1) return;
    xx += gap_x * (x - mean_x);
    yy += gap_y * (y - mean_y);
    xy += gap_x * (y - mean_y);
    yx += gap_y * (x - mean_x);
  }

  void merge(const CoMoments& other) {
    if (count == 0 || other.count == 0) {
      if (count == 0) *this = other;
      return;
    }
    const double gap_x = other.mean_x - mean_x, gap_y = other.mean_y - mean_y;
    const double total = count + other.count, weight = count * other.count / total;
    // Unlike a weighted mean, this leaves equal means as they are, so that a constant's sums stay 0.
    mean_x += gap_x * (other.count / total);
    mean_y += gap_y * (other.count / total);
    count = total;
    xx += other.xx + gap_x * gap_x * weight;
    yy += other.yy + gap_y * gap_y * weight;
    xy += other.xy + gap_x * gap_y * weight;
    yx += other.yx + gap_x * gap_y * weight;
  }
};

class CoMomentsAccumulator final : public DoubleStates<CoMoments> {
 public:
  void add(const GroupedRows& rows, std::span<const Column> arguments) override {
    CoMoments* states = make_room(rows);
    prefetch_states(rows, states);
    const ColumnView<double> y(arguments[0]), x(arguments[1]);
    for (std::size_t row = 0; row < rows.rows; ++row) {
      if (y.is_valid(row) && x.is_valid(row)) states[rows.groups[row]].add(y[row], x[row]);
    }
  }
};

std::unique_ptr<Accumulator> make_co_moments(std::span<const Type> /*types*/) {
  return std::make_unique<CoMomentsAccumulator>();
}

using Result = std::optional<double>;
Result only_if(bool is_defined, double value) { return is_defined ? Result(value) : std::nullopt; }

Result covar_pop(const CoMoments& m) { return only_if(m.count > 0, m.yx / m.count); }
Result covar_samp(const CoMoments& m) { return only_if(m.count > 1, m.yx / (m.count - 1)); }
Result corr(const CoMoments& m) {
  return only_if(m.xx != 0 && m.yy != 0, m.xy / std::sqrt(m.yy) / std::sqrt(m.xx));
}
Result regr_sxy(const CoMoments& m) { return only_if(m.count > 0, m.xy); }
Result regr_slope(const CoMoments& m) { return only_if(m.xx != 0, m.xy / m.xx); }
Result regr_intercept(const CoMoments& m) { return only_if(m.xx != 0, m.mean_y - m.xy / m.xx * m.mean_x); }
Result regr_r2(const CoMoments& m) { return only_if(m.xx != 0, m.yy == 0 ? 1 : m.xy * m.xy / m.xx / m.yy); }

template <Result (*kResult)(const CoMoments&)>
AggregateFunction of_pairs(std::string_view name) {
  return {name, bind_doubles, {make_co_moments}, CoMomentsAccumulator::finish<kResult>, {}, 2, 2};
}

}  // namespace

AggregateFunctions covariance_functions() {
  return {of_pairs<covar_pop>("covar_pop"),
          of_pairs<covar_samp>("covar_samp"),
          of_pairs<corr>("corr"),
          of_pairs<regr_sxy>("regr_sxy"),
          of_pairs<regr_slope>("regr_slope"),
          of_pairs<regr_intercept>("regr_intercept"),
          of_pairs<regr_r2>("regr_r2")};
}

}  // namespace jaldi
