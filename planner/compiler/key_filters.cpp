#include "planner/compiler/key_filters.h"

#include <algorithm>
#include <map>
#include <set>

#include "operators/expression/expr_proto.h"
#include "operators/expression/logic.h"
#include "planner/compiler/common_scan.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

constexpr double kLargestPassingShare = 0.7;
// A bucket's join would otherwise start without waiting for all the other buckets' keys.
constexpr double kLargestRelayedShare = 0.25;
// So many keys cost next to nothing to collect, and may spare whole partitions.
constexpr double kCheapKeys = 100'000;
// A filter that drops little rests, so a gamble loses only the time to collect its keys.
constexpr double kRowsPerGambledKey = 8;
// The rows of a scan that two vertices share wait in memory for the later one.
constexpr double kLargestSharedShare = 0.02;
// Each filter of a column drops less than the one before, and costs as much to build.
constexpr std::size_t kMostFiltersOfColumn = 2;

bool is_partition_column(const ScanOrigin& origin) {
  const Table& table = *origin.scan->table;
  return origin.position >= table.columns.size() &&
         origin.position < table.columns.size() + table.partition_columns.size();
}

// For CAST(narrow AS wide) = key. Narrowing the keys may wrap some, which only lets more rows pass.
bool widens_integer(const Expr& value) {
  if (!value.is_call(calls::kCast) || !value.type().is_integer()) return false;
  const Expr& column = value.arguments()[0];
  return column.is_column() && column.type().is_integer() && column.type().kind() <= value.type().kind();
}

Expr value_given(const Expr& value, const Value& argument) {
  return fold_constants(
      replace_columns(value, [&](const Expr& column) { return Expr::literal(argument, column.type()); }));
}

// As one more partition column, which nothing else reads.
std::string add_computed_column(const std::vector<Expr>& values, const std::string& stem, proto::Scan& scan) {
  UniqueNames names;
  for (const auto* fields : {&scan.column(), &scan.partition_column()}) {
    for (const proto::Field& field : *fields) names.claim(field.name());
  }
  proto::Field& field = *scan.add_partition_column();
  field.set_name(names.claim(stem + "_key"));
  field.set_type(values.front().type().to_string());
  for (int i = 0; i < scan.location_size(); ++i)
    *scan.mutable_location(i)->add_partition_value() = to_proto(values[i]);
  return field.name();
}

}  // namespace

void KeyFilters::offer(const KeySource& source, const StreamColumn& filtered) {
  for (const ScanOrigin& target : filtered.origins) consider(source, target);
}

void KeyFilters::note_implied(const KeySource& source, const StreamColumn& filtered) {
  for (const ScanOrigin& target : filtered.origins) implied_.emplace_back(source.vertex, source.key, target);
}

void KeyFilters::offer(const KeySource& source, const Expr& value, const StreamColumn& filtered) {
  if (widens_integer(value)) {
    KeySource narrowed = source;
    narrowed.key = make_cast(source.key, value.arguments()[0].type());
    return offer(narrowed, filtered);
  }
  // An outer join puts NULL in place of a row that was dropped.
  if (value_given(value, Value()) != Expr::literal(Value(), value.type())) return;
  for (const ScanOrigin& target : filtered.origins) {
    if (!is_partition_column(target)) continue;
    std::vector<Expr> computed;
    for (const Partition& partition : estimator_.files_of(*target.scan).locations())
      computed.push_back(
          value_given(value, partition.values[target.position - target.scan->table->columns.size()]));
    if (!computed.empty() && std::ranges::all_of(computed, &Expr::is_literal))
      consider(source, target, std::move(computed));
  }
}

void KeyFilters::consider(const KeySource& source, const ScanOrigin& target, std::vector<Expr> computed) {
  TableFiles& table = estimator_.files_of(*target.scan);
  // Counts of distinct values from different footers are too rough to trust a small difference.
  const double passing_share =
      std::min(source.share, 4 * source.distinct / table.column(target.position).distinct);
  const bool pays = passing_share <= kLargestPassingShare && source.rows <= table.rows();
  if (is_partition_column(target)) {
    if (settings_.get(settings::kDynamicPruning) && (pays || source.rows <= kCheapKeys))
      candidates_.push_back({source, target, passing_share, false, std::move(computed)});
    return;
  }
  const bool is_allowed = settings_.get(settings::kSemijoinReduction) &&
                          (!source.is_broadcast || settings_.get(settings::kMapJoinReduction));
  const bool is_cheap = source.rows * kRowsPerGambledKey <= table.rows();
  if (is_allowed && (pays || is_cheap)) candidates_.push_back({source, target, passing_share, !pays});
}

