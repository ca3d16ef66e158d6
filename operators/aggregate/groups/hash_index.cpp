#include "operators/aggregate/groups/hash_index.h"

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <utility>

#include "runtime/columns/hash.h"

namespace jaldi {
namespace {

constexpr std::size_t kMaxGroups = std::size_t{1} << 31;
constexpr std::size_t kPrefetchDistance = 12;
// With this many on average, one bucket in fifty overflows.
constexpr std::size_t kGroupsPerBucket = 4;

/// One cache line of slots, filled from the front. A search looks at all of them at once, so it seldom takes
/// a branch that depends on the data. What does not fit goes to the next bucket.
struct Bucket {
  static constexpr unsigned kSlots = 8;

  /// 0 in an empty slot.
  std::array<std::uint32_t, kSlots> tags;
  std::array<GroupId, kSlots> groups;

  /// The first slot that has this tag or is empty, or kSlots.
  [[nodiscard]] unsigned find(std::uint32_t tag) const {
    // The baseline's 128 bits are enough, so there is no dispatch.
    namespace hn = hwy::HWY_NAMESPACE;
    const hn::FixedTag<std::uint32_t, 4> four;
    const auto ends_search = [&](const std::uint32_t* first) {
      const auto held = hn::Load(four, first);
      return hn::BitsFromMask(four, hn::Or(hn::Eq(held, hn::Set(four, tag)), hn::Eq(held, hn::Zero(four))));
    };
    return std::countr_zero(ends_search(&tags[0]) | ends_search(&tags[4]) << 4 | 1U << kSlots);
  }
};

/// A view of the buckets, whose number is a power of two.
class Buckets {
 public:
  explicit Buckets(const Buffer& buffer)
      : buckets_(buffer.data<Bucket>()), mask_(buffer.size() / sizeof(Bucket) - 1) {}

  /// Wraps around.
  Bucket& operator[](std::size_t index) const { return buckets_[index & mask_]; }
  [[nodiscard]] std::size_t size() const { return mask_ + 1; }

  /// From the bucket at `index` on, the first slot that has `tag` or is empty.
  [[nodiscard]] std::pair<Bucket&, unsigned> find(std::size_t index, std::uint32_t tag) const {
    unsigned slot = 0;
    while ((slot = (*this)[index].find(tag)) == Bucket::kSlots) ++index;
    return {(*this)[index], slot};
  }

  /// Calls `stops(bucket, slot)` for each slot that a search for `tag` passes, until it returns true.
  template <typename Stops>
  void walk(std::uint32_t tag, Stops stops) const {
    for (std::size_t step = 0; !stops((*this)[tag + step / Bucket::kSlots], step % Bucket::kSlots);) ++step;
  }

