#include "operators/write/row_dealer.h"

#include <algorithm>
#include <utility>

#include "operators/write/partition_path.h"
#include "runtime/columns/tabulate.h"

namespace jaldi {
namespace {

constexpr std::size_t kRunRows = 32;
constexpr std::size_t kMaxPendingBytes = 16 << 20;

std::vector<Type> key_types(const FileLayout& layout) {
  std::vector<Type> types;
  for (const Field& column : layout.partition_columns) types.push_back(column.type);
  if (!layout.bucket_columns.empty()) types.emplace_back(TypeKind::kInt);
  return types;
}

}  // namespace

RowDealer::RowDealer(const FileLayout& layout, const Resources& resources, FindWriter find_writer)
    : layout_(layout),
      find_writer_(std::move(find_writer)),
      groups_(key_types(layout)),
      max_pending_bytes_(std::min(kMaxPendingBytes, resources.memory->limit() / 16 / resources.pool->size())),
      reservation_(*resources.memory) {}

void RowDealer::add(const Batch& batch) {
  const GroupId* groups = find_routes(batch);
  std::vector<GroupId> writer_of_row(batch.rows);
  Batch stored = batch;
  stored.columns.resize(batch.columns.size() - layout_.partition_columns.size());
  stored.columns.push_back(
      tabulate_column<std::uint32_t>(TypeKind::kInt, batch.rows, {}, [&](std::size_t row) {
        writer_of_row[row] = routes_[groups[row]].writer;
        return routes_[groups[row]].member;
      }));
  const std::size_t wanted_rows = writers_.size() * kRunRows;
  if (std::ranges::count(writer_of_row, writer_of_row[0]) == std::ssize(writer_of_row)) {
    flush();
    const auto& [sink, member] = writers_[writer_of_row[0]];
    if (!member) stored.columns.pop_back();
    sink->write(stored);
  } else if (pending_.rows() == 0 && batch.rows >= wanted_rows) {
    for (Column& column : stored.columns) column = column.flatten_keeping_width();
    deal(stored, writer_of_row);
  } else {
    pending_.append(stored);
    pending_writers_.insert(pending_writers_.end(), writer_of_row.begin(), writer_of_row.end());
    reservation_.resize(pending_.allocated_bytes());
    if (pending_.rows() >= wanted_rows || reservation_.size() >= max_pending_bytes_) flush();
  }
}

void RowDealer::flush() {
  if (pending_.rows() == 0) return;
  const Batch rows = pending_.build();
  deal(rows, pending_writers_);
  pending_ = BatchBuilder(rows.rows);
  pending_writers_.clear();
  reservation_.resize(0);
}

Column RowDealer::buckets_of(const Batch& batch) const {
  std::vector<Column> keys;
  for (const std::size_t position : layout_.bucket_columns) keys.push_back(batch.columns[position]);
  Buffer buckets = Buffer::of<std::uint32_t>(batch.rows);
  const std::span numbers(buckets.data<std::uint32_t>(), batch.rows);
  hive_hash(keys, batch.rows, layout_.bucket_version, numbers.data());
  for (std::uint32_t& number : numbers) number = bucket_of_hash(number, layout_.buckets);
  return Column::flat(TypeKind::kInt, batch.rows, {.values = std::move(buckets)});
}

const GroupId* RowDealer::find_routes(const Batch& batch) {
  std::vector<Column> keys(batch.columns.end() - std::ssize(layout_.partition_columns), batch.columns.end());
  if (!layout_.bucket_columns.empty()) keys.push_back(buckets_of(batch));
  const GroupId* groups = groups_.find_or_add(keys, batch.rows);
  if (routes_.size() == groups_.size()) return groups;
  routes_.resize(groups_.size());
  for (std::size_t row = 0; row < batch.rows; ++row) {
    Route& route = routes_[groups[row]];
    if (route.writer == Route().writer) route = find_route(keys, row);
  }
  return groups;
}

RowDealer::Route RowDealer::find_route(std::span<const Column> keys, std::size_t row) {
  std::string folder;
  for (std::size_t i = 0; i < layout_.partition_columns.size(); ++i) {
    folder += (i == 0 ? "" : "/") + partition_folder(layout_.partition_columns[i], keys[i].value_at(row));
  }
  const auto bucket =
      layout_.bucket_columns.empty() ? std::nullopt : std::optional(keys.back().values<std::uint32_t>()[row]);
  const FileRoute route = find_writer_(folder, bucket);
  const auto [entry, is_new] = writer_positions_.try_emplace(route.sink, writers_.size());
  if (is_new) writers_.push_back(route);
  return {entry->second, route.member.value_or(0)};
}

void RowDealer::deal(const Batch& rows, std::span<const GroupId> writer_of_row) {
  // Not a counter for each writer, as a batch may meet few of very many.
  const auto [first, last] = std::ranges::minmax(writer_of_row);
  std::vector<RowId> ends(last - first + 1), order(rows.rows);
  for (const GroupId writer : writer_of_row) ++ends[writer - first];
  RowId total = 0;
  for (RowId& end : ends) total += std::exchange(end, total);
  for (RowId row = 0; row < rows.rows; ++row) order[ends[writer_of_row[row] - first]++] = row;

  const Batch without_members{{rows.columns.begin(), rows.columns.end() - 1}, rows.rows};
  RowId begin = 0;
  for (std::size_t i = 0; i < ends.size(); begin = ends[i++]) {
    if (ends[i] == begin) continue;
    const auto& [sink, member] = writers_[first + i];
    sink->write(member ? rows : without_members, std::span(order).subspan(begin, ends[i] - begin));
  }
}

}  // namespace jaldi
