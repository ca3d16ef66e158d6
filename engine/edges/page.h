#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/edges/hot_keys.h"
#include "runtime/columns/batch.h"
#include "runtime/error.h"
#include "runtime/resources.h"

namespace jaldi {

/// A page could not be read back, so its producer has to run again.
class LostPage : public Error {
 public:
  explicit LostPage(const Error& cause) : Error(ErrorCode::kIo, cause.what()) {}
};

enum class PageForm {
  kColumns,
  kEncoded,  ///< As LZ4 bytes with a checksum.
};

/// A batch on its way to one or more readers. It is freed once all have read it. Thread-safe.
class Page {
 public:
  using Cut = std::function<Batch(const Batch&)>;

  /// `key`, if it is set, is that of all the rows.
  Page(Batch batch, PageForm form, HotKeyPtr key = nullptr);
  /// What `cut` leaves of another page when this one is read: at most `rows` rows, and maybe none.
  Page(std::shared_ptr<const Page> whole, std::size_t rows, Cut cut);

  [[nodiscard]] std::size_t rows() const { return rows_; }
  /// The size of the values as flat columns, wherever they are.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// The size in its form.
  [[nodiscard]] std::size_t physical_bytes() const { return physical_bytes_; }
  [[nodiscard]] const HotKeyPtr& key() const { return key_; }
  /// Throws LostPage.
  [[nodiscard]] Batch read() const;

 private:
  friend class PageStore;

  const std::size_t rows_;
  const std::size_t bytes_;
  const PageForm form_;
  const HotKeyPtr key_;
  const std::shared_ptr<const Page> whole_;
  const Cut cut_;
  std::size_t physical_bytes_;
  std::atomic<bool> is_kept_ = false;
  mutable std::mutex mutex_;
  // The rows are in one of these two, or in the file.
  Batch batch_;
  Buffer encoded_;
  std::optional<Reservation> reservation_;
  std::shared_ptr<const SpillFile> file_;
  SpilledPage place_in_file_;
};

using PagePtr = std::shared_ptr<Page>;

/// Looks after the pages of a run that wait for a reader: in memory while the budget allows, else on disk.
/// It starts a new file now and then, and each goes with its last page. It must outlive them. Thread-safe.
class PageStore final : public Evictable {
 public:
  using ByteCount = std::atomic<std::uint64_t>;

  explicit PageStore(const Resources& resources);
  ~PageStore() override;

  /// Readers may already have the page. If several edges share it, the first call alone counts, and what is
  /// spilled is added to that call's `spilled_bytes`.
  void keep(const PagePtr& page, ByteCount& spilled_bytes);
  std::size_t evict(std::size_t bytes) override;
  /// Writes no more to the current file, which may be damaged.
  void abandon_file();

 private:
  struct Resident {
    std::weak_ptr<Page> page;
    ByteCount* spilled_bytes;
  };

  /// Returns the memory that the page then takes.
  static std::size_t shrink(Page& page);
  std::shared_ptr<SpillFile> current_file();
  void add_resident(Resident resident);
  std::optional<Resident> take_newest();
  /// Returns the bytes that the budget got back.
  std::size_t spill(Page& page, ByteCount& spilled_bytes);

  const Resources& resources_;
  MemoryBudget& budget_;
  const bool spills_all_;
  ByteCount written_bytes_ = 0;
  std::mutex mutex_;
  std::weak_ptr<SpillFile> file_;
  std::vector<Resident> residents_;
  std::size_t sweep_at_ = 0;
};

}  // namespace jaldi
