#include "engine/dag_run.h"

#include <deque>
#include <ranges>

#include "engine/dag.pb.h"
#include "engine/dag_graph.h"
#include "engine/gathered_inputs.h"
#include "engine/scheduler/recovery.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

template <typename Factory>
const Factory& find_factory(const std::map<std::string, Factory>& factories, const std::string& name,
                            const DagError::Place& place, const std::string& owner) {
  if (const auto found = factories.find(name); found != factories.end()) return found->second;
  std::vector<std::string> names;
  for (const auto& entry : factories) names.push_back(entry.first);
  throw DagError(place, "unknown " + place.field + " '" + name + "' in " + owner,
                 suggest_closest(name, names), ErrorCode::kUnknownName);
}

Movement movement_of(const proto::Edge& edge) {
  if (edge.kind() == proto::BROADCAST) return Movement::kBroadcast;
  return edge.kind() == proto::ONE_TO_ONE ? Movement::kOneToOne : Movement::kScatterGather;
}

Transport least_transport(const Settings& settings) {
  if (equals_ignoring_case(settings.get(settings::kEngine), "mr")) return Transport::kPersisted;
  const bool compresses =
      settings.get(settings::kCompressIntermediate) || settings.get(settings::kCompressMapOutput);
  return compresses ? Transport::kCompressed : Transport::kPipelined;
}

}  // namespace

class DagRun::State {
 public:
  State(const proto::Dag& dag, const Registry& registry, Resources resources)
      : graph_(dag),
        context_(std::move(resources)),
        transport_(least_transport(context_.resources.settings)),
        describe_row_(registry.describe_row) {
    for (const auto& vertex : dag.vertices()) {
      vertices_.emplace_back(vertex.name(), context_,
                             ledgers_.emplace_back(ledgers_.size(), context_.timeline));
    }
    for (const auto& edge : dag.edges()) add_edge(edge, registry);
    for (const std::size_t index : graph_.order()) set_up_vertex(index, dag, registry);
  }

  RunReport run(const std::function<void()>& on_prepared) {
    if (std::exchange(has_run_, true)) throw Error(ErrorCode::kInvalid, "a DagRun runs only once");
    context_.timeline.begin();
    try {
      run_tasks();
      commit(on_prepared);
    } catch (...) {
      abort();
      rethrow_as_error("the DAG");
    }
    RunReport report{.wall_time = context_.timeline.now(), .slices = context_.timeline.take_slices()};
    const auto lock = context_.jobs.lock();
    for (VertexRun& vertex : vertices_) report.vertices.push_back(vertex.take_report(report.counters));
    for (const EdgeRun& edge : edges_) report.edges.push_back(edge.report(describe_row_));
    return report;
  }

  void cancel() { context_.jobs.fail(std::make_exception_ptr(Error(ErrorCode::kCancelled, "cancelled"))); }

  void record_time_slices() { context_.timeline.record_slices(); }

  std::vector<VertexProgress> progress() {
    std::vector<VertexProgress> progress;
    const auto lock = context_.jobs.lock();
    for (const VertexRun& vertex : vertices_) progress.push_back(vertex.progress());
    return progress;
  }

 private:
  [[nodiscard]] TaskCount task_count(std::size_t vertex) const {
    const TaskCount& tasks = graph_.vertex(vertex).tasks;
    const std::size_t pinned = context_.sizer.pinned_tasks();
    return tasks.chooser && pinned > 0 ? TaskCount{.fixed = pinned} : tasks;
  }

