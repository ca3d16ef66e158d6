#include "planner/compiler/common_scan.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>

namespace jaldi {
namespace {

bool starts_with_plain_scan(const proto::DagFile::Vertex& vertex) {
  const proto::Scan& scan = vertex.step(0).scan();
  return vertex.step(0).has_scan() && vertex.tasks() <= 1 && scan.buckets() == 0 && !scan.ordered();
}

proto::Scan without_selection(const proto::DagFile::Vertex& vertex) {
  proto::Scan scan = vertex.step(0).scan();
  scan.clear_select();
  return scan;
}

void read_instead(proto::DagFile::Vertex& vertex, proto::DagFile::Vertex& common, DagEdges& edges) {
  auto& yielded = *common.mutable_step(0)->mutable_scan()->mutable_select()->mutable_column();
  proto::Project& project = *vertex.add_step()->mutable_project();
  for (const std::string& name : vertex.step(0).scan().select().column()) {
    const auto position = std::find(yielded.begin(), yielded.end(), name) - yielded.begin();
    if (position == yielded.size()) *yielded.Add() = name;
    proto::Expression& column = *project.add_column();
    column.set_column(static_cast<std::uint32_t>(position));
    column.set_name(name);
  }
  for (int step = vertex.step_size() - 1; step > 1; --step)
    vertex.mutable_step()->SwapElements(step, step - 1);
  vertex.mutable_step(0)->mutable_read()->add_from(common.name());
  vertex.set_tasks(1);
  edges.ensure(common.name(), vertex.name(), proto::SCATTER_GATHER);
}

}  // namespace

bool scan_alike(const proto::DagFile::Vertex& first, const proto::DagFile::Vertex& second) {
  return starts_with_plain_scan(first) && starts_with_plain_scan(second) &&
         google::protobuf::util::MessageDifferencer::Equals(without_selection(first),
                                                            without_selection(second));
}

void scan_in_common(proto::DagFile::Vertex& first, proto::DagFile::Vertex& second, DagEdges& edges) {
  proto::DagFile::Vertex& common = edges.add_vertex(first.name());
  *common.add_step()->mutable_scan() = without_selection(first);
  read_instead(first, common, edges);
  read_instead(second, common, edges);
}

}  // namespace jaldi
