#include "operators/join/key_directory.h"

#include <atomic>
#include <bit>
#include <numeric>

#include "runtime/columns/hash.h"

namespace jaldi {
namespace {

/// Reads first, since a write would take the cache line from other cores even if it changed nothing.
void set_shared_bits(std::uint64_t& word, std::uint64_t bits) {
  const std::atomic_ref shared(word);
  if ((shared.load(std::memory_order_relaxed) & bits) != bits)
    shared.fetch_or(bits, std::memory_order_relaxed);
}

/// A bit for each possible code. A code's slot is its rank, so slots have no gaps and keep the keys' order:
/// clustered probes stay sequential all the way to the payload.
class BitmapDirectory final : public KeyDirectory {
 public:
  explicit BitmapDirectory(KeyCode range) : range_(range), word_count_(bitmap_words(range + 1)) {}

  [[nodiscard]] std::size_t bytes() const override {
    return word_count_ * (sizeof(std::uint64_t) + sizeof(RowId));
  }

  Job clear() override {
    words_ = Buffer::of<std::uint64_t>(word_count_);
    return job_over_blocks(word_count_, [this](std::size_t begin, std::size_t end) {
      std::fill(words() + begin, words() + end, 0);
    });
  }

  void insert(std::span<const KeyCode> codes) override {
    std::uint64_t* const all_words = words();
    std::size_t word = 0;
    std::uint64_t bits = 0;
    for (const KeyCode code : codes) {
      if (code == kNoCode) continue;
      if (code / 64 != word) {
        set_shared_bits(all_words[word], bits);
        word = code / 64;
        bits = 0;
      }
      bits |= std::uint64_t{1} << (code % 64);
    }
    set_shared_bits(all_words[word], bits);
  }

  void add_numbering(JobSequence& jobs) override {
    jobs.add_step([this] { ranks_ = Buffer::of<RowId>(word_count_); });
    add_prefix_sum(
        jobs, [this] { return word_count_; },
        [this](std::size_t begin, std::size_t end) {
          return count_set_bits(words() + begin, (end - begin) * 64);
        },
        [this](std::size_t begin, std::size_t end, std::size_t rank) { write_ranks(begin, end, rank); });
  }

  [[nodiscard]] std::size_t distinct_codes() const override { return distinct_; }
  [[nodiscard]] std::size_t slot_count() const override { return distinct_; }

 private:
  [[nodiscard]] std::uint64_t* words() const { return words_.data<std::uint64_t>(); }

  void write_ranks(std::size_t begin, std::size_t end, std::size_t rank) {
    const std::uint64_t* all_words = words();
    RowId* ranks = ranks_.data<RowId>();
    for (std::size_t word = begin; word < end; ++word) {
      ranks[word] = rank;
      rank += std::popcount(all_words[word]);
    }
    if (end == word_count_) distinct_ = rank;
  }

  std::size_t find_rows(std::span<const KeyCode> codes, const Lookup& lookup) const override {
    if (distinct_ == range_) return find_in_full_range(codes, lookup.rows, lookup.slots);
    if (ranks_ && lookup.found_most) return find_with_slots(codes, lookup.rows, lookup.slots);
    const std::size_t count = find_set_bits(codes, lookup.rows);
    if (ranks_) write_slots(codes.data(), {lookup.rows, count}, lookup.slots);
    return count;
  }

  std::size_t find_in_full_range(std::span<const KeyCode> codes, RowId* rows, RowId* slots) const {
    const KeyCode range = range_;
    std::size_t count = 0;
    for (std::size_t row = 0; row < codes.size(); ++row) {
      const KeyCode code = codes[row];
      rows[count] = row;
      slots[count] = code;
      count += code < range;
    }
    return count;
  }

  std::size_t find_set_bits(std::span<const KeyCode> codes, RowId* rows) const {
    const std::uint64_t* all_words = words();
    const KeyCode unset = range_;
    std::size_t count = 0;
    for (std::size_t row = 0; row < codes.size(); ++row) {
      const bool is_set = test_bit(all_words, std::min(codes[row], unset));
      rows[count] = row;
      count += is_set;
    }
    return count;
  }

