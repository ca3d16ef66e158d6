#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/columns/batch.h"
#include "runtime/resources.h"

namespace jaldi {

/// A batch on its way to one or more readers. It is freed once all have read it. Thread-safe.
class Page {
 public:
  explicit Page(Batch batch);

  [[nodiscard]] std::size_t rows() const { return rows_; }
  /// The size of the values as flat columns, wherever they are.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] Batch read() const;

 private:
  friend class PageStore;

  const std::size_t rows_;
  const std::size_t bytes_;
  std::atomic<bool> is_kept_ = false;
  mutable std::mutex mutex_;
  Batch batch_;
  std::optional<Reservation> reservation_;
  const SpillFile* file_ = nullptr;
  SpilledPage place_in_file_;
};

using PagePtr = std::shared_ptr<Page>;

/// Looks after the pages of a run that wait for a reader: in memory while the budget allows, else on disk.
/// It must outlive them. Thread-safe.
class PageStore final : public Evictable {
 public:
  using ByteCount = std::atomic<std::uint64_t>;

  explicit PageStore(const Resources& resources);
  ~PageStore() override;

  /// Readers may already have the page. If several edges share it, the first call alone counts, and what is
  /// spilled is added to that call's `spilled_bytes`.
  void keep(const PagePtr& page, ByteCount& spilled_bytes);
  std::size_t evict(std::size_t bytes) override;

 private:
  struct Resident {
    std::weak_ptr<Page> page;
    ByteCount* spilled_bytes;
  };

  void add_resident(Resident resident);
  std::optional<Resident> take_newest();
  /// Returns the bytes that the budget got back.
  std::size_t spill(Page& page, ByteCount& spilled_bytes);

  MemoryBudget& budget_;
  const bool spills_all_;
  const std::unique_ptr<SpillFile> file_;
  std::mutex mutex_;
  std::vector<Resident> residents_;
  std::size_t sweep_at_ = 0;
};

}  // namespace jaldi
