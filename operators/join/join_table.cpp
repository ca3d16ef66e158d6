#include "operators/join/join_table.h"

namespace jaldi {
namespace {

BuildRows rows_with_null_last_key(const JoinSpec& spec, const BuildRows& all) {
  BuildRows result(spec);
  for (const Batch& chunk : all.chunks) {
    const Column& key = chunk.columns[spec.keys.back().build];
    if (!key.may_have_nulls()) continue;
    std::vector<RowId> rows;
    for (RowId row = 0; row < chunk.rows; ++row) {
      if (key.is_null(row)) rows.push_back(row);
    }
    if (!rows.empty()) result.append(BuildRows(spec, take(chunk, rows)));
  }
  return result;
}

}  // namespace

JoinTable::JoinTable(const JoinSpec& spec, BuildRows rows, std::size_t bitmap_bytes) : spec_(spec) {
  if (spec.null_aware) {
    key_tables_.emplace_back(spec, spec.strict_keys(), rows_with_null_last_key(spec, rows), bitmap_bytes);
    key_tables_.emplace_back(spec, spec.strict_keys(), rows, bitmap_bytes);
  }
  key_tables_.emplace_front(spec, spec.keys, std::move(rows), bitmap_bytes);
}

std::size_t JoinTable::flag_bytes() const {
  return spec_.tracks_build_rows() ? MatchFlags::bytes_for(rows()) : 0;
}

std::size_t JoinTable::building_bytes() const {
  std::size_t total = flag_bytes();
  for (const KeyTable& table : key_tables_) total += table.building_bytes();
  return total;
}

std::size_t JoinTable::bytes() const {
  std::size_t total = flag_bytes();
  for (const KeyTable& table : key_tables_) total += table.bytes();
  return total;
}

void JoinTable::add_jobs(JobSequence& jobs) {
  for (KeyTable& table : key_tables_) table.add_jobs(jobs);
  if (spec_.tracks_build_rows()) jobs.add_step([this] { matched_.emplace(rows()); });
}

bool JoinTable::emit_build_rows(std::size_t rows, Emitter& out) {
  const std::size_t begin = next_build_row_.fetch_add(rows);
  if (begin >= this->rows()) return false;
  const std::size_t end = std::min(begin + rows, this->rows());
  const bool wants_matched = spec_.type == JoinType::kBuildSemi;
  const Buffer indices = Buffer::of<RowId>(end - begin);
  Batch batch;
  for (std::size_t row = begin; row < end; ++row) {
    indices.data<RowId>()[batch.rows] = row;
    batch.rows += matched_->is_set(row) == wants_matched;
  }
  if (batch.rows == 0) return true;
  for (const JoinColumn& column : spec_.output) {
    batch.columns.push_back(
        column.side == JoinSide::kBuild
            ? Column::dictionary(key_tables_[0].column(column.position), indices, batch.rows)
            : Column::constant(spec_.probe_columns[column.position].type(), {}, batch.rows));
  }
  out.emit(std::move(batch));
  return true;
}

}  // namespace jaldi
