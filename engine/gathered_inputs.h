#pragma once

#include <span>

#include "engine/registry.h"

namespace jaldi {

namespace proto {
class Dag;
}

/// A factory of `factory`'s processors for a vertex with these incoming edges. They see each group of edges
/// as one input, and get the rows of a sorted input in order, by one driver. The scheduler need know of
/// neither. Throws DagError for a group that does not hold together.
Registry::ProcessorFactory with_gathered_inputs(const Registry::ProcessorFactory& factory,
                                                const proto::Dag& dag, std::span<const std::size_t> edges);

}  // namespace jaldi
