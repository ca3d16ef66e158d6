#pragma once

#include "operators/formats/orc/byte_window.h"
#include "operators/formats/orc/run_headers.h"

// Decodes ORC's run-length encodings and varints. The input is padded as a Buffer is. Throws Damage.

namespace jaldi {

/// The values that a kernel may write beyond those that are wanted.
inline constexpr std::size_t kRunSlack = kLongestRun + 16;

/// How a stream's values are encoded, and the bytes that each is given when decoded.
struct RunFormat {
  enum Scheme : std::uint8_t { kBytes, kIntegersV1, kIntegersV2 };

  Scheme scheme = kBytes;
  /// 4 or 8 for integers, which lose their higher bits.
  std::uint8_t width = 1;
  bool is_signed = false;
};

/// Decodes whole runs until it has `wanted` values or more, or the next run is not all in `in`. Returns how
/// many it has.
std::size_t decode_runs(RunFormat format, ByteWindow& in, std::size_t wanted, void* out);

/// Decodes up to `wanted` signed varints, and stops early at one that has over 8 bytes or is not all in `in`.
/// It may write 16 values too many.
std::size_t decode_short_varints(ByteWindow& in, std::size_t wanted, std::int64_t* out);

}  // namespace jaldi
