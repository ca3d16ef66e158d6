#include "planner/dag_file/step_expressions.h"

#include "operators/expression/expr_proto.h"
#include "operators/join/column_names.h"
#include "operators/scan/virtual_columns.h"
#include "operators/sort/sort_keys.h"

namespace jaldi {
namespace {

using Role = ExpressionSlot::Role;

Schema concatenate(Schema first, const Schema& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class ExpressionLists {
 public:
  explicit ExpressionLists(const ExpressionVisit& visit) : visit_(visit) {}

  void one(FieldPath path, proto::Expression* expression, const ExpressionSlot& slot) const {
    within(std::move(path), [&] { visit_(*expression, slot); });
  }

  void all(const char* field, Repeated<proto::Expression>* expressions, const ExpressionSlot& slot) const {
    for (int index = 0; index < expressions->size(); ++index)
      one({{field, index}}, expressions->Mutable(index), slot);
  }

  void constants(const char* field, Repeated<proto::Expression>* values, const Schema& columns) const {
    if (values->size() != std::ssize(columns)) {
      throw Error(ErrorCode::kInvalid, "expected " + std::to_string(columns.size()) + " of '" + field +
                                           "', one for each column, but found " +
                                           std::to_string(values->size()));
    }
    for (int index = 0; index < values->size(); ++index) {
      one({{field, index}}, values->Mutable(index), {Schema(), Role::kValue, columns[index].type});
    }
  }

  void keys(const char* field, Repeated<proto::Sort::Key>* list, const Schema& input) const {
    for (int index = 0; index < list->size(); ++index) {
      one({{field, index}, {"value"}}, list->Mutable(index)->mutable_value(), {input});
    }
  }

 private:
  const ExpressionVisit& visit_;
};

class ExpressionFinder : ExpressionLists {
 public:
  ExpressionFinder(const StepSite& site, const ExpressionVisit& visit)
      : ExpressionLists(visit), site_(site), input_(site.context.input) {}

  void find(proto::Step& step) const {
    if (step.has_values()) within({{"values"}}, [&] { find(*step.mutable_values()); });
    if (step.has_scan()) within({{"scan"}}, [&] { find(*step.mutable_scan()); });
    if (step.has_filter())
      one({{"filter"}, {"condition"}}, step.mutable_filter()->mutable_condition(), {input_});
    if (step.has_project()) within({{"project"}}, [&] { find(*step.mutable_project()); });
    if (step.has_hash_join()) within({{"hash_join"}}, [&] { find(*step.mutable_hash_join()); });
    if (step.has_aggregate()) within({{"aggregate"}}, [&] { find(*step.mutable_aggregate()); });
    for (int index = 0; index < step.expand().projection_size(); ++index) {
      within({{"expand"}, {"projection", index}},
             [&] { find(*step.mutable_expand()->mutable_projection(index)); });
    }
    if (step.has_sort()) within({{"sort"}}, [&] { keys("key", step.mutable_sort()->mutable_key(), input_); });
    if (step.has_number_ranges())
      within({{"number_ranges"}}, [&] { keys("key", step.mutable_number_ranges()->mutable_key(), input_); });
    if (step.has_window()) within({{"window"}}, [&] { find(*step.mutable_window()); });
    if (step.has_top_rows()) within({{"top_rows"}}, [&] { find_window_keys(*step.mutable_top_rows()); });
    if (step.has_merge_join()) within({{"merge_join"}}, [&] { find(*step.mutable_merge_join()); });
    if (step.has_explode())
      one({{"explode"}, {"value"}}, step.mutable_explode()->mutable_value(), {input_, Role::kColumn});
  }

 private:
  void find(proto::Values& values) const {
    const Schema columns = from_proto(values.column());
    for (int row = 0; row < values.row_size(); ++row) {
      within({{"row", row}}, [&] { constants("value", values.mutable_row(row)->mutable_value(), columns); });
    }
  }

  void find(proto::Scan& scan) const {
    const Schema partition_columns = from_proto(scan.partition_column());
    for (int index = 0; index < scan.location_size(); ++index) {
      within({{"location", index}}, [&] {
        constants("partition_value", scan.mutable_location(index)->mutable_partition_value(),
                  partition_columns);
      });
    }
    all("filter", scan.mutable_filter(), {scanned_columns(scan)});
    for (int index = 0; index < scan.key_filter_size(); ++index) {
      proto::Scan::KeyFilter& filter = *scan.mutable_key_filter(index);
      one({{"key_filter", index}, {"key"}}, filter.mutable_key(), {site_.context.edge_schema(filter.from())});
    }
  }

  template <typename Step>
  void find_window_keys(Step& step) const {
    all("partition_by", step.mutable_partition_by(), {input_});
    keys("order_by", step.mutable_order_by(), input_);
  }

  void find(proto::Window& window) const {
    find_window_keys(window);
    for (int index = 0; index < window.call_size(); ++index) {
      within({{"call", index}},
             [&] { all("argument", window.mutable_call(index)->mutable_argument(), {input_}); });
    }
  }

  void find(proto::Project& project) const {
    all("column", project.mutable_column(), {input_, Role::kColumn});
  }

  void find(proto::HashJoin& join) const {
    const Schema& build = site_.context.edge_schema(join.build());
    for (int index = 0; index < join.key_size(); ++index) {
      one({{"key", index}, {"probe"}}, join.mutable_key(index)->mutable_probe(), {input_});
      one({{"key", index}, {"build"}}, join.mutable_key(index)->mutable_build(), {build});
    }
    if (join.has_condition())
      one({{"condition"}}, join.mutable_condition(), {paired_columns(join, site_.context)});
  }

  void find(proto::Aggregate& aggregate) const {
    const bool is_final = aggregate.mode() == proto::Aggregate::FINAL;
    if (is_final && !site_.partial) return;
    const Schema& input = is_final ? site_.partial->input : input_;
    all("key", aggregate.mutable_key(), {input, Role::kColumn});
    all("measure", aggregate.mutable_measure(), {input, Role::kMeasure});
  }

  const StepSite& site_;
  const Schema& input_;
};

}  // namespace

Schema scanned_columns(const proto::Scan& scan) {
  return all_scan_columns(from_proto(scan.column()), from_proto(scan.partition_column()),
                          scan.virtual_columns());
}

Schema paired_columns(const proto::HashJoin& join, const StageContext& context) {
  Schema columns = concatenate(context.input, context.edge_schema(join.build()));
  qualify_clashing_names(columns, context.input.size(), join.build());
  return columns;
}

void for_each_expression(proto::Step& step, const StepSite& site, const ExpressionVisit& visit) {
  ExpressionFinder(site, visit).find(step);
}

void for_each_expression(proto::DagFile::Edge& edge, int index, const DagWalk& walk,
                         const ExpressionVisit& visit) {
  const ExpressionLists lists(visit);
  const Schema& input = walk.edge_schema(index);
  if (edge.has_partition_by()) lists.one({{"partition_by"}}, edge.mutable_partition_by(), {input});
  lists.keys("sort", edge.mutable_sort(), input);
  Schema keys;
  within({{"sort", 0}}, [&] {
    for (const SortKey& key : column_sort_keys(walk.file().edge(index).sort(), input))
      keys.push_back(input[key.column]);
  });
  for (int row = 0; row < edge.range().boundary_size(); ++row) {
    within({{"range"}, {"boundary", row}}, [&] {
      lists.constants("value", edge.mutable_range()->mutable_boundary(row)->mutable_value(), keys);
    });
  }
}

}  // namespace jaldi
