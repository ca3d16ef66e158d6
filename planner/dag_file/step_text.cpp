#include "planner/dag_file/step_text.h"

#include "operators/expression/expr_proto.h"
#include "operators/expression/expr_text.h"
#include "planner/dag_file/sql_lists.h"
#include "planner/dag_file/step_expressions.h"
#include "runtime/text.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

constexpr int kMostItems = 12;
constexpr std::size_t kMostExpressionBytes = 240;

/// `describe(i)` for the first few i below `count`.
std::string list_of(int count, const std::function<std::string(int)>& describe,
                    const char* separator = ", ") {
  std::string text;
  for (int index = 0; index < std::min(count, kMostItems); ++index) {
    text += (index > 0 ? separator : "") + describe(index);
  }
  if (count > kMostItems) text += separator + ("... " + std::to_string(count - kMostItems) + " more");
  return text;
}

std::string names_of(const Repeated<std::string>& names) {
  return list_of(names.size(), [&](int index) { return names[index]; });
}

std::string cut_short(std::string text) {
  if (text.size() <= kMostExpressionBytes) return text;
  std::size_t end = kMostExpressionBytes;
  while (end > 0 && !starts_character(text[end])) --end;
  return text.substr(0, end) + "...";
}

std::string with_name(const std::string& text, const std::string& name) {
  return name.empty() || text == quote_name(name) ? text : text + " AS " + quote_name(name);
}

std::string short_sql(const proto::Expression& message, const Schema& input,
                      const FunctionRegistry& functions) {
  return cut_short(to_sql(from_proto(message, input, functions),
                          [&](std::uint32_t column) { return input[column].name; }));
}

std::string order_text(const Repeated<proto::Sort::Key>& keys, const Schema& input,
                       const FunctionRegistry& functions) {
  return list_of(keys.size(), [&](int index) {
    return short_sql(keys[index].value(), input, functions) + direction_text(keys[index]);
  });
}

class StepDescriber {
 public:
  StepDescriber(const StepSite& site, const DagWalk& walk)
      : site_(site), walk_(walk), input_(site.context.input) {}

  [[nodiscard]] std::vector<std::string> lines() const {
    const proto::Step& step = site_.step;
    switch (step.operator_case()) {
      case proto::Step::kRead: return {"READ " + names_of(step.read().from())};
      case proto::Step::kValues: return {"VALUES " + count_of(step.values().row_size(), "row")};
      case proto::Step::kScan: return describe(step.scan());
      case proto::Step::kFilter: return {"FILTER " + sql(step.filter().condition(), input_)};
      case proto::Step::kProject: return {"PROJECT " + columns(step.project().column())};
      case proto::Step::kExpand:
        return {"EXPAND to " + count_of(step.expand().projection_size(), "projection")};
      case proto::Step::kLimit: return {describe(step.limit())};
      case proto::Step::kHashJoin: return {describe(step.hash_join())};
      case proto::Step::kAggregate: return {describe(step.aggregate())};
      case proto::Step::kSort: return {describe(step.sort())};
      case proto::Step::kResult: return {"RESULT " + input_names(0, std::ssize(input_))};
      case proto::Step::kWrite: return {describe(step.write())};
      case proto::Step::kExplode: return {describe(step.explode())};
      case proto::Step::kMergeJoin: return {describe(step.merge_join())};
      case proto::Step::kNumberRanges:
        return {"SAMPLE " + count_of(step.number_ranges().ranges(), "range") + " OF " +
                order_text(step.number_ranges().key(), input_, walk_.functions())};
      case proto::Step::kWindow: return {describe(step.window())};
      case proto::Step::kTopRows:
        return {"TOP " + count_of(step.top_rows().rows(), "row") + " OF " + window_text(step.top_rows())};
      case proto::Step::kScript: return {describe(step.script())};
      case proto::Step::kCustom: return {step.custom().name()};
      case proto::Step::OPERATOR_NOT_SET: break;
    }
    return {};
  }

 private:
  [[nodiscard]] std::string sql(const proto::Expression& message, const Schema& input) const {
    return short_sql(message, input, walk_.functions());
  }

  [[nodiscard]] std::string columns(const Repeated<proto::Expression>& list) const {
    if (list.empty()) return "no columns";
    return list_of(list.size(),
                   [&](int index) { return with_name(sql(list[index], input_), list[index].name()); });
  }

  [[nodiscard]] std::string input_names(std::ptrdiff_t first, std::ptrdiff_t end) const {
    first = std::max<std::ptrdiff_t>(first, 0);
    end = std::min(end, std::ssize(input_));
    return list_of(static_cast<int>(end - first), [&](int index) { return input_[first + index].name; });
  }

