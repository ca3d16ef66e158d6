// Percentiles, exact and approximate, and histogram_numeric.

#include <array>
#include <cmath>

#include "operators/aggregate/aggregate_function.h"
#include "operators/aggregate/functions/distribution.h"
#include "operators/aggregate/functions/one_argument.h"
#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"

namespace jaldi {
namespace {

using enum TypeKind;

constexpr std::int32_t kDefaultBins = 10'000;

/// Its last argument, if that is an INT, limits the bins.
class Distributions final : public Summaries<Distribution> {
 public:
  void add(const GroupedRows& rows, std::span<const Column> arguments) override {
    prefetch_states(rows, make_room(rows));
    if (arguments.back().type().kind() != kInt) {
      return for_each_value<double>(rows, arguments[0], [this](GroupId group, double value) {
        change(group, [=](Distribution& numbers) { numbers.add(value); });
      });
    }
    const ColumnView<double> values(arguments[0]);
    const ColumnView<std::int32_t> bins(arguments.back());
    for (std::size_t row = 0; row < rows.rows; ++row) {
      if (!values.is_valid(row) || !bins.is_valid(row)) continue;
      if (bins[row] < 1) throw Error(ErrorCode::kData, "a histogram's number of bins must be positive");
      change(rows.groups[row], [&](Distribution& numbers) {
        numbers.limit_bins(bins[row]);
        numbers.add(values[row]);
      });
    }
  }
};

std::unique_ptr<Accumulator> make_distributions(std::span<const Type> /*types*/) {
  return std::make_unique<Distributions>();
}

void check_fraction(double fraction, bool takes_ends) {
  if (takes_ends ? fraction >= 0 && fraction <= 1 : fraction > 0 && fraction < 1) return;
  throw Error(ErrorCode::kData, std::string("a percentile must lie ") + (takes_ends ? "" : "strictly ") +
                                    "between 0 and 1, and " + std::to_string(fraction) + " does not");
}

/// The results for one fraction or an array of them. `prepare(numbers, row)` gives a function of a fraction.
template <typename Prepare>
Column percentiles_of(std::span<const Column> states, const Type& type, Prepare prepare) {
  const std::size_t rows = states[0].size();
  const bool is_list = type.is_nested();
  const Column& fractions = is_list ? states[1].child(0) : states[1];
  std::vector<double> results(is_list ? 0 : rows);
  std::vector<ListRange> lists(rows);
  Buffer validity = validity_from(rows, [&](std::size_t row) {
    Distribution numbers = Distributions::at(states[0], row);
    if (numbers.count() == 0 || states[1].is_null(row)) return false;
    const auto percentile = prepare(numbers, row);
    const auto at = [&](std::size_t index) {
      return percentile(fractions.is_null(index) ? NAN : fractions.values<double>()[index]);
    };
    if (!is_list) {
      results[row] = at(row);
      return true;
    }
    const ListRange asked = states[1].values<ListRange>()[row];
    lists[row] = {static_cast<RowId>(results.size()), asked.size};
    for (RowId i = 0; i < asked.size; ++i) results.push_back(at(asked.offset + i));
    return true;
  });
  FlatParts doubles{.values = Buffer::copy_of<double>(results)};
  if (!is_list) return Column::flat(type, rows, {.values = doubles.values, .validity = std::move(validity)});
  return Column::flat(type, rows,
                      {.values = Buffer::copy_of<ListRange>(lists),
                       .validity = std::move(validity),
                       .children = {Column::flat(kDouble, results.size(), std::move(doubles))}});
}

template <bool kInterpolates>
Column finish_exact(std::span<const Column> states, const Type& type) {
  return percentiles_of(states, type, [&](Distribution& numbers, std::size_t row) {
    numbers.sort_values();
    const bool descends =
        states.size() > 2 && !states[2].is_null(row) && states[2].values<std::int8_t>()[row];
    return [&numbers, descends, last = numbers.count() - 1](double fraction) {
      check_fraction(fraction, true);
      const auto at = [&](double rank) { return numbers.value_at_rank(descends ? last - rank : rank); };
      const double place = last * fraction, below = std::floor(place), above = std::ceil(place);
      const double high = at(above), low = kInterpolates ? at(below) : high;
      return low == high ? high : (above - place) * low + (place - below) * high;
    };
  });
}

Column finish_approximate(std::span<const Column> states, const Type& type) {
  return percentiles_of(states, type, [](Distribution& numbers, std::size_t /*row*/) {
    const double total = numbers.count();
    return [total, bins = std::move(numbers).histogram()](double fraction) {
      check_fraction(fraction, false);
      std::size_t i = 0;
      double before = 0;
      while (i + 1 < bins.size() && (before + bins[i].count) / total < fraction) before += bins[i++].count;
      if (i == 0) return bins[0].x;
      return bins[i - 1].x + (fraction * total - before) * (bins[i].x - bins[i - 1].x) / bins[i].count;
    };
  });
}

Column finish_histogram(std::span<const Column> states, const Type& type) {
  const std::size_t rows = states[0].size();
  std::vector<Bin> bins;
  FlatParts lists{.values = Buffer::of<ListRange>(rows)};
  lists.validity = validity_from(rows, [&](std::size_t row) {
    const std::vector<Bin> own = Distributions::at(states[0], row).histogram();
    lists.values.data<ListRange>()[row] = {static_cast<RowId>(bins.size()), static_cast<RowId>(own.size())};
    bins.insert(bins.end(), own.begin(), own.end());
    return !own.empty();
  });
  const auto field = [&](double Bin::* member) {
    return tabulate_column<double>(kDouble, bins.size(), {}, [&](std::size_t i) { return bins[i].*member; });
  };
  lists.children = {struct_of(type.element(), std::array{field(&Bin::x), field(&Bin::count)})};
  return Column::flat(type, rows, std::move(lists));
}

Type bind_percentile(std::string_view name, std::vector<Expr>& arguments) {
  arguments[0] = double_argument(name, arguments[0]);
  Expr& fractions = arguments[1];
  fractions = fold_if_constant(fractions.type().kind() == kArray ? make_cast(fractions, Type::array(kDouble))
                                                                 : double_argument(name, fractions));
  return fractions.type();
}

/// WITHIN GROUP's DESC is a third argument.
Type bind_directed(std::string_view name, std::vector<Expr>& arguments) {
  if (arguments.size() == 2) arguments.push_back(Expr::boolean(false));
  if (arguments[2].type().kind() != kBoolean)
    throw Error(ErrorCode::kType, std::string(name) + " takes a number and a fraction");
  return bind_percentile(name, arguments);
}

Type bind_approximate(std::string_view name, std::vector<Expr>& arguments) {
  if (arguments.size() == 2) arguments.push_back(Expr::integer(kDefaultBins));
  arguments[2] = count_argument(name, arguments[2]);
  return bind_percentile(name, arguments);
}

Type bind_histogram(std::string_view name, std::vector<Expr>& arguments) {
  arguments = {double_argument(name, arguments[0]), count_argument(name, arguments[1])};
  return Type::array(Type::structure({{"x", kDouble}, {"y", kDouble}}));
}

}  // namespace

AggregateFunctions percentile_functions() {
  const std::vector<AccumulatorFactory> plain{make_distributions, kKeepParameter<1>};
  const std::vector<AccumulatorFactory> directed{make_distributions, kKeepParameter<1>, kKeepParameter<2>};
  return {
      {"percentile", bind_percentile, plain, finish_exact<true>, {}, 2, 2, true},
      {"percentile_cont", bind_directed, directed, finish_exact<true>, {}, 2, 3, true},
      {"percentile_disc", bind_directed, directed, finish_exact<false>, {}, 2, 3, true},
      {"percentile_approx", bind_approximate, plain, finish_approximate, {}, 2, 3, true},
      {"histogram_numeric", bind_histogram, {make_distributions}, finish_histogram, {}, 2, 2, true},
  };
}

}  // namespace jaldi
