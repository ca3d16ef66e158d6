// Variances and standard deviations.

#include <array>
#include <cmath>

#include "operators/aggregate/aggregate_function.h"
#include "operators/aggregate/kernels.h"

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

  /// Reads a row of a flat column of states.
  static Moments at(const Column& states, std::size_t row) {
    const auto field = [&](std::size_t index) { return states.child(index).values<double>()[row]; };
    return {field(0), field(1), field(2)};
  }
};

class MomentsAccumulator final : public Accumulator {
 public:
  [[nodiscard]] Type state_type() const override {
    return Type::structure(
        {{"count", TypeKind::kDouble}, {"sum", TypeKind::kDouble}, {"distances", TypeKind::kDouble}});
  }

  void add(const GroupedRows& rows, std::span<const Column> arguments) override {
    moments_.resize(rows.group_count);
    fold_values<double>(rows, arguments[0], moments_.data(),
                        [](Moments& moments, double value) { moments.merge({1, value, value - value}); });
  }

  void merge(const GroupedRows& rows, const Column& states) override {
    moments_.resize(rows.group_count);
    for (std::size_t row = 0; row < rows.rows; ++row) {
      moments_[rows.groups[row]].merge(Moments::at(states.base(), states.base_row(row)));
    }
  }

  Column states(GroupRange range) override {
    const auto field = [&](double Moments::* member) {
      return tabulate_column<double>(TypeKind::kDouble, range.count, {},
                                     [&](std::size_t row) { return moments_[range.first + row].*member; });
    };
    return struct_of(state_type(), std::array{field(&Moments::count), field(&Moments::sum),
                                              field(&Moments::squared_distances)});
  }

  [[nodiscard]] std::size_t allocated_bytes() const override { return bytes_of(moments_); }

 private:
  std::vector<Moments> moments_;
};

std::unique_ptr<Accumulator> make_moments(std::span<const Type> /*types*/) {
  return std::make_unique<MomentsAccumulator>();
}

Type bind_double(std::string_view name, std::vector<Expr>& arguments) {
  arguments[0] = double_argument(name, arguments[0]);
  return TypeKind::kDouble;
}

// The degrees of freedom that estimating the mean uses up.
constexpr int kPopulation = 0;
constexpr int kSample = 1;

template <int kUsedUp>
Column finish_variance(std::span<const Column> states, const Type& type) {
  const std::size_t rows = states[0].size();
  const auto is_defined = [&](std::size_t row) { return Moments::at(states[0], row).count > kUsedUp; };
  return tabulate_column<double>(type, rows, validity_from(rows, is_defined), [&](std::size_t row) {
    const Moments moments = Moments::at(states[0], row);
    return moments.squared_distances / (moments.count - kUsedUp);
  });
}

template <int kUsedUp>
Column finish_deviation(std::span<const Column> states, const Type& type) {
  const Column variances = finish_variance<kUsedUp>(states, type);
  return tabulate_column<double>(type, variances.size(), variances.parts().validity,
                                 [&](std::size_t row) { return std::sqrt(variances.values<double>()[row]); });
}

}  // namespace

AggregateFunctions variance_functions() {
  return {
      {"variance", bind_double, {make_moments}, finish_variance<kPopulation>},
      {"var_pop", bind_double, {make_moments}, finish_variance<kPopulation>},
      {"var_samp", bind_double, {make_moments}, finish_variance<kSample>},
      {"std", bind_double, {make_moments}, finish_deviation<kPopulation>},
      {"stddev", bind_double, {make_moments}, finish_deviation<kPopulation>},
      {"stddev_pop", bind_double, {make_moments}, finish_deviation<kPopulation>},
      {"stddev_samp", bind_double, {make_moments}, finish_deviation<kSample>},
  };
}

}  // namespace jaldi