  /// The code's own bit at the top, and below it those of the lower codes in its word.
  static std::uint64_t bits_up_to(const std::uint64_t* words, KeyCode code) {
    return words[code / 64] << (~code % 64);
  }

  std::size_t find_with_slots(std::span<const KeyCode> codes, RowId* rows, RowId* slots) const {
    const std::uint64_t* all_words = words();
    const RowId* ranks = ranks_.data<RowId>();
    const KeyCode unset = range_;
    std::size_t count = 0;
    for (std::size_t row = 0; row < codes.size(); ++row) {
      const KeyCode code = std::min(codes[row], unset);
      const std::uint64_t bits = bits_up_to(all_words, code);
      slots[count] = ranks[code / 64] + std::popcount(bits) - 1;
      rows[count] = row;
      count += bits >> 63;
    }
    return count;
  }

  void write_slots(const KeyCode* codes, RowIds rows, RowId* slots) const {
    const std::uint64_t* all_words = words();
    const RowId* ranks = ranks_.data<RowId>();
    for (const RowId row : rows) {
      const KeyCode code = codes[row];
      *slots++ = ranks[code / 64] + std::popcount(bits_up_to(all_words, code)) - 1;
    }
  }

  KeyCode range_;
  std::size_t word_count_;
  std::size_t distinct_ = 0;
  Buffer words_;
  Buffer ranks_;
};

/// Distinct codes in buckets of one cache line, which overflow into the next. Each bucket has a word of a
/// Bloom filter, which keeps most misses away from it.
class HashDirectory final : public KeyDirectory {
 public:
  explicit HashDirectory(std::size_t rows) : bucket_count_(2 * rows / kBucketSlots + 1) {}

  [[nodiscard]] std::size_t bytes() const override {
    return bucket_count_ * (sizeof(Bucket) + sizeof(std::uint64_t));
  }

  Job clear() override {
    buckets_ = Buffer::of<Bucket>(bucket_count_);
    filter_ = Buffer::of<std::uint64_t>(bucket_count_);
    return job_over_blocks(bucket_count_, [this](std::size_t begin, std::size_t end) {
      for (std::size_t bucket = begin; bucket < end; ++bucket) buckets()[bucket].fill(kNoCode);
      std::fill(filter() + begin, filter() + end, 0);
    });
  }

  void insert(std::span<const KeyCode> codes) override {
    std::size_t added = 0;
    for (std::size_t row = 0; row < codes.size(); ++row) {
      const std::size_t ahead =
          partition_of(mix(codes[std::min(row + kLookAhead, codes.size() - 1)]), bucket_count_);
      __builtin_prefetch(buckets() + ahead, 1);
      __builtin_prefetch(filter() + ahead, 1);
      if (codes[row] == kNoCode) continue;
      const std::uint64_t hash = mix(codes[row]);
      const std::size_t home = partition_of(hash, bucket_count_);
      if (!add(codes[row], home)) continue;
      set_shared_bits(filter()[home], filter_bits(hash));
      ++added;
    }
    distinct_ += added;
  }

  void add_numbering(JobSequence& /*jobs*/) override {}
  [[nodiscard]] std::size_t distinct_codes() const override { return distinct_; }
  [[nodiscard]] std::size_t slot_count() const override { return bucket_count_ * kBucketSlots; }

 private:
  static constexpr std::size_t kBucketSlots = 8;
  static constexpr std::size_t kLookAhead = 32;
  /// Filled from the front; kNoCode marks an empty slot.
  using Bucket = std::array<KeyCode, kBucketSlots>;

  /// Salted, because the rows of one shuffle or spill partition share bits of their plain hash.
  static std::uint64_t mix(KeyCode code) { return hash_word(code ^ kNullHash); }
  static std::uint64_t filter_bits(std::uint64_t hash) {
    return 1ULL << (hash % 64) | 1ULL << (hash / 64 % 64) | 1ULL << (hash / 4096 % 64);
  }
  /// Counts from 1, and is 0 if the code is not there. It has no branch to mispredict.
  static std::uint64_t place_in(const Bucket& bucket, KeyCode code) {
    static constexpr Bucket kPlaces{1, 2, 3, 4, 5, 6, 7, 8};
    std::uint64_t place = 0;
#pragma GCC unroll 8
    for (std::size_t slot = 0; slot < kBucketSlots; ++slot)
      place |= kPlaces[slot] & -KeyCode{bucket[slot] == code};
    return place;
  }

