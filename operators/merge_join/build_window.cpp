#include "operators/merge_join/build_window.h"

#include "runtime/setting_names.h"

namespace jaldi {
namespace {

/// These are in hand, like any operator's input.
constexpr std::size_t kUnreservedPages = 2;

}  // namespace

BuildWindow::BuildWindow(const VertexContext& vertex)
    : vertex_(vertex),
      must_spill_(vertex.resources.settings.get(settings::kForceSpill)),
      file_(vertex.resources.make_spill_file()),
      memory_(*vertex.resources.memory) {}

void BuildWindow::push_back(const Batch& rows) {
  Page& page = pages_.emplace_back(rows, std::vector<bool>(rows.rows));
  if (pages_.size() <= kUnreservedPages && !must_spill_) return;
  const Batch small = compact(rows);
  const std::size_t bytes = retained_bytes(small);
  const std::size_t total = memory_.size() + bytes;
  if (!must_spill_ && total <= vertex_.resources.memory->limit() / 3 && memory_.try_resize(total)) {
    page.rows = small;
    page.reserved_bytes = bytes;
    return;
  }
  const SpilledPage spilled = file_->write(small);
  vertex_.counters.add(kSpilledBytes, spilled.bytes);
  page.rows = spilled;
}

void BuildWindow::pop_front() {
  memory_.resize(memory_.size() - pages_.front().reserved_bytes);
  pages_.pop_front();
  ++popped_;
}

Batch BuildWindow::read(std::size_t page) const {
  const auto& rows = pages_[page].rows;
  return std::holds_alternative<Batch>(rows) ? std::get<Batch>(rows)
                                             : file_->read(std::get<SpilledPage>(rows));
}

}  // namespace jaldi
