#pragma once

#include "runtime/io/warm_files.h"

// The numbers under which a Parquet file's parts are kept warm.

namespace jaldi {

inline constexpr std::uint64_t kWarmFooter = 0;
constexpr std::uint64_t warm_page_header(std::uint64_t offset) { return 2 * offset + 1; }
/// Its offset comes after a header's, and so is not 0.
constexpr std::uint64_t warm_page_body(std::uint64_t offset) { return 2 * offset; }

}  // namespace jaldi
