#pragma once

#include "operators/aggregate/accumulator.h"

namespace jaldi {

/// Shows `inner` one argument of a call, as NULL wherever the first of the others is.
std::unique_ptr<Accumulator> on_one_argument(std::size_t index, std::unique_ptr<Accumulator> inner);

template <std::size_t kIndex, MakeAccumulator kMake>
std::unique_ptr<Accumulator> make_on_argument(std::span<const Type> types) {
  return on_one_argument(kIndex, kMake(types.subspan(kIndex, 1)));
}

/// Keeps a value that is not NULL.
std::unique_ptr<Accumulator> make_any_value(std::span<const Type> types);

/// Keeps an argument that is the same for a whole group, such as a percentile's fraction, for the finish.
template <std::size_t kIndex>
inline constexpr MakeAccumulator kKeepParameter = make_on_argument<kIndex, make_any_value>;

}  // namespace jaldi