 private:
  Bucket* buckets_;
  std::size_t mask_;
};

/// Fills empty buckets. Packing the used slots first saves a branch that nothing could predict, and counting
/// the new ones saves searches.
void move_slots(std::span<const Bucket> old_buckets, const Buckets buckets) {
  const std::size_t mask = buckets.size() - 1;
  const Buffer counts = Buffer::zeroed(buckets.size());
  std::uint8_t* const used = counts.data<std::uint8_t>();
  constexpr std::size_t kChunk = 64;
  for (std::size_t first = 0; first < old_buckets.size(); first += kChunk) {
    std::array<std::uint32_t, kChunk * Bucket::kSlots> tags;
    std::array<GroupId, kChunk * Bucket::kSlots> moved;
    std::size_t count = 0;
    for (const Bucket& bucket : old_buckets.subspan(first, std::min(kChunk, old_buckets.size() - first))) {
      std::memcpy(&tags[count], &bucket.tags, sizeof(bucket.tags));
      std::memcpy(&moved[count], &bucket.groups, sizeof(bucket.groups));
      count += bucket.find(0);
    }
    for (std::size_t i = 0; i < count; ++i) {
      std::size_t index = tags[i] & mask;
      while (used[index] == Bucket::kSlots) index = (index + 1) & mask;
      const unsigned slot = used[index]++;
      buckets[index].tags[slot] = tags[i];
      buckets[index].groups[slot] = moved[i];
    }
  }
}

}  // namespace

void HashIndex::find_or_add(std::span<const Column> keys, std::size_t rows, KeyStore& store,
                            GroupId* groups) {
  make_room(std::max(store.size() + rows, expected_groups_));
  catch_up(store);
  std::vector<RowId> pending = probe(keys, rows, store, groups);
  while (!pending.empty()) pending = probe_further(keys, pending, store, groups);
  indexed_groups_ = store.size();
}

std::uint32_t* HashIndex::tags_of(std::span<const Column> keys, std::size_t rows) {
  std::uint64_t* hashes = hashes_.get(rows);
  hash_columns(keys, rows, hashes);
  std::uint32_t* __restrict tags = tags_.get(rows + kPrefetchDistance);
  for (std::size_t row = 0; row < rows; ++row) tags[row] = hashes[row] | 1U << 31;
  std::fill_n(tags + rows, kPrefetchDistance, 0);
  return tags;
}

/// Gives each row the first group with its tag, or a new one. Returns the rows for which that was wrong.
std::vector<RowId> HashIndex::probe(std::span<const Column> keys, std::size_t rows, KeyStore& store,
                                    GroupId* groups) {
  const Buckets buckets(buckets_);
  const std::uint32_t* const tags = tags_of(keys, rows);
  RowId* const added = added_.get(rows);
  RowId* const matched = matched_.get(rows);
  const GroupId known = store.size();
  GroupId next_group = known;
  for (std::size_t row = 0; row < rows; ++row) {
    __builtin_prefetch(&buckets[tags[row + kPrefetchDistance]]);
    const std::uint32_t tag = tags[row];
    const auto [bucket, slot] = buckets.find(tag, tag);
    if (bucket.tags[slot] == 0) {
      bucket.tags[slot] = tag;
      added[next_group - known] = row;
      groups[row] = bucket.groups[slot] = next_group++;
    } else {
      groups[row] = bucket.groups[slot];
      matched[row - (next_group - known)] = row;
    }
  }
  store.append(keys, {added, next_group - known});
  return store.mismatches(keys, {matched, rows - (next_group - known)}, groups);
}

/// The same for rows that met another key with their tag, going on from that one.
std::vector<RowId> HashIndex::probe_further(std::span<const Column> keys, RowIds rows, KeyStore& store,
                                            GroupId* groups) {
  std::vector<RowId> added;
  for (const RowId row : rows) {
    const std::uint32_t tag = tags_.get(0)[row];
    bool is_past = false;
    Buckets(buckets_).walk(tag, [&](Bucket& bucket, unsigned slot) {
      if (bucket.tags[slot] == 0) {
        bucket.tags[slot] = tag;
        bucket.groups[slot] = store.size() + added.size();
        added.push_back(row);
      }
      if (bucket.tags[slot] != tag) return false;
      if (is_past) groups[row] = bucket.groups[slot];
      return std::exchange(is_past, bucket.groups[slot] == groups[row]);
    });
  }
  store.append(keys, added);
  return store.mismatches(keys, rows, groups);
}

void HashIndex::clear() {
  buckets_ = {};
  indexed_groups_ = 0;
}

void HashIndex::make_room(std::size_t groups) {
  const std::size_t wanted = std::bit_ceil((groups + kGroupsPerBucket - 1) / kGroupsPerBucket);
  if (wanted * sizeof(Bucket) <= buckets_.size()) return;
  if (groups > kMaxGroups) throw Error(ErrorCode::kLimit, "more than 2,147,483,648 groups in one table");
  const Buffer old = std::exchange(buckets_, Buffer::zeroed(wanted * sizeof(Bucket)));
  move_slots({old.data<Bucket>(), old.size() / sizeof(Bucket)}, Buckets(buckets_));
}

void HashIndex::catch_up(const KeyStore& store) {
  const Buckets buckets(buckets_);
  store.for_each_chunk(indexed_groups_, [&](const std::vector<Column>& keys, GroupRange range) {
    const std::uint32_t* tags = tags_of(keys, range.count);
    for (std::size_t row = 0; row < range.count; ++row) {
      __builtin_prefetch(&buckets[tags[row + kPrefetchDistance]]);
      const auto [bucket, slot] = buckets.find(tags[row], 0);
      bucket.tags[slot] = tags[row];
      bucket.groups[slot] = range.first + row;
    }
  });
}

}  // namespace jaldi
