#include "operators/pipeline/stage.h"

#include <algorithm>

namespace jaldi {
namespace {

[[noreturn]] void throw_no_edge(const VertexContext& vertex, const std::string& producer) {
  std::vector<std::string> producers;
  for (const InputInfo& input : vertex.inputs) producers.push_back(input.producer);
  throw Error(ErrorCode::kInvalid, "no edge leads from '" + producer + "' to '" + vertex.name + "'", {},
              suggest_closest(producer, producers));
}

}  // namespace

Demand Operator::push(const Batch& /*input*/, Emitter& /*out*/) {
  internal_error("rows pushed into a source");
}

std::unique_ptr<Operator> StageTask::make_operator(bool /*sole_driver*/) {
  throw Error(ErrorCode::kInvalid, "a source can only be a vertex's first step");
}

const Schema& StageContext::edge_schema(const std::string& producer) const {
  const auto found = edge_schemas.find(producer);
  if (found == edge_schemas.end()) throw_no_edge(vertex, producer);
  return found->second;
}

bool StageContext::is_broadcast(const std::string& producer) const {
  const auto found = std::ranges::find(vertex.inputs, producer, &InputInfo::producer);
  if (found == vertex.inputs.end()) throw_no_edge(vertex, producer);
  return found->is_broadcast;
}

}  // namespace jaldi
