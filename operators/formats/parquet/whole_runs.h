#pragma once

#include <cstddef>
#include <cstdint>

// The quick way through Parquet's mix of repeated and bit-packed runs. Sorted or clustered values make runs
// of about ten, of a kind that no branch predictor can foresee. Each function takes whole runs for as long as
// they are ordinary, and leaves the rest, and any damage, to HybridDecoder.

namespace jaldi {

/// The bytes are padded as a Buffer is.
struct HybridStream {
  const std::uint8_t* next = nullptr;
  const std::uint8_t* end = nullptr;
  std::uint32_t width = 0;
  /// How many have been passed.
  std::uint32_t runs = 0;
};

/// These two return the number of values, which is at most `most`. `out` is padded as a Buffer is.
std::size_t decode_whole_runs(HybridStream& stream, std::size_t most, std::uint32_t* out);
std::size_t skip_whole_runs(HybridStream& stream, std::size_t most);

}  // namespace jaldi
