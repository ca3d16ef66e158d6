#pragma once

#include "engine/processor.h"

// Both throw kInvalid or kType for a payload that cannot route rows.

namespace jaldi {

class FunctionRegistry;

/// From an ExpressionPartitioner message. A row whose value is NULL goes to task 0.
std::unique_ptr<Partitioner> make_expression_partitioner(const FunctionRegistry& functions,
                                                         const std::string& payload);

/// From a RangePartitioner message.
std::unique_ptr<Partitioner> make_range_partitioner(const FunctionRegistry& functions,
                                                    const std::string& payload);

}  // namespace jaldi
