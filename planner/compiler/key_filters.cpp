#include "planner/compiler/key_filters.h"

#include <algorithm>
#include <map>
#include <set>

#include "operators/expression/expr_proto.h"

namespace jaldi {
namespace {

constexpr double kLargestPassingShare = 0.7;
// Each filter of a column drops less than the one before, and costs as much to build.
constexpr int kMostFiltersOfColumn = 2;

class Edges {
 public:
  explicit Edges(proto::DagFile& dag) : dag_(dag) {
    for (const auto& edge : dag.edge()) consumers_[edge.from()][edge.to()] = edge.kind();
  }

  /// False if the two cannot be joined by a broadcast edge.
  bool ensure_broadcast(const std::string& from, const std::string& to) {
    if (const auto edge = consumers_[from].find(to); edge != consumers_[from].end())
      return edge->second == proto::BROADCAST;
    if (leads_to(to, from)) return false;
    auto& edge = *dag_.add_edge();
    edge.set_from(from);
    edge.set_to(to);
    edge.set_kind(consumers_[from][to] = proto::BROADCAST);
    return true;
  }

 private:
  bool leads_to(const std::string& start, const std::string& goal) {
    std::set<std::string> seen{start};
    for (std::vector<std::string> open{start}; !open.empty();) {
      const auto& next = consumers_[open.back()];
      open.pop_back();
      for (const auto& [consumer, kind] : next) {
        if (seen.insert(consumer).second) open.push_back(consumer);
      }
    }
    return seen.contains(goal);
  }

  proto::DagFile& dag_;
  std::map<std::string, std::map<std::string, proto::EdgeKind>> consumers_;
};

}  // namespace

void KeyFilters::offer(const KeySource& source, const StreamColumn& filtered, Estimator& estimator) {
  for (const ScanOrigin& target : filtered.origins) {
    TableFiles& table = estimator.files_of(*target.scan);
    // Counts of distinct values from different footers are too rough to trust a small difference.
    const double passing_share =
        std::min(source.share, 4 * source.distinct / table.column(target.position).distinct);
    if (passing_share <= kLargestPassingShare && source.rows <= table.rows()) {
      candidates_.push_back({source, target, passing_share});
    }
  }
}

void KeyFilters::add_to(proto::DagFile& dag) {
  std::ranges::stable_sort(candidates_, {}, &Candidate::passing_share);
  Edges edges(dag);
  for (const auto& [source, target, passing_share] : candidates_) {
    const std::string& from = dag.vertex(static_cast<int>(source.vertex)).name();
    auto& vertex = *dag.mutable_vertex(static_cast<int>(target.vertex));
    proto::Scan& scan = *vertex.mutable_step(0)->mutable_scan();
    int earlier = 0;
    for (const auto& filter : scan.key_filter()) {
      if (filter.column() == target.name) earlier += filter.from() == from ? kMostFiltersOfColumn : 1;
    }
    if (earlier >= kMostFiltersOfColumn || !edges.ensure_broadcast(from, vertex.name())) continue;
    auto& filter = *scan.add_key_filter();
    filter.set_from(from);
    *filter.mutable_key() = to_proto(source.key);
    filter.set_column(target.name);
  }
}

}  // namespace jaldi
