#include "planner/compiler/plan_compiler.h"

#include <algorithm>

#include "operators/expression/expr_proto.h"
#include "runtime/overloaded.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

// Compiles the input of a node that passes its input's columns on.
RowStream compile_input(const Plan& plan, ColumnSet needed, Compilation& compilation) {
  needed.merge(used_columns(plan.node()));
  return compile_plan(plan.input(), needed, compilation);
}

RowStream compile_values(const plan::Values& values, Compilation& compilation) {
  RowStream stream = compilation.builder.add_vertex("values");
  proto::Values& step = *compilation.builder.add_step(stream).mutable_values();
  UniqueNames names;
  Schema schema;
  for (const ColumnId id : values.columns) {
    schema.push_back({names.claim(compilation.columns.name(id)), compilation.columns.type(id)});
    stream.columns.push_back({id, schema.back().name});
  }
  to_proto(schema, *step.mutable_column());
  for (const std::vector<Expr>& row : values.rows) {
    proto::Values::Row& message = *step.add_row();
    for (const Expr& value : row) *message.add_value() = to_proto(value);
  }
  return stream;
}

RowStream compile_filter(const Plan& plan, const Expr& condition, const ColumnSet& needed,
                         Compilation& compilation) {
  if (plan.input().as<plan::Scan>() && condition.is_deterministic())
    return compile_scan(plan, needed, compilation);
  RowStream stream = compile_input(plan, needed, compilation);
  *compilation.builder.add_step(stream).mutable_filter()->mutable_condition() =
      to_proto(stream.positioned(condition));
  return stream;
}

RowStream compile_project(const Plan& plan, std::vector<plan::Assignment> added, const ColumnSet& needed,
                          Compilation& compilation) {
  std::erase_if(added, [&](const plan::Assignment& column) { return !needed.contains(column.id); });
  ColumnSet read = needed;
  for (const plan::Assignment& column : added) add_columns(column.value, read);
  RowStream stream = compile_plan(plan.input(), read, compilation);
  std::vector<plan::Assignment> columns = compilation.builder.kept_columns(stream, needed);
  columns.insert(columns.end(), added.begin(), added.end());
  compilation.builder.project(stream, columns);
  return stream;
}

RowStream compile_expand(const Plan& plan, const plan::Expand& expand, const ColumnSet& needed,
                         Compilation& compilation) {
  RowStream stream = compile_input(plan, needed, compilation);
  const RowStream input = stream;
  std::erase_if(stream.columns, [&](const StreamColumn& column) { return !needed.contains(column.id); });
  const std::size_t kept = stream.columns.size();
  for (const ColumnId id : expand.columns) stream.columns.push_back({id, compilation.columns.name(id)});
  UniqueNames names;
  for (StreamColumn& column : stream.columns) column.name = names.claim(column.name);

  proto::Expand& step = *compilation.builder.add_step(stream).mutable_expand();
  for (const std::vector<Expr>& values : expand.projections) {
    proto::Project& projection = *step.add_projection();
    for (std::size_t i = 0; i < stream.columns.size(); ++i) {
      const Expr value = i < kept ? compilation.columns.reference(stream.columns[i].id) : values[i - kept];
      *projection.add_column() = to_proto(input.positioned(value), stream.columns[i].name);
    }
  }
  return stream;
}

RowStream compile_explode(const Plan& plan, const plan::Explode& explode, const ColumnSet& needed,
                          Compilation& compilation) {
  RowStream stream = compile_input(plan, needed, compilation);
  proto::Explode& step = *compilation.builder.add_step(stream).mutable_explode();
  *step.mutable_value() = to_proto(stream.positioned(explode.list));
  step.set_outer(explode.outer);
  UniqueNames names;
  for (const StreamColumn& column : stream.columns) names.claim(column.name);
  const auto add_column = [&](ColumnId id) {
    return stream.columns.emplace_back(id, names.claim(compilation.columns.name(id))).name;
  };
  if (explode.position) step.set_position(add_column(*explode.position));
  for (const ColumnId id : explode.columns) step.add_column(add_column(id));
  compilation.builder.keep(stream, needed);
  return stream;
}

