#pragma once

#include "operators/formats/codecs/zstd_tables.h"

// The two loops in which Zstandard spends its time. Both give false for damage.

namespace jaldi::zstd_frame {

/// From one stream or four, which fill `out` exactly.
bool decode_literals(const HuffmanTable& table, Input input, bool has_four_streams,
                     std::span<std::uint8_t> out);

/// What a frame has yielded so far.
struct FrameOutput {
  std::uint8_t* begin;
  std::uint8_t* next;
  std::uint8_t* end;
  std::array<std::size_t, 3> recent_offsets{1, 4, 8};
};

/// Carries out `count` sequences, of which there are some, and takes from the front of `literals` what they
/// use. Those are padded as a Buffer is.
bool run_sequences(const SequenceTables& tables, Input input, std::size_t count, Input& literals,
                   FrameOutput& output);

}  // namespace jaldi::zstd_frame