  void add_edge(const proto::Edge& edge, const Registry& registry) {
    const std::size_t index = edges_.size();
    const auto [from, to] = graph_.edge(index);
    ShuffleRouting routing{.keys = {edge.keys().begin(), edge.keys().end()}};
    if (edge.kind() == proto::SCATTER_GATHER) {
      const TaskCount tasks = task_count(to);
      routing.partitions = tasks.chooser ? context_.sizer.fine_partitions() : tasks.fixed;
      routing.hot_rows = static_cast<HotRows>(edge.hot_rows());
      routing.null_rejecting_keys = {edge.null_rejecting_keys().begin(), edge.null_rejecting_keys().end()};
      routing.sets_hot_keys_apart = graph_.vertex(to).treats_hot_keys;
    }
    if (edge.has_partitioner()) {
      routing.make_partitioner = std::bind_front(
          find_factory(registry.partitioners, edge.partitioner().name(),
                       {DagError::Part::kEdge, index, "partitioner"}, "the edge from '" + edge.from() + "'"),
          edge.partitioner().payload());
      routing.make_partitioner();  // A bad payload is refused before anything runs.
    }
    EdgeRun& run =
        edges_.emplace_back(movement_of(edge), edge.persisted() ? Transport::kPersisted : transport_,
                            std::move(routing), context_.jobs);
    VertexRun::connect(vertices_[from], run, vertices_[to]);
  }

  void set_up_vertex(std::size_t index, const proto::Dag& dag, const Registry& registry) {
    const proto::Vertex& vertex = dag.vertices(index);
    VertexRun& run = vertices_[index];
    const TaskCount tasks = task_count(index);
    if (tasks.chooser) {
      run.follow(vertices_[*tasks.chooser]);
    } else if (tasks.fixed > 1 && graph_.vertex(index).treats_hot_keys) {
      run.fix_task_count_but_not_layout(tasks.fixed);
    } else {
      run.fix_task_count(tasks.fixed);
    }
    run.set_processor(with_gathered_inputs(find_factory(registry.processors, vertex.processor().name(),
                                                        {DagError::Part::kVertex, index, "processor"},
                                                        "vertex '" + vertex.name() + "'"),
                                           dag, graph_.vertex(index).inputs),
                      vertex.processor().payload());
  }

  void run_tasks() {
    Retention retention(graph_, edges_);
    Recovery recovery(context_, retention);
    context_.on_vertex_done = [&retention](std::size_t vertex) { retention.on_vertex_done(vertex); };
    {
      const auto lock = context_.jobs.lock();
      for (const std::size_t index : graph_.order()) vertices_[index].start_if_sink();
    }
    for (auto failures = context_.jobs.run(); !failures.empty(); failures = context_.jobs.run()) {
      const auto lock = context_.jobs.lock();
      recovery.recover(failures);
    }
  }

  void commit(const std::function<void()>& on_prepared) {
    for (const VertexRun& vertex : vertices_) {
      if (!vertex.is_done()) internal_error("a DAG ran out of work before all its vertices had ended");
    }
    for (const std::size_t index : graph_.order()) vertices_[index].prepare_commit();
    if (on_prepared) on_prepared();
    for (const std::size_t index : graph_.order()) vertices_[index].commit();
  }

  void abort() {
    {
      const auto lock = context_.jobs.lock();
      context_.jobs.drop_if([](const JobQueue::Job& /*job*/) { return true; });
      for (VertexRun& vertex : vertices_) vertex.drop_tasks();
    }
    // Backwards, since what one vertex has prepared may rest on what an earlier one did.
    for (const std::size_t index : graph_.order() | std::views::reverse) vertices_[index].abort();
  }

  const DagGraph graph_;
  RunContext context_;
  const Transport transport_;
  const Registry::RowDescriber describe_row_;
  std::deque<EdgeRun> edges_;
  std::deque<VertexLedger> ledgers_;
  std::deque<VertexRun> vertices_;
  bool has_run_ = false;
};

DagRun::DagRun(const proto::Dag& dag, const Registry& registry, Resources resources)
    : state_(std::make_unique<State>(dag, registry, std::move(resources))) {}

DagRun::~DagRun() = default;

void DagRun::record_time_slices() { state_->record_time_slices(); }

std::vector<VertexProgress> DagRun::progress() const { return state_->progress(); }

RunReport DagRun::run(const std::function<void()>& on_prepared) { return state_->run(on_prepared); }

void DagRun::cancel() { state_->cancel(); }

}  // namespace jaldi