  [[nodiscard]] Bucket* buckets() const { return buckets_.data<Bucket>(); }
  [[nodiscard]] std::uint64_t* filter() const { return filter_.data<std::uint64_t>(); }
  [[nodiscard]] std::size_t after(std::size_t bucket) const {
    return bucket + 1 == bucket_count_ ? 0 : bucket + 1;
  }

  /// False if it was there already.
  bool add(KeyCode code, std::size_t bucket) {
    for (;; bucket = after(bucket)) {
      for (KeyCode& slot : buckets()[bucket]) {
        const std::atomic_ref entry(slot);
        KeyCode held = entry.load(std::memory_order_relaxed);
        if (held == kNoCode && entry.compare_exchange_strong(held, code, std::memory_order_relaxed))
          return true;
        if (held == code) return false;
      }
    }
  }

  std::size_t find_rows(std::span<const KeyCode> codes, const Lookup& lookup) const override {
    const std::size_t candidates = lookup.found_most ? locate_all(codes, lookup.rows, lookup.slots)
                                                     : locate_likely(codes, lookup.rows, lookup.slots);
    return search(codes.data(), candidates, lookup.rows, lookup.slots);
  }

  std::size_t locate_all(std::span<const KeyCode> codes, RowId* rows, RowId* homes) const {
    const std::size_t bucket_count = bucket_count_;
    for (std::size_t row = 0; row < codes.size(); ++row)
      homes[row] = partition_of(mix(codes[row]), bucket_count);
    std::iota(rows, rows + codes.size(), 0);
    return codes.size();
  }

  std::size_t locate_likely(std::span<const KeyCode> codes, RowId* rows, RowId* homes) const {
    const std::uint64_t* words = filter();
    const std::size_t bucket_count = bucket_count_;
    std::size_t count = 0;
    // In two loops, since the second's stores wait for its loads, which keeps their cache misses apart.
    constexpr std::size_t kStretch = 128;
    std::array<std::uint64_t, kStretch> hashes;
    for (std::size_t first = 0; first < codes.size(); first += kStretch) {
      const std::size_t size = std::min(kStretch, codes.size() - first);
      for (std::size_t i = 0; i < size; ++i) {
        hashes[i] = mix(codes[first + i]);
        __builtin_prefetch(words + partition_of(hashes[i], bucket_count));
      }
      for (std::size_t i = 0; i < size; ++i) {
        const std::size_t home = partition_of(hashes[i], bucket_count);
        rows[count] = first + i;
        homes[count] = home;
        count += (filter_bits(hashes[i]) & ~words[home]) == 0;
      }
    }
    return count;
  }

  /// Keeps the rows whose code is in or after its home bucket, and turns the homes into slots.
  std::size_t search(const KeyCode* codes, std::size_t candidates, RowId* rows, RowId* slots) const {
    const Bucket* all = buckets();
    for (const RowId home : RowIds(slots, std::min(kLookAhead, candidates))) __builtin_prefetch(all + home);
    std::size_t count = 0;
    for (std::size_t candidate = 0; candidate < candidates; ++candidate) {
      __builtin_prefetch(all + slots[std::min(candidate + kLookAhead, candidates - 1)]);
      const RowId row = rows[candidate];
      const KeyCode code = codes[row];
      std::size_t bucket = slots[candidate];
      std::uint64_t place = place_in(all[bucket], code);
      while (place == 0 && all[bucket].back() != kNoCode) {
        bucket = after(bucket);
        place = place_in(all[bucket], code);
      }
      rows[count] = row;
      slots[count] = bucket * kBucketSlots + place - 1;
      count += (place != 0) & (code != kNoCode);
    }
    return count;
  }

  std::size_t bucket_count_;
  std::atomic<std::size_t> distinct_ = 0;
  Buffer buckets_;
  Buffer filter_;
};

}  // namespace

std::unique_ptr<KeyDirectory> KeyDirectory::make(std::optional<KeyCode> range, std::size_t rows) {
  if (range) return std::make_unique<BitmapDirectory>(*range);
  return std::make_unique<HashDirectory>(rows);
}

}  // namespace jaldi
