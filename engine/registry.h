#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "engine/processor.h"

namespace jaldi {

/// What the names in a DAG's descriptors mean. Factories get the descriptor's payload.
struct Registry {
  using ProcessorFactory =
      std::function<std::unique_ptr<Processor>(const std::string&, const VertexContext&)>;
  using PartitionerFactory = std::function<std::unique_ptr<Partitioner>(const std::string&)>;

  std::map<std::string, ProcessorFactory> processors;
  std::map<std::string, PartitionerFactory> partitioners;

  using RowDescriber = std::function<std::string(const Batch& row)>;
  /// Spells an edge's hottest key for the report. May be empty.
  RowDescriber describe_row;
};

}  // namespace jaldi