RowStream compile_sort(const Plan& plan, std::optional<std::uint64_t> limit, const ColumnSet& needed,
                       Compilation& compilation) {
  const std::vector<plan::SortKey>& keys = plan.as<plan::Sort>()->keys;
  ColumnSet carried = needed;
  carried.merge(used_columns(plan.node()));
  RowStream stream = compile_plan(plan.input(), carried, compilation);
  compilation.builder.keep(stream, carried);
  if (limit && stream.has_many_tasks) sort_stream(stream, keys, limit, compilation);
  stream = compilation.builder.gather(stream, "sort");
  sort_stream(stream, keys, limit, compilation);
  return stream;
}

RowStream compile_limit(const Plan& plan, const plan::Limit& limit, const ColumnSet& needed,
                        Compilation& compilation) {
  const Plan& input = plan.input();
  // Projections go above the limit, so that it meets the sort beneath them.
  if (input.as<plan::Project>()) {
    return compile_plan(input.with_inputs({plan.with_inputs({input.input()})}), needed, compilation);
  }
  const std::uint64_t end = limit.offset + std::min(limit.rows, UINT64_MAX - limit.offset);
  const bool is_top = input.as<plan::Sort>() != nullptr;
  RowStream stream =
      is_top ? compile_sort(input, end, needed, compilation) : compile_plan(input, needed, compilation);
  if (stream.has_many_tasks) compilation.builder.add_step(stream).mutable_limit()->set_rows(end);
  stream = compilation.builder.gather(stream, "limit");
  if (!is_top || limit.offset > 0) {
    proto::Limit& step = *compilation.builder.add_step(stream).mutable_limit();
    step.set_rows(limit.rows);
    step.set_offset(limit.offset);
  }
  for (StreamColumn& column : stream.columns) column.origins.clear();
  return stream;
}

RowStream compile_union(const Plan& plan, const plan::UnionAll& all, Compilation& compilation) {
  DagBuilder& builder = compilation.builder;
  std::vector<RowStream> inputs;
  for (const ColumnIds& ids : all.input_columns) {
    inputs.push_back(compile_plan(plan.input(inputs.size()), {ids.begin(), ids.end()}, compilation));
    std::vector<plan::Assignment> columns;
    for (const ColumnId id : ids)
      columns.push_back({all.columns[columns.size()], compilation.columns.reference(id)});
    builder.project(inputs.back(), columns);
  }
  RowStream stream = builder.add_vertex("union");
  builder.vertex(stream).set_tasks(1);
  for (const StreamColumn& column : inputs.front().columns)
    stream.columns.push_back({column.id, column.name});
  proto::Read& read = *builder.add_step(stream).mutable_read();
  for (const RowStream& input : inputs) {
    read.add_from(builder.vertex(input).name());
    builder.connect(input, stream, proto::SCATTER_GATHER);
    for (std::size_t i = 0; i < stream.columns.size(); ++i)
      std::ranges::copy(input.columns[i].origins, std::back_inserter(stream.columns[i].origins));
  }
  return stream;
}

const RowStream& shared_producer(const Plan& plan, const plan::Shared& shared, Compilation& compilation) {
  if (const auto known = compilation.shared.find(shared.label); known != compilation.shared.end())
    return known->second;
  RowStream stream = compile_input(plan, {}, compilation);
  std::vector<plan::Assignment> columns;
  for (const ColumnId id : shared.columns) columns.push_back({id, compilation.columns.reference(id)});
  compilation.builder.project(stream, columns);
  return compilation.shared[shared.label] = std::move(stream);
}

