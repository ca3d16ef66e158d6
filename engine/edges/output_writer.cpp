#include "engine/edges/output_writer.h"

namespace jaldi {
namespace {

// A batch is small if a page would hold that many of it.
constexpr std::size_t kSmallBatchesPerPage = 8;
constexpr std::size_t kMostJoinedBytes = 1 << 20;

bool routes_rows(const EdgeRun& edge) {
  const ShuffleRouting& routing = edge.routing();
  return routing.partitions > 1 && (!routing.keys.empty() || routing.make_partitioner);
}

PagePtr make_page(const EdgeRun& edge, Batch batch, HotKeyPtr key = nullptr) {
  return std::make_shared<Page>(std::move(batch), edge.page_form(), std::move(key));
}

}  // namespace

OutputWriter::OutputWriter(std::span<EdgeRun* const> edges, std::size_t task, AttemptOutput& attempt,
                           const Resources& resources, std::size_t page_rows)
    : task_(static_cast<std::uint32_t>(task)),
      attempt_(attempt),
      resources_(resources),
      page_rows_(page_rows) {
  lanes_.reserve(edges.size());
  for (EdgeRun* edge : edges) lanes_.push_back({edge, BatchBuilder(), nullptr});
}

void OutputWriter::emit(Batch batch) {
  rows_ += batch.rows;
  SharedPages pages;
  for (Lane& lane : lanes_) send(lane, batch, pages);
}

void OutputWriter::emit_to(std::size_t output, Batch batch) {
  if (output >= lanes_.size()) {
    throw Error(ErrorCode::kInvalid, "a processor wrote to output " + std::to_string(output) + ", but has " +
                                         std::to_string(lanes_.size()) + " outputs");
  }
  rows_ += batch.rows;
  SharedPages pages;
  send(lanes_[output], batch, pages);
}

void OutputWriter::send(Lane& lane, const Batch& batch, SharedPages& pages) {
  if (batch.rows == 0 || lane.edge->is_closed()) return;
  note_use(*lane.edge);
  if (routes_rows(*lane.edge)) return shuffle(lane, batch);
  if (batch.rows * kSmallBatchesPerPage > page_rows_) {
    flush_small_batches(lane);
    PagePtr& page = pages[static_cast<std::size_t>(lane.edge->page_form())];
    if (!page) page = make_page(*lane.edge, batch);
    return post(*lane.edge, page);
  }
  lane.small_batches.append(batch);
  holds_small_batches_ = true;
  if (lane.small_batches.rows() >= page_rows_ || lane.small_batches.allocated_bytes() >= kMostJoinedBytes) {
    flush_small_batches(lane);
  }
}

void OutputWriter::shuffle(Lane& lane, const Batch& batch) {
  if (!lane.shuffle) lane.shuffle = lane.edge->idle_writers().take();
  if (!lane.shuffle)
    lane.shuffle = std::make_unique<ShuffleWriter>(lane.edge->routing(), resources_, page_rows_);
  lane.shuffle->add(batch);
  post_filled(*lane.edge, *lane.shuffle);
}

void OutputWriter::flush_small_batches() {
  for (Lane& lane : lanes_) flush_small_batches(lane);
  holds_small_batches_ = false;
}

void OutputWriter::flush_small_batches(Lane& lane) {
  if (lane.small_batches.rows() > 0) post(*lane.edge, make_page(*lane.edge, lane.small_batches.build()));
}

void OutputWriter::flush_shuffles() {
  for (Lane& lane : lanes_) {
    if (!lane.shuffle) lane.shuffle = lane.edge->idle_writers().take();
    for (; lane.shuffle; lane.shuffle = lane.edge->idle_writers().take()) flush_shuffle(lane);
  }
}

void OutputWriter::flush_persisted_shuffles() {
  for (Lane& lane : lanes_) {
    if (lane.shuffle && lane.edge->is_persisted()) flush_shuffle(lane);
  }
}

void OutputWriter::flush_shuffle(Lane& lane) {
  if (lane.edge->is_closed()) return lane.shuffle.reset();
  note_use(*lane.edge);
  lane.shuffle->flush();
  lane.shuffle->report_to(lane.edge->hot_keys());
  post_filled(*lane.edge, *lane.shuffle);
}

void OutputWriter::note_use(const EdgeRun& edge) {
  // Read first, so that drivers do not fight over the cache line.
  if (!edge.is_persisted() && !attempt_.has_fed_pipeline) attempt_.has_fed_pipeline = true;
}

void OutputWriter::leave_shuffles() {
  for (Lane& lane : lanes_) {
    if (lane.shuffle) lane.edge->idle_writers().put(std::move(lane.shuffle));
  }
}

void OutputWriter::post(EdgeRun& edge, PagePtr page) {
  const std::uint32_t partition = edge.movement() == Movement::kOneToOne ? task_ : edge.next_partition();
  outbox_.push_back({&edge, partition, std::move(page)});
}

void OutputWriter::post_filled(EdgeRun& edge, ShuffleWriter& writer) {
  for (auto& [partition, batch, key] : writer.filled()) {
    outbox_.push_back({&edge, partition, make_page(edge, std::move(batch), std::move(key))});
  }
  writer.filled().clear();
}

void OutputWriter::deliver() {
  for (Parcel& parcel : outbox_) {
    const bool is_held = parcel.edge->is_persisted();
    if (is_held) attempt_.held.push_back(parcel);
    if (is_held || parcel.edge->put(parcel.partition, parcel.page, full_))
      waiting_.push_back(std::move(parcel));
  }
  outbox_.clear();
}

void OutputWriter::keep_waiting_pages(PageStore& store) {
  for (const Parcel& parcel : waiting_) store.keep(parcel.page, parcel.edge->spilled_bytes());
  waiting_.clear();
}

Channel* OutputWriter::full_channel() {
  while (!full_.empty() && !full_.back()->is_full()) full_.pop_back();
  return full_.empty() ? nullptr : full_.back();
}

}  // namespace jaldi