  [[nodiscard]] std::vector<std::string> describe(const proto::Scan& scan) const {
    std::string line = "SCAN ";
    line += scan.table().empty() && !scan.location().empty() ? scan.location(0).path() : scan.table();
    line += " (" + scan.format().name();
    if (!scan.partition_column().empty()) line += ", " + count_of(scan.location_size(), "partition");
    if (scan.has_bucket_filter()) {
      line += ", " + std::to_string(scan.bucket_filter().keep_size()) + " of " +
              count_of(scan.bucket_filter().buckets(), "bucket");
    }
    if (scan.buckets() > 0) line += ", " + count_of(scan.buckets(), "bucket");
    if (!scan.sorted_by().empty()) {
      line += ", merged by " + list_of(scan.sorted_by_size(), [&](int index) {
                return scan.sorted_by(index).name() + (scan.sorted_by(index).descending() ? " DESC" : "");
              });
    }
    line += ")";
    if (!scan.select().column().empty()) line += " " + names_of(scan.select().column());
    std::vector<std::string> lines{line};
    if (!scan.filter().empty()) {
      const Schema columns = scanned_columns(scan);
      const auto term = [&](int index) {
        const std::string text = sql(scan.filter(index), columns);
        return scan.filter_size() > 1 && scan.filter(index).call().function() == calls::kOr ? "(" + text + ")"
                                                                                            : text;
      };
      lines.push_back("  WHERE " + list_of(scan.filter_size(), term, " AND "));
    }
    for (const auto& filter : scan.key_filter()) {
      lines.push_back("  KEY_FILTER " + filter.column() + " among " +
                      sql(filter.key(), site_.context.edge_schema(filter.from())) + " of " + filter.from());
    }
    return lines;
  }

  [[nodiscard]] std::string describe(const proto::Script& script) const {
    const auto name = [&](int index) { return quote_name(script.column(index).name()); };
    return "TRANSFORM " + input_names(0, std::ssize(input_)) + " USING '" + script.command() + "'" +
           (script.column().empty() ? "" : " AS " + list_of(script.column_size(), name));
  }

  [[nodiscard]] std::string describe(const proto::Explode& explode) const {
    std::string line = (explode.outer() ? "EXPLODE OUTER " : "EXPLODE ") + sql(explode.value(), input_);
    line = explode.column().empty() ? with_name(line, explode.value().name())
                                    : line + " AS " + names_of(explode.column());
    return explode.position().empty() ? line : line + " AT " + quote_name(explode.position());
  }

  [[nodiscard]] static std::string describe(const proto::Limit& limit) {
    const std::string offset = limit.offset() > 0 ? " OFFSET " + std::to_string(limit.offset()) : "";
    return "LIMIT " + std::to_string(limit.rows()) + offset;
  }

  [[nodiscard]] std::string strategy_of(const proto::HashJoin& join) const {
    if (join.key().empty()) return "NESTED_LOOP_JOIN";
    const auto& edge = walk_.file().edge(walk_.find_edge(join.build(), site_.vertex));
    if (edge.kind() == proto::BROADCAST) return "MAP_JOIN";
    if (site_.step.has_merge_join()) return edge.kind() == proto::ONE_TO_ONE ? "SMB_JOIN" : "SHUFFLE_JOIN";
    const bool scans_buckets = walk_.file().vertex(site_.vertex).step(0).scan().buckets() > 0;
    const bool is_bucketed = edge.kind() == proto::ONE_TO_ONE || (edge.has_hive_bucket() && scans_buckets);
    return is_bucketed ? "BUCKET_MAP_JOIN" : "SHUFFLE_JOIN";
  }

  [[nodiscard]] std::string describe(const proto::HashJoin& join) const {
    std::string line = strategy_of(join) + " " + proto::HashJoin::Type_Name(join.type());
    if (site_.step.has_merge_join() && !line.starts_with("SMB")) line += " MERGED";
    line += (join.null_aware() ? " NULL_AWARE with " : " with ") + join.build();
    const auto equality = [&](int index) {
      const auto& key = join.key(index);
      return sql(key.probe(), input_) + (key.null_safe() ? " <=> " : " = ") +
             sql(key.build(), site_.context.edge_schema(join.build()));
    };
    if (!join.key().empty()) line += " ON " + list_of(join.key_size(), equality, " AND ");
    if (join.has_condition()) line += " WHERE " + sql(join.condition(), paired_columns(join, site_.context));
    return line;
  }

