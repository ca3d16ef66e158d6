#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string_view>
#include <typeindex>
#include <unordered_map>

namespace jaldi {

class MemoryBudget;

/// Names a content, so that an entry never goes stale: it is just not asked for any more.
struct WarmKey {
  /// `description` must differ whenever the content might.
  static WarmKey of(std::string_view description);
  /// Of one of the things that are made from that content.
  [[nodiscard]] WarmKey part(std::uint64_t number) const { return {high, low, number}; }

  bool operator==(const WarmKey&) const = default;

  std::uint64_t high = 0;
  std::uint64_t low = 0;
  std::uint64_t part_number = 0;
};

/// Keeps what is costly to make for later runs, in the part of a budget that nobody has reserved. It shrinks
/// as reservations grow, so it never makes anyone spill. Thread-safe.
class WarmCache {
 public:
  explicit WarmCache(const MemoryBudget& budget) : budget_(budget) {}

  /// 0 leaves only the budget's limit.
  void set_capacity(std::size_t bytes) { capacity_ = bytes == 0 ? SIZE_MAX : bytes; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  template <typename T>
  std::shared_ptr<T> find(const WarmKey& key) {
    return std::static_pointer_cast<T>(find_any(key, typeid(T)));
  }
  /// It may be turned down. Nobody changes `value` from now on, and it holds no reservation.
  template <typename T>
  void offer(const WarmKey& key, std::shared_ptr<T> value, std::size_t bytes) {
    offer_any({key, typeid(T), std::move(value), bytes});
  }
  /// The budget calls this after each reservation.
  void yield() {
    if (bytes_ > 0 && bytes_ > room()) shrink();
  }

 private:
  struct Entry {
    WarmKey key;
    std::type_index type;
    std::shared_ptr<void> value;
    std::size_t bytes;
  };
  using Entries = std::list<Entry>;
  struct KeyHash {
    std::size_t operator()(const WarmKey& key) const {
      return key.low + key.part_number * 0x9E3779B97F4A7C15;
    }
  };

  std::shared_ptr<void> find_any(const WarmKey& key, std::type_index type);
  void offer_any(Entry entry);
  [[nodiscard]] std::size_t room() const;
  void shrink();
  /// Returns them, to be freed once the lock is released.
  Entries evict_down_to(std::size_t bytes);

  const MemoryBudget& budget_;
  std::atomic<std::size_t> capacity_ = SIZE_MAX;
  std::atomic<std::size_t> bytes_ = 0;
  std::mutex mutex_;
  /// The latest used comes first.
  Entries entries_;
  std::unordered_map<WarmKey, Entries::iterator, KeyHash> places_;
  std::uint64_t offers_when_full_ = 0;
};

}  // namespace jaldi
