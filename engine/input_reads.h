#pragma once

#include "engine/processor.h"
#include "runtime/sort/row_order.h"

// Phases that together do the work of one, whose input is more than a plain edge. Its drivers cannot tell.

namespace jaldi {

struct GatheredInput {
  std::string name;
  /// Positions among the vertex's edges.
  std::vector<std::size_t> edges;
  /// Without types, which only the rows tell.
  std::vector<SortKey> sort;
};

/// Reads the edges one after the other, with drivers that last through all of them.
std::unique_ptr<Task> read_concatenated(const GatheredInput& input, Phase phase);

/// Sorts the rows of all the edges, with every thread and within the budget, and gives them to one driver.
std::unique_ptr<Task> read_sorted(const GatheredInput& input, Phase phase, const VertexContext& vertex);

}  // namespace jaldi
