#pragma once

#include "operators/formats/positions.h"

// The loops of presence.h. They read and write up to Buffer::kPadding bytes past what they are asked for.

namespace jaldi {

/// Gives each valid row the next of `values`, and the others `filler`.
void spread_words(const std::uint32_t* values, const std::uint64_t* validity, std::size_t rows,
                  std::uint32_t filler, std::uint32_t* out);
void spread_words(const std::uint64_t* values, const std::uint64_t* validity, std::size_t rows,
                  std::uint64_t filler, std::uint64_t* out);

/// For `rows`, which are no range, writes their bits of `bitmap` to `validity`, and for each one that is set,
/// the number of set bits before it to `out`. `ranks` has that number for the first bit of each word. Returns
/// how many were set.
std::size_t rank_rows(const std::uint32_t* bitmap, const std::uint32_t* ranks, const Positions& rows,
                      std::uint64_t* validity, std::uint32_t* out);

}  // namespace jaldi