// A correlated subquery often reads the rows of some keys, and its outer query then reads some of them again.
void KeyFilters::share_scans(proto::DagFile& dag, DagEdges& edges) {
  const auto vertex = [&](std::size_t index) -> auto& {
    return *dag.mutable_vertex(static_cast<int>(index));
  };
  for (const auto& [source, key, later] : implied_) {
    const auto is_source = [&](const Candidate& candidate) {
      return candidate.source.vertex == source && candidate.source.key == key && candidate.computed.empty() &&
             candidate.target.position == later.position;
    };
    const auto earlier = std::ranges::find_if(candidates_, [&](const Candidate& candidate) {
      const auto& first = vertex(candidate.target.vertex);
      // Any other filter of the later scan might have spared it more than sharing does.
      const auto waits_for_first = [&](const Candidate& other) {
        return other.target.vertex != later.vertex || is_source(other) ||
               edges.leads_to(first.name(), vertex(other.source.vertex).name());
      };
      return is_source(candidate) && candidate.passing_share <= kLargestSharedShare &&
             candidate.target.vertex != later.vertex && scan_alike(first, vertex(later.vertex)) &&
             !edges.leads_to(first.name(), vertex(source).name()) &&
             !edges.leads_to(vertex(later.vertex).name(), vertex(source).name()) &&
             std::ranges::all_of(candidates_, waits_for_first);
    });
    if (earlier == candidates_.end()) continue;
    Candidate common = *earlier;
    scan_in_common(vertex(common.target.vertex), vertex(later.vertex), edges);
    std::erase_if(candidates_, [&](const Candidate& other) {
      return other.target.vertex == common.target.vertex || other.target.vertex == later.vertex;
    });
    common.target.vertex = dag.vertex_size() - 1;
    candidates_.insert(candidates_.begin(), std::move(common));
  }
}

void KeyFilters::add_to(proto::DagFile& dag) {
  std::ranges::stable_sort(candidates_, {}, &Candidate::passing_share);
  DagEdges edges(dag);
  share_scans(dag, edges);
  std::map<std::pair<std::size_t, std::string>, std::set<std::size_t>> sources_of_column;
  for (const auto& [source, target, passing_share, is_gamble, computed] : candidates_) {
    std::string from = dag.vertex(static_cast<int>(source.vertex)).name();
    auto& vertex = *dag.mutable_vertex(static_cast<int>(target.vertex));
    proto::Scan& scan = *vertex.mutable_step(0)->mutable_scan();
    const bool has_all_keys = source.is_plain_scan &&
                              dag.vertex(static_cast<int>(source.vertex)).step(0).scan().key_filter().empty();
    if (is_gamble && (has_all_keys || edges.kind(from, vertex.name()) != proto::BROADCAST)) continue;
    const bool needs_relay = edges.kind(from, vertex.name()).value_or(proto::BROADCAST) != proto::BROADCAST;
    if (needs_relay && passing_share > kLargestRelayedShare && !is_partition_column(target)) continue;
    // The virtual columns are numbered after the partition columns.
    if (!computed.empty() && (scan.virtual_columns() || scan.location_size() != std::ssize(computed)))
      continue;
    std::set<std::size_t>& sources = sources_of_column[{target.vertex, target.name}];
    if (sources.size() >= kMostFiltersOfColumn || edges.leads_to(vertex.name(), from) ||
        !sources.insert(source.vertex).second)
      continue;
    if (needs_relay) from = edges.relay_of(from);
    edges.ensure(from, vertex.name(), proto::BROADCAST);
    auto& filter = *scan.add_key_filter();
    filter.set_from(from);
    *filter.mutable_key() = to_proto(source.key);
    filter.set_column(computed.empty() ? target.name : add_computed_column(computed, target.name, scan));
  }
}

}  // namespace jaldi
