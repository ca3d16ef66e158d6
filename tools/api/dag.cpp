#include "tools/api/dag_data.h"

namespace jaldi::api {
namespace {

proto::DagFile::Edge& add_edge(proto::DagFile& file, const Producer& from, const Vertex& to,
                               proto::EdgeKind kind, const auto& options) {
  proto::DagFile::Edge& edge = *file.add_edge();
  edge.set_from(from.name());
  edge.set_to(to.name());
  edge.set_kind(kind);
  edge.set_persisted(options.persisted);
  for (const std::string& key : options.sort) edge.add_sort()->set_sql(key);
  return edge;
}

/// Keeps the code, and makes the message refer to it.
template <typename Code>
void refer_to(const Code& code, const std::string& label, std::vector<Code>& list, auto& message) {
  message.set_name(UnnamedCode::name_for(label));
  message.set_payload(std::to_string(list.size()));
  list.push_back(code);
}

}  // namespace

Dag::Dag(const std::string& name) : data_(std::make_unique<Data>()) { data_->file.set_name(name); }

Dag::Dag(const Dag& other) : data_(std::make_unique<Data>(*other.data_)) {}

Dag& Dag::operator=(const Dag& other) {
  data_ = std::make_unique<Data>(*other.data_);
  return *this;
}

Dag::~Dag() = default;

Vertex Dag::vertex(const std::string& name, const Steps& steps, std::uint32_t tasks) {
  proto::DagFile::Vertex& vertex = *data_->file.add_vertex();
  vertex.set_name(name);
  vertex.set_tasks(tasks);
  for (const auto& step : steps.list()) {
    proto::Step& message = *vertex.add_step() = step->message;
    if (step->recipe)
      refer_to(*step->recipe, step->recipe->label, data_->code.steps, *message.mutable_custom());
  }
  return Vertex(Producer(name));
}

Producer Dag::group(const std::string& name, const std::vector<Vertex>& members) {
  proto::DagFile::Group& group = *data_->file.add_group();
  group.set_name(name);
  for (const Vertex& member : members) group.add_member(member.name());
  return Producer(name);
}

void Dag::connect(const Producer& from, const Vertex& to, const Broadcast& edge) {
  add_edge(data_->file, from, to, proto::BROADCAST, edge);
}

void Dag::connect(const Producer& from, const Vertex& to, const OneToOne& edge) {
  add_edge(data_->file, from, to, proto::ONE_TO_ONE, edge);
}

void Dag::connect(const Producer& from, const Vertex& to, const ScatterGather& edge) {
  proto::DagFile::Edge& message = add_edge(data_->file, from, to, proto::SCATTER_GATHER, edge);
  for (const std::string& key : edge.keys) message.add_key(key);
  if (edge.partitioner) {
    refer_to(*edge.partitioner, "partitioner", data_->code.partitioners, *message.mutable_partitioner());
  }
  if (edge.hive_buckets > 0) {
    message.mutable_hive_bucket()->set_version(2);
    message.mutable_hive_bucket()->set_buckets(edge.hive_buckets);
  }
  if (!edge.partition_by.empty()) message.mutable_partition_by()->set_sql(edge.partition_by);
  if (edge.by_range) message.mutable_range();
}

void Dag::set(const std::string& name, const std::string& value) {
  (*data_->file.mutable_setting())[name] = value;
}

}  // namespace jaldi::api
