#pragma once

#include "operators/formats/orc/orc_tail.h"

namespace jaldi {

/// A declared column that a scan may read.
struct OrcColumnRequest {
  std::size_t column = 0;
  Field declared;
  /// Nothing if the file lacks it.
  std::optional<std::size_t> stored_column;
};

/// `tail` must outlive the reader.
std::unique_ptr<SplitReader> make_orc_stripe_reader(const OrcTail& tail, const OrcStripe& stripe,
                                                    std::span<const OrcColumnRequest> requests);

}  // namespace jaldi
