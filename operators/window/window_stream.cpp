#include "operators/window/window_stream.h"

#include <ranges>
#include <utility>

#include "operators/window/window_functions.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

/// Partitions are computed together until they have that many batches' rows.
constexpr std::size_t kBatchesAtOnce = 4;
/// About what computing a call takes for each row.
constexpr std::size_t kWorkingBytes = 32;

bool any_measures_keys(const WindowSpec& spec) {
  return std::ranges::any_of(spec.calls, [](const WindowCall& call) { return call.frame.measures_keys(); });
}

/// The calls' arguments in order, and then the key that frames measure.
std::vector<Expr> inputs_of(const WindowSpec& spec) {
  std::vector<Expr> inputs;
  for (const WindowCall& window : spec.calls)
    std::ranges::copy(window.call.arguments, std::back_inserter(inputs));
  if (any_measures_keys(spec)) inputs.push_back(spec.keys[spec.partition_keys]);
  return inputs;
}

}  // namespace

WindowStream::WindowStream(const WindowSpec& spec, const VertexContext& vertex)
    : spec_(spec),
      vertex_(vertex),
      measures_keys_(any_measures_keys(spec)),
      keys_(spec.keys),
      inputs_(inputs_of(spec)),
      start_finder_(spec.partition_keys),
      row_memory_(*vertex.resources.memory),
      input_memory_(*vertex.resources.memory) {
  for (const WindowCall& window : spec.calls) {
    if (const auto numbering = RowNumbering::of(window.call.function)) numberings_.push_back(*numbering);
  }
  if (numberings_.size() < spec.calls.size()) numberings_.clear();
}

void WindowStream::add(const Batch& rows) {
  const std::vector<RowStart> found = start_finder_.find({keys_.evaluate(rows), rows.rows});
  const std::span starts(found);
  if (!numberings_.empty()) {
    numbered_ = rows;
    for (RowNumbering& numbering : numberings_) numbered_.columns.push_back(numbering.next(starts));
    return;
  }
  const auto backwards = starts | std::views::reverse;
  const auto last_start = std::ranges::find(backwards, RowStart::kPartition);
  if (last_start == backwards.end() ||
      held_starts_.size() + rows.rows < kBatchesAtOnce * vertex_.resources.batch_rows()) {
    return hold(rows, starts);
  }
  const std::size_t complete = backwards.end() - last_start - 1;
  if (complete > 0) hold(slice(rows, 0, complete), starts.first(complete));
  compute();
  hold(slice(rows, complete, rows.rows - complete), starts.subspan(complete));
}

void WindowStream::end() { compute(); }

Batch WindowStream::next() {
  if (next_result_ == results_.rows) return std::exchange(numbered_, {});
  const auto* spilled = std::get_if<SpilledPage>(&held_.front());
  Batch rows = spilled ? spill_file_->read(*spilled) : std::get<Batch>(std::move(held_.front()));
  if (!spilled) row_memory_.resize(row_memory_.size() - std::min(row_memory_.size(), retained_bytes(rows)));
  held_.pop_front();
  for (const Column& result : results_.columns)
    rows.columns.push_back(slice(result, next_result_, rows.rows));
  next_result_ += rows.rows;
  return rows;
}

void WindowStream::hold(const Batch& rows, std::span<const RowStart> starts) {
  check_partition_size(held_starts_.size() + rows.rows);
  const bool is_large = held_starts_.size() > kBatchesAtOnce * vertex_.resources.batch_rows();
  held_inputs_.append({inputs_.evaluate(rows), rows.rows});
  held_starts_.insert(held_starts_.end(), starts.begin(), starts.end());
  input_memory_.resize(held_inputs_.allocated_bytes() + held_starts_.size() * kWorkingBytes);

  const std::size_t bytes = row_memory_.size() + retained_bytes(rows);
  if (!is_large ||
      (!vertex_.resources.settings.get(settings::kForceSpill) && row_memory_.try_resize(bytes))) {
    row_memory_.resize(bytes);
    held_.emplace_back(rows);
    return;
  }
  if (!spill_file_) spill_file_ = vertex_.resources.make_spill_file();
  const SpilledPage page = spill_file_->write(rows);
  vertex_.counters.add(kSpilledBytes, page.bytes);
  held_.emplace_back(page);
}

void WindowStream::compute() {
  if (held_starts_.empty()) return;
  const Batch inputs = held_inputs_.build();
  const WindowRows rows{held_starts_, measures_keys_ ? inputs.columns.back() : Column(),
                        spec_.first_key_descends};
  results_ = {.rows = rows.size()};
  next_result_ = 0;
  std::span arguments(inputs.columns);
  for (const WindowCall& window : spec_.calls) {
    const std::size_t count = window.call.arguments.size();
    results_.columns.push_back(compute_window_call(window, rows, arguments.first(count)));
    arguments = arguments.subspan(count);
  }
  held_starts_.clear();
}

}  // namespace jaldi
