#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

#include "runtime/columns/column.h"
#include "runtime/memory/memory_budget.h"

namespace jaldi {

/// Stands behind some flat columns of one size that serve as dictionaries for much of a run, as a small map
/// join's payload does. It pays for their memory while any of them lives, so pages may refer to them instead
/// of copying their strings. It also keeps what has been worked out about their entries. Thread-safe.
class LastingEntries {
 public:
  LastingEntries(std::shared_ptr<MemoryBudget> budget, std::size_t bytes)
      : budget_(std::move(budget)), reservation_(*budget_) {
    reservation_.resize(bytes);
  }

  /// The one T for the bases of `columns`, which all have this object. T is made from `columns`, and must not
  /// keep them. It lives as long as this object, and T::bytes_for(columns) is charged for it.
  template <typename T>
  T& memo(std::span<const Column> columns) {
    Key key{typeid(T), {}};
    for (const Column& column : columns)
      key.second.emplace_back(column.base().values<void>(), column.type().storage());
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<void>& known = memos_[key];
    if (!known) {
      known = std::make_shared<T>(columns);
      reservation_.resize(reservation_.size() + T::bytes_for(columns));
    }
    return *static_cast<T*>(known.get());
  }

 private:
  using Key = std::pair<std::type_index, std::vector<std::pair<const void*, Storage>>>;

  const std::shared_ptr<MemoryBudget> budget_;
  std::mutex mutex_;
  Reservation reservation_;
  std::map<Key, std::shared_ptr<void>> memos_;
};

}  // namespace jaldi
