#pragma once

#include <memory>

#include "operators/join/job.h"
#include "operators/join/key_coder.h"

namespace jaldi {

/// The rows of one batch whose codes are in a directory. One driver owns it.
struct Lookup {
  std::size_t count = 0;
  /// Ascending.
  RowId* rows = nullptr;
  RowId* slots = nullptr;

  Scratch<KeyCode> code_room;
  Scratch<RowId> row_room;
  Scratch<RowId> slot_room;
  /// Whether nearly all rows of the last batch were found.
  bool found_most = false;
};

/// The set of a build side's key codes, which gives each a slot of its own.
class KeyDirectory {
 public:
  /// A bitmap over the codes below `range`, or without one a hash table. It holds no memory yet.
  static std::unique_ptr<KeyDirectory> make(std::optional<KeyCode> range, std::size_t rows);

  virtual ~KeyDirectory() = default;
  [[nodiscard]] virtual std::size_t bytes() const = 0;

  /// It is built by these three, in this order. Several threads may insert at once.
  virtual Job clear() = 0;
  virtual void insert(std::span<const KeyCode> codes) = 0;
  /// Not needed if slots are of no interest.
  virtual void add_numbering(JobSequence& jobs) = 0;

  [[nodiscard]] virtual std::size_t distinct_codes() const = 0;
  /// Slots are below this.
  [[nodiscard]] virtual std::size_t slot_count() const = 0;

  void find(std::span<const KeyCode> codes, Lookup& lookup) const {
    lookup.rows = lookup.row_room.get(codes.size());
    lookup.slots = lookup.slot_room.get(codes.size());
    lookup.count = find_rows(codes, lookup);
    lookup.found_most = lookup.count >= codes.size() - codes.size() / 8;
  }

 private:
  virtual std::size_t find_rows(std::span<const KeyCode> codes, const Lookup& lookup) const = 0;
};

}  // namespace jaldi
