#include "operators/join/build_side.h"

#include "operators/expression/evaluator.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

/// Drops the rows that have a NULL in a key which must be equal.
Batch without_null_keys(Batch batch, const JoinSpec& spec) {
  for (const JoinKey& key : spec.strict_keys()) {
    const Column& column = batch.columns[key.build];
    if (key.null_safe || !column.may_have_nulls()) continue;
    std::vector<RowId> rows;
    rows.reserve(batch.rows);
    for (RowId row = 0; row < batch.rows; ++row) {
      if (!column.is_null(row)) rows.push_back(row);
    }
    if (rows.size() < batch.rows) batch = take(batch, rows);
  }
  return batch;
}

}  // namespace

/// Gathers one driver's rows into chunks. Once the side spills, it also helps to write out the chunks.
class BuildSide::Collector final : public Operator {
 public:
  explicit Collector(BuildSide& side)
      : side_(side),
        columns_(side.spec_.build_columns),
        chunk_rows_(side.vertex_.resources.batch_rows()),
        chunk_(chunk_rows_),
        chunk_memory_(*side.vertex_.resources.memory) {}

  Demand push(const Batch& input, Emitter& /*out*/) override {
    if (side_.spills_ && spill_chunk()) return Demand::kAgain;
    Batch batch{columns_.evaluate(input), input.rows};
    if (!side_.spec_.yields_unmatched_build_rows()) batch = without_null_keys(std::move(batch), side_.spec_);
    if (batch.rows == 0) return Demand::kMore;
    if (side_.spills_) {
      writer().add(batch);
    } else {
      collect(std::move(batch));
    }
    return Demand::kMore;
  }

  Demand finish(Emitter& /*out*/) override {
    if (side_.spills_ && spill_chunk()) return Demand::kAgain;
    end_chunk();
    if (writer_) writer_->flush();
    return Demand::kEnough;
  }

 private:
  /// A batch that is large enough to be a chunk is not copied.
  void collect(Batch batch) {
    if (4 * batch.rows >= chunk_rows_) {
      for (Column& column : batch.columns) column = column.flatten_keeping_width();
      return side_.add_chunk(compact(batch));
    }
    if (chunk_.rows() + batch.rows > chunk_rows_) end_chunk();
    chunk_.append(batch);
    const std::size_t bytes = chunk_.allocated_bytes();
    chunk_memory_.resize(bytes);
    if (bytes > side_.most_bytes_ / 16) end_chunk();
  }

  void end_chunk() {
    if (chunk_.rows() == 0) return;
    chunk_memory_.resize(0);
    side_.add_chunk(compact(chunk_.build()));
  }

  bool spill_chunk() {
    end_chunk();
    const std::optional<Batch> chunk = side_.take_chunk_to_spill();
    if (chunk) writer().add(*chunk);
    return chunk.has_value();
  }

  SpilledSide::Writer& writer() { return writer_ ? *writer_ : writer_.emplace(side_.spilled_); }

  BuildSide& side_;
  Evaluator columns_;
  std::size_t chunk_rows_;
  BatchBuilder chunk_;
  Reservation chunk_memory_;
  std::optional<SpilledSide::Writer> writer_;
};

BuildSide::BuildSide(std::shared_ptr<const JoinSpec> spec, const VertexContext& vertex, WarmInput* warm)
    : owned_spec_(std::move(spec)),
      spec_(*owned_spec_),
      vertex_(vertex),
      warm_(warm),
      most_bytes_(vertex.resources.memory->limit() / 2),
      spills_(vertex.resources.settings.get(settings::kForceSpill)),
      rows_(spec_),
      memory_(*vertex.resources.memory),
      spilled_(spec_, JoinSide::kBuild, vertex) {}

std::optional<Round> BuildSide::next_round() {
  if (state_ == State::kUnread && try_use_warm_table()) state_ = State::kFinishing;
  if (state_ == State::kUnread) {
    state_ = State::kRead;
    return collecting_round(spec_.build_vertex);
  }
  if (state_ == State::kRead) {
    state_ = State::kFinishing;
    spills_ = spills_ || !try_plan_table();
    if (spills_ && !rows_.chunks.empty()) return collecting_round(std::nullopt);
  }
  return jobs_.next_round();
}

Round BuildSide::collecting_round(std::optional<std::string> input) {
  return {.input = std::move(input), .make_operator = [this] { return std::make_unique<Collector>(*this); }};
}

void BuildSide::add_chunk(Batch chunk) {
  BuildRows measured(spec_, std::move(chunk));
  const std::scoped_lock lock(mutex_);
  rows_.append(std::move(measured));
  if (rows_.bytes > most_bytes_ || rows_.rows > BuildRows::kMaxRows || !memory_.try_resize(rows_.bytes)) {
    memory_.resize(rows_.bytes);
    spills_ = true;
  }
}

std::optional<Batch> BuildSide::take_chunk_to_spill() {
  const std::scoped_lock lock(mutex_);
  if (rows_.chunks.empty()) return std::nullopt;
  Batch chunk = std::move(rows_.chunks.back());
  rows_.chunks.pop_back();
  rows_.bytes -= retained_bytes(chunk);
  memory_.resize(rows_.bytes);
  return chunk;
}

bool BuildSide::try_use_warm_table() {
  if (!warm_ || spills_ || spec_.tracks_build_rows()) return false;
  built_ = warm_->find<Built>();
  // The cache may drop it while it is in use.
  if (built_ && !memory_.try_resize(built_->table.bytes())) built_.reset();
  return built_ != nullptr;
}

bool BuildSide::try_plan_table() {
  built_.reset(new Built{owned_spec_, {spec_, rows_, most_bytes_ / 8}});
  // The table may be the larger, if the chunks' rows share their strings.
  const std::size_t peak = std::max(rows_.bytes + table()->building_bytes(), table()->bytes());
  // The peak is brief, and nothing else of this pipeline grows meanwhile.
  if (rows_.rows > 0 && (peak > most_bytes_ + most_bytes_ / 2 || !memory_.try_resize(peak))) {
    built_.reset();
    return false;
  }
  rows_ = BuildRows(spec_);
  table()->add_jobs(jobs_);
  jobs_.add_step([this] { settle_memory(); });
  return true;
}

void BuildSide::settle_memory() {
  // Lasting columns cannot be evicted, and outlive the join. And one thread at a time numbers their entries.
  constexpr std::size_t kLastingShareOfBudget = 32;
  constexpr std::size_t kMostLastingRows = 1 << 20;
  const std::shared_ptr<MemoryBudget>& budget = vertex_.resources.memory;
  const std::size_t bytes = table()->bytes();
  const bool may_last =
      warm_ && table()->rows() <= kMostLastingRows && bytes <= budget->limit() / kLastingShareOfBudget;
  if (warm_ && warm_->can_keep()) {
    // The cache counts it, with as much again for what is worked out about lasting columns.
    const std::size_t lasting =
        may_last ? table()->make_columns_last(std::make_shared<MemoryBudget>(SIZE_MAX)) : 0;
    memory_.resize(bytes);
    return warm_->offer(built_, bytes + lasting);
  }
  memory_.resize(bytes - (may_last ? table()->make_columns_last(budget) : 0));
}

}  // namespace jaldi