  template <typename Step>
  [[nodiscard]] std::string window_text(const Step& step) const {
    std::vector<std::string> clauses;
    if (!step.partition_by().empty()) clauses.push_back("PARTITION BY " + columns(step.partition_by()));
    if (!step.order_by().empty())
      clauses.push_back("ORDER BY " + order_text(step.order_by(), input_, walk_.functions()));
    return "(" + join(clauses, " ") + ")";
  }

  [[nodiscard]] std::string describe(const proto::Window& window) const {
    const auto call_text = [&](int index) {
      const proto::Window::Call& call = window.call(index);
      return with_name(
          call.function() + "(" + (call.argument().empty() ? "" : columns(call.argument())) + ")",
          call.name());
    };
    return "WINDOW " + list_of(window.call_size(), call_text) + " OVER " + window_text(window);
  }

  [[nodiscard]] std::string describe(const proto::Aggregate& aggregate) const {
    const bool is_final = aggregate.mode() == proto::Aggregate::FINAL;
    const int keys = aggregate.key_size();
    const auto measure = [&](int index) {
      const proto::Call& call = aggregate.measure(index).call();
      const auto argument = [&](int position) {
        // A FINAL aggregate finishes the calls that were made on the PARTIAL one's input.
        if (!is_final) return sql(call.arguments(position), input_);
        return site_.partial ? sql(call.arguments(position), site_.partial->input) : "...";
      };
      const std::string arguments = call.arguments().empty() ? "*" : list_of(call.arguments_size(), argument);
      return with_name(call.function() + "(" + arguments + ")", aggregate.measure(index).name());
    };
    std::string line = "AGGREGATE";
    if (aggregate.mode() != proto::Aggregate::COMPLETE)
      line += " " + proto::Aggregate::Mode_Name(aggregate.mode());
    if (!aggregate.measure().empty()) line += " " + list_of(aggregate.measure_size(), measure);
    if (keys > 0) line += " BY " + (is_final ? input_names(0, keys) : columns(aggregate.key()));
    return line;
  }

  [[nodiscard]] std::string describe(const proto::Sort& sort) const {
    const std::string limit = sort.has_limit() ? " LIMIT " + std::to_string(sort.limit()) : "";
    return "SORT BY " + order_text(sort.key(), input_, walk_.functions()) + limit +
           (sort.ranges() > 0 ? " into ranges" : "");
  }

  [[nodiscard]] std::string describe(const proto::Write& write) const {
    std::string line = write.overwrite() ? "OVERWRITE " : "WRITE ";
    line += (write.table().empty() ? write.path() : write.table()) + " (" + write.format().name();
    if (write.buckets() > 0) line += ", " + count_of(write.buckets(), "bucket");
    line += ")";
    if (!write.static_partition().empty()) line += " PARTITION " + write.static_partition();
    if (write.partition_columns() > 0) {
      line += " PARTITIONED BY " +
              input_names(std::ssize(input_) - write.partition_columns(), std::ssize(input_));
    }
    return line;
  }

  const StepSite& site_;
  const DagWalk& walk_;
  const Schema& input_;
};

}  // namespace

std::vector<std::string> describe_step(const StepSite& site, const DagWalk& walk) {
  return StepDescriber(site, walk).lines();
}

bool feeds_only_key_filters(const std::string& producer, const proto::DagFile::Vertex& consumer) {
  const auto filters = [&](const proto::Step& step) {
    return std::ranges::count(step.scan().key_filter(), producer, &proto::Scan::KeyFilter::from) > 0;
  };
  const auto joins = [&](const proto::Step& step) {
    return join_of(step) && join_of(step)->build() == producer;
  };
  return std::ranges::any_of(consumer.step(), filters) && std::ranges::none_of(consumer.step(), joins);
}

std::string describe_routing(int index, const DagWalk& walk) {
  const auto& edge = walk.file().edge(index);
  const Schema& columns = walk.edge_schema(index);
  std::string text;
  if (!edge.key().empty()) text = "by " + names_of(edge.key());
  if (edge.has_hive_bucket()) text += " into " + count_of(edge.hive_bucket().buckets(), "bucket");
  if (edge.has_partitioner()) text += (text.empty() ? "with " : " with ") + edge.partitioner().name();
  if (edge.has_partition_by()) text = "to task " + short_sql(edge.partition_by(), columns, walk.functions());
  if (edge.has_range()) text = "into " + count_of(edge.range().boundary_size() + 1, "range");
  if (edge.sort().empty()) return text;
  return text + (text.empty() ? "" : ", ") + "sorted by " +
         order_text(edge.sort(), columns, walk.functions());
}

}  // namespace jaldi