// Its columns have no origins, so that no consumer's join filters the scans that serve them all.
RowStream compile_shared(const Plan& plan, const plan::Shared& shared, Compilation& compilation) {
  DagBuilder& builder = compilation.builder;
  const RowStream& producer = shared_producer(plan, shared, compilation);
  RowStream stream = builder.add_vertex("shared");
  ColumnMap own_ids;
  for (std::size_t i = 0; i < shared.columns.size(); ++i) {
    stream.columns.push_back({shared.columns[i], producer.columns[i].name});
    own_ids[producer.columns[i].id] = shared.columns[i];
  }
  proto::Read& read = *builder.add_step(stream).mutable_read();
  read.add_from(builder.vertex(producer).name());
  if (!producer.is_sorted && !producer.is_distributed) {
    builder.vertex(stream).set_tasks(1);
    builder.connect(producer, stream, proto::SCATTER_GATHER);
    return stream;
  }
  builder.connect(producer, stream, proto::ONE_TO_ONE);
  read.set_ordered(producer.is_sorted);
  stream.is_sorted = producer.is_sorted;
  stream.is_distributed = producer.is_distributed;
  stream.has_many_tasks = producer.has_many_tasks;
  if (std::ranges::all_of(producer.hashed_by, [&](ColumnId id) { return own_ids.contains(id); })) {
    for (const ColumnId id : producer.hashed_by) stream.hashed_by.push_back(own_ids[id]);
  }
  return stream;
}

}  // namespace

std::uint32_t Compilation::shuffle_tasks() const {
  return static_cast<std::uint32_t>(std::max<std::int64_t>(0, resources.settings.get(settings::kReducers)));
}

RowStream compile_plan(const Plan& plan, const ColumnSet& needed, Compilation& compilation) {
  return std::visit(
      Overloaded{
          [&](const plan::Scan& /*scan*/) { return compile_scan(plan, needed, compilation); },
          [&](const plan::Values& values) { return compile_values(values, compilation); },
          [&](const plan::Filter& filter) {
            return compile_filter(plan, filter.condition, needed, compilation);
          },
          [&](const plan::Project& project) {
            return compile_project(plan, project.columns, needed, compilation);
          },
          [&](const plan::Expand& expand) { return compile_expand(plan, expand, needed, compilation); },
          [&](const plan::Explode& explode) { return compile_explode(plan, explode, needed, compilation); },
          [&](const plan::Distribute& /*distribute*/) {
            return compile_distribute(plan, needed, compilation);
          },
          [](const plan::Branches& /*branches*/) -> RowStream { internal_error("branches yield no rows"); },
          [&](const plan::Window& /*window*/) { return compile_window(plan, needed, compilation); },
          [&](const plan::Script& /*script*/) { return compile_script(plan, compilation); },
          [&](const plan::Shared& shared) { return compile_shared(plan, shared, compilation); },
          [&](const plan::Join& /*join*/) { return compile_join(plan, needed, compilation); },
          [&](const plan::Aggregate& /*aggregate*/) { return compile_aggregate(plan, compilation); },
          [&](const plan::Sort& /*sort*/) { return compile_sort(plan, std::nullopt, needed, compilation); },
          [&](const plan::Limit& limit) { return compile_limit(plan, limit, needed, compilation); },
          [&](const plan::UnionAll& all) { return compile_union(plan, all, compilation); },
      },
      plan.node());
}

void sort_stream(RowStream& stream, const std::vector<plan::SortKey>& keys,
                 std::optional<std::uint64_t> limit, Compilation& compilation) {
  proto::Sort& step = *compilation.builder.add_step(stream).mutable_sort();
  for (const plan::SortKey& key : keys) {
    proto::Sort::Key& message = *step.add_key();
    *message.mutable_value() = to_proto(stream.positioned(compilation.columns.reference(key.column)));
    message.set_descending(key.descending);
    message.set_nulls_first(key.nulls_first);
  }
  if (limit) step.set_limit(*limit);
  stream.is_sorted = true;
  stream.sorted_columns = stream.columns.size();
}

}  // namespace jaldi
