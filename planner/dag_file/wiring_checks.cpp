#include "planner/dag_file/wiring_checks.h"

#include "operators/pipeline/extensions.h"
#include "operators/write/bucket_partitioner.h"

namespace jaldi {
namespace {

enum class Use { kNone, kRows, kPreparation };

StepRole role_of(const proto::Step& step, const DagWalk& walk) {
  if (step.has_custom()) return extensions_of(walk.functions()).role_of(step.custom());
  if (step.has_read() || step.has_values() || step.has_scan()) return StepRole::kSource;
  return step.has_result() || step.has_write() ? StepRole::kSink : StepRole::kTransform;
}

bool ends_in_sink(std::size_t vertex, const DagWalk& walk) {
  return role_of(*walk.file().vertex(vertex).step().rbegin(), walk) == StepRole::kSink;
}

void check_place(const proto::Step& step, StepRole role, int position, int steps) {
  if (step.operator_case() == proto::Step::OPERATOR_NOT_SET) throw FieldError({}, "a step names no operator");
  if (position == 0 && role != StepRole::kSource) {
    throw FieldError({}, "a vertex's first step must be read, scan or values");
  }
  if (position > 0 && role == StepRole::kSource) {
    throw FieldError({}, "read, scan and values can only be a vertex's first step");
  }
  if (position + 1 < steps && role == StepRole::kSink) {
    throw FieldError({}, "result and write can only be a vertex's last step");
  }
}

void note_uses(const proto::Step& step, int vertex, const DagWalk& walk, std::vector<Use>& uses) {
  const auto note = [&](FieldPath path, const std::string& producer, Use use) {
    within(std::move(path), [&] {
      // A key filter and a join can prepare from one pass over an edge.
      const Use earlier = std::exchange(uses[walk.find_edge(producer, vertex)], use);
      if (earlier == Use::kRows) {
        throw FieldError({}, "the edge from '" + producer + "' is already read by the vertex's first step",
                         "pass the rows through another vertex to have them twice");
      }
    });
  };
  for (int index = 0; index < step.read().from_size(); ++index) {
    note({{"read"}, {"from", index}}, step.read().from(index), Use::kRows);
  }
  for (int index = 0; index < step.scan().key_filter_size(); ++index) {
    note({{"scan"}, {"key_filter", index}, {"from"}}, step.scan().key_filter(index).from(),
         Use::kPreparation);
  }
  for (int index = 0; index < step.custom().from_size(); ++index) {
    note({{"custom"}, {"from", index}}, step.custom().from(index), Use::kRows);
  }
  if (const auto* join = join_of(step))
    note({{operator_name(step)}, {"build"}}, join->build(), Use::kPreparation);
}

void check_vertex(int index, const DagWalk& walk, std::vector<Use>& uses) {
  const auto& vertex = walk.file().vertex(index);
  const std::string title = "vertex '" + vertex.name() + "'";
  if (vertex.step().empty()) throw FieldError({{"name"}}, title + " has no steps");
  for (int position = 0; position < vertex.step_size(); ++position) {
    within({{"step", position}}, [&] {
      check_place(vertex.step(position), role_of(vertex.step(position), walk), position, vertex.step_size());
      note_uses(vertex.step(position), index, walk, uses);
    });
  }
  const int last = vertex.step_size() - 1;
  if (!ends_in_sink(index, walk) && walk.graph().vertex(index).outputs.empty()) {
    throw FieldError({{"name"}}, "the rows of " + title + " go nowhere",
                     "add an edge, or end with result or write");
  }
  const proto::Write& write = vertex.step(last).write();
  const std::uint32_t buckets = write.bucket_column().empty() ? write.buckets() : 0;
  if (buckets > 0 && buckets != walk.graph().vertex(index).tasks.fixed) {
    throw FieldError({{"step", last}, {"write"}, {"buckets"}},
                     title + " writes " + std::to_string(buckets) + " buckets, so it needs as many tasks");
  }
}

void check_partitioner(const proto::DagFile::Edge& edge) {
  if (edge.has_hive_bucket() + edge.has_partitioner() + edge.has_partition_by() + edge.has_range() > 1) {
    throw FieldError({}, "an edge can have only one of hive_bucket, partitioner, partition_by and range");
  }
  if (!edge.key().empty() && (edge.has_partition_by() || edge.has_range())) {
    throw FieldError({{"key", 0}}, "an edge with partition_by or range has no use for keys");
  }
  if (edge.has_range() && edge.sort().empty())
    throw FieldError({{"range"}}, "range needs the edge to have a sort");
}

void check_edge(int index, const DagWalk& walk, Use use) {
  const auto& edge = walk.file().edge(index);
  if (use == Use::kNone)
    throw FieldError({}, "no step of '" + edge.to() + "' reads the edge from '" + edge.from() + "'");
  if (!edge.key().empty() && edge.kind() != proto::SCATTER_GATHER) {
    throw FieldError({{"key", 0}}, "only a SCATTER_GATHER edge has keys");
  }
  check_partitioner(edge);
  if (!edge.has_hive_bucket()) return;
  within({{"hive_bucket"}}, [&] {
    if (edge.key().empty()) throw FieldError({}, "hive_bucket needs the edge to have keys");
    make_hive_bucket_partitioner(edge.hive_bucket().SerializeAsString());
  });
}

}  // namespace

void check_wiring(const DagWalk& walk) {
  std::vector<Use> uses(walk.file().edge_size());
  for (int vertex = 0; vertex < walk.file().vertex_size(); ++vertex) {
    within({{"vertex", vertex}}, [&] { check_vertex(vertex, walk, uses); });
  }
  for (int edge = 0; edge < walk.outline().edges_size(); ++edge) {
    if (!ends_in_sink(walk.graph().edge(edge).from, walk)) continue;
    throw FieldError({{"edge", walk.written_edge(edge)}, {"from"}},
                     "'" + walk.outline().edges(edge).from() +
                         "' ends with result or write, so it has no rows for an edge");
  }
  for (int edge = 0; edge < walk.file().edge_size(); ++edge) {
    within({{"edge", edge}}, [&] { check_edge(edge, walk, uses[edge]); });
  }
}

}  // namespace jaldi
