#include "operators/expression/expr_proto.h"
#include "operators/expression/expr_text.h"
#include "planner/dag_file/dag_source.h"
#include "tools/api/dag_data.h"
#include "tools/api/errors.h"
#include "tools/api/rows/arrow.h"

namespace jaldi::api {
namespace {

/// One built-in step, which `fill` describes.
template <typename Fill>
Steps built_in(const Fill& fill) {
  const auto step = std::make_shared<Steps::Step>();
  fill(step->message);
  return Steps(step);
}

template <typename Message>
void add_sql(const Expressions& texts, Repeated<Message>* messages) {
  for (const std::string& text : texts) messages->Add()->set_sql(text);
}

void set_format(const auto& options, proto::FileFormat* format) {
  format->set_name(options.format);
  format->mutable_properties()->insert(options.properties.begin(), options.properties.end());
}

proto::HashJoin::Type join_type(JoinType type) {
  switch (type) {
    case JoinType::kInner: break;
    case JoinType::kLeftOuter: return proto::HashJoin::PROBE_OUTER;
    case JoinType::kRightOuter: return proto::HashJoin::BUILD_OUTER;
    case JoinType::kFullOuter: return proto::HashJoin::FULL_OUTER;
    case JoinType::kLeftSemi: return proto::HashJoin::PROBE_SEMI;
    case JoinType::kLeftAnti: return proto::HashJoin::PROBE_ANTI;
  }
  return proto::HashJoin::INNER;
}

void set_join(const Producer& right, const Expressions& keys, const JoinOptions& options,
              proto::HashJoin* join) {
  join->set_build(right.name());
  join->set_type(join_type(options.type));
  add_sql(keys, join->mutable_key());
  if (!options.condition.empty()) join->mutable_condition()->set_sql(options.condition);
}

Steps aggregate(proto::Aggregate::Mode mode, const Expressions& keys, const Expressions& measures) {
  return built_in([&](proto::Step& step) {
    step.mutable_aggregate()->set_mode(mode);
    add_sql(keys, step.mutable_aggregate()->mutable_key());
    add_sql(measures, step.mutable_aggregate()->mutable_measure());
  });
}

/// The tasks of a vertex take turns at it.
struct SharedStream {
  std::unique_ptr<BatchStream> batches;
  std::mutex mutex;
  bool was_opened = false;
};

}  // namespace

Steps::Steps(detail::Recipe recipe, const std::vector<Producer>& inputs) {
  const auto step = std::make_shared<Step>(proto::Step(), std::move(recipe));
  for (const Producer& input : inputs) step->message.mutable_custom()->add_from(input.name());
  steps_.push_back(step);
}

Steps Steps::then(const Steps& more) const {
  Steps all = *this;
  all.steps_.insert(all.steps_.end(), more.steps_.begin(), more.steps_.end());
  return all;
}

Steps Steps::filter(const std::string& condition) const {
  return then(
      built_in([&](proto::Step& step) { step.mutable_filter()->mutable_condition()->set_sql(condition); }));
}

Steps Steps::project(const Expressions& columns) const {
  return then(
      built_in([&](proto::Step& step) { add_sql(columns, step.mutable_project()->mutable_column()); }));
}

Steps Steps::explode(const std::string& value) const {
  return then(built_in([&](proto::Step& step) { step.mutable_explode()->mutable_value()->set_sql(value); }));
}

Steps Steps::hash_join(const Producer& right, const Expressions& keys, const JoinOptions& options) const {
  return then(built_in([&](proto::Step& step) { set_join(right, keys, options, step.mutable_hash_join()); }));
}

Steps Steps::merge_join(const Producer& right, const Expressions& keys, const JoinOptions& options) const {
  return then(
      built_in([&](proto::Step& step) { set_join(right, keys, options, step.mutable_merge_join()); }));
}

Steps Steps::group_by(const Expressions& keys, const Expressions& measures) const {
  return then(aggregate(proto::Aggregate::COMPLETE, keys, measures));
}

Steps Steps::partial_group_by(const Expressions& keys, const Expressions& measures) const {
  return then(aggregate(proto::Aggregate::PARTIAL, keys, measures));
}

Steps Steps::final_group_by() const { return then(aggregate(proto::Aggregate::FINAL, {}, {})); }

Steps Steps::sort(const Expressions& keys, std::optional<std::uint64_t> limit) const {
  return then(built_in([&](proto::Step& step) {
    add_sql(keys, step.mutable_sort()->mutable_key());
    if (limit) step.mutable_sort()->set_limit(*limit);
  }));
}

Steps Steps::limit(std::uint64_t rows, std::uint64_t offset) const {
  return then(built_in([&](proto::Step& step) {
    step.mutable_limit()->set_rows(rows);
    step.mutable_limit()->set_offset(offset);
  }));
}

Steps Steps::step(std::string_view text) const {
  const std::string content = "vertex { step {\n" + std::string(text) + "\n} }";
  const proto::DagFile file = publicly([&] { return DagSource(content, nullptr).file(); });
  if (file.vertex_size() != 1 || file.vertex(0).step_size() != 1) {
    throw Error(ErrorCode::kSyntax, "expected one step, but found: " + std::string(text));
  }
  return then(built_in([&](proto::Step& step) { step = file.vertex(0).step(0); }));
}

Steps Steps::result() const {
  return then(built_in([](proto::Step& step) { step.mutable_result(); }));
}

Steps Steps::write(const std::string& path, const WriteOptions& options) const {
  return then(built_in([&](proto::Step& step) {
    proto::Write& write = *step.mutable_write();
    write.set_path(path);
    set_format(options, write.mutable_format());
    write.set_overwrite(options.overwrite);
    write.set_partition_columns(options.partition_columns);
  }));
}

Steps scan(const std::string& path, const ScanOptions& options) {
  return built_in([&](proto::Step& step) {
    proto::Scan& scan = *step.mutable_scan();
    scan.add_location()->set_path(path);
    set_format(options, scan.mutable_format());
    add_sql(options.columns, scan.mutable_column());
    if (!options.filter.empty()) scan.add_filter()->set_sql(options.filter);
    for (const std::string& column : options.select) scan.mutable_select()->add_column(column);
  });
}

Steps lines(const std::string& path) { return scan(path, {.format = "text"}); }

Steps read(const std::vector<Producer>& producers) {
  return built_in([&](proto::Step& step) {
    proto::Read& read = *step.mutable_read();
    for (const Producer& producer : producers) read.add_from(producer.name());
  });
}

Steps values(const Batch& rows) {
  return built_in([&](proto::Step& step) {
    to_proto(*rows.data().schema, *step.mutable_values()->mutable_column());
    for (std::size_t index = 0; index < rows.size(); ++index) {
      proto::Values::Row& row = *step.mutable_values()->add_row();
      for (const jaldi::Column& column : rows.data().rows.columns) {
        *row.add_value() = to_proto(Expr::literal(column.value_at(index), column.type()));
      }
    }
  });
}

Steps from_arrow(ArrowArrayStream* stream) {
  const auto shared = std::make_shared<SharedStream>(publicly([&] { return import_stream(stream); }));
  Names columns;
  for (const Field& field : shared->batches->schema()) {
    columns.push_back(quote_name(field.name) + " " + field.type.to_string());
  }
  const auto read_batch = [shared, is_first = true](Output<Batch>& out) mutable {
    const std::scoped_lock lock(shared->mutex);
    if (std::exchange(is_first, false) && out.task().index == 0 && std::exchange(shared->was_opened, true)) {
      throw Error(ErrorCode::kInvalid, "its Arrow stream has been read before");
    }
    const std::optional<Batch> batch = shared->batches->next();
    if (batch) out.emit(*batch);
    return batch.has_value();
  };
  detail::Recipe recipe = *source(read_batch, columns).list()[0]->recipe;
  recipe.label = "from_arrow";
  recipe.is_irreversible = true;
  return Steps(std::move(recipe));
}

}  // namespace jaldi::api
