#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/run_report.h"

namespace jaldi {

/// A heading, a line for each vertex and a summary, in at most `height` lines of at most `width` columns.
/// If not all vertices fit, the running ones come first.
std::vector<std::string> progress_table(std::span<const VertexProgress> vertices,
                                        std::chrono::nanoseconds elapsed, std::size_t width,
                                        std::size_t height);

}  // namespace jaldi
