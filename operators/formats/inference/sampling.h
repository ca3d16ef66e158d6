#pragma once

#include <absl/functional/function_ref.h>

#include "operators/formats/format.h"
#include "operators/formats/text/text_input.h"

// Chooses what inference reads: about as much as jaldi.files.sample.bytes says, spread over files and within
// them.

namespace jaldi {

struct SampledFile {
  std::string path;
  std::uint64_t bytes = 0;
};

/// The first file that has bytes comes first.
std::vector<SampledFile> choose_sampled_files(std::span<const FileStatus> data,
                                              const FormatProperties& properties);

/// The rows in about the first `bytes` of `range`.
struct Sample {
  ByteRange range;
  std::uint64_t bytes = 0;

  [[nodiscard]] std::size_t block_bytes() const { return std::min<std::uint64_t>(bytes, 256 << 10); }
};

/// The start of `body` and, if it `can_seek`, stretches up to its end. `row_start` finds the start of a row
/// soon after an offset, if it can.
std::vector<Sample> choose_samples(ByteRange body, bool can_seek, std::uint64_t bytes,
                                   absl::FunctionRef<std::optional<std::uint64_t>(std::uint64_t)> row_start);

}  // namespace jaldi
