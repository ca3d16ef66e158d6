#pragma once

#include "operators/formats/orc/orc_stripe.h"

namespace jaldi {

/// A table's columns, and for each the one that a file has for it, if any.
struct OrcMatches {
  Schema declared;
  std::vector<std::optional<OrcColumnId>> stored;
};

/// `columns` is how many may be read. `matches` and the stripe's tail must outlive the reader.
std::unique_ptr<SplitReader> make_orc_split_reader(std::shared_ptr<const OrcStripe> stripe, SplitRows rows,
                                                   const OrcMatches& matches, std::size_t columns);

}  // namespace jaldi
