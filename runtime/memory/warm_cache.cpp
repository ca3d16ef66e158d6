#include "runtime/memory/warm_cache.h"

#include "runtime/inline_xxhash.h"

#include <algorithm>

#include "runtime/memory/memory_budget.h"

namespace jaldi {
namespace {

constexpr std::size_t kBytesOfAnEntry = 256;
/// If each page of a scan that is larger than the cache got in, it would push out one that comes sooner.
constexpr std::uint64_t kOffersForOneEviction = 8;

}  // namespace

WarmKey WarmKey::of(std::string_view description) {
  const XXH128_hash_t hash = XXH3_128bits(description.data(), description.size());
  return {hash.high64, hash.low64};
}

/// A quarter is left for what runs hold without reserving it.
std::size_t WarmCache::room() const {
  const std::size_t usable = budget_.limit() / 4 * 3;
  return std::min<std::size_t>(capacity_, usable - std::min(usable, budget_.used()));
}

std::shared_ptr<void> WarmCache::find_any(const WarmKey& key, std::type_index type) {
  const std::scoped_lock lock(mutex_);
  const auto place = places_.find(key);
  if (place == places_.end() || place->second->type != type) return nullptr;
  entries_.splice(entries_.begin(), entries_, place->second);
  return place->second->value;
}

void WarmCache::offer_any(Entry entry) {
  const std::size_t bytes = entry.bytes += kBytesOfAnEntry;
  Entries evicted;
  const std::scoped_lock lock(mutex_);
  const std::size_t most = room();
  if (bytes > most / 4 || places_.contains(entry.key)) return;
  if (bytes_ + bytes > most && ++offers_when_full_ % kOffersForOneEviction != 0) return;
  evicted = evict_down_to(most - bytes);
  entries_.push_front(std::move(entry));
  places_.emplace(entries_.front().key, entries_.begin());
  bytes_ += bytes;
}

void WarmCache::shrink() {
  Entries evicted;
  const std::scoped_lock lock(mutex_);
  evicted = evict_down_to(room());
}

WarmCache::Entries WarmCache::evict_down_to(std::size_t bytes) {
  Entries evicted;
  while (bytes_ > bytes) {
    bytes_ -= entries_.back().bytes;
    places_.erase(entries_.back().key);
    evicted.splice(evicted.end(), entries_, std::prev(entries_.end()));
  }
  return evicted;
}

}  // namespace jaldi
