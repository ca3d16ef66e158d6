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

  void add_numbering(JobQueue& jobs) override {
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

/// Open addressing over distinct codes, behind a Bloom filter that keeps most misses away from it.
class HashDirectory final : public KeyDirectory {
 public:
  explicit HashDirectory(std::size_t rows)
      : capacity_(std::max(2 * rows, std::min(8 * rows, kCachedSlots)) + 1),
        filter_words_(capacity_ / kSlotsPerFilterWord + 1) {}

  [[nodiscard]] std::size_t bytes() const override { return (capacity_ + filter_words_) * sizeof(KeyCode); }

  Job clear() override {
    entries_ = Buffer::of<KeyCode>(capacity_);
    filter_ = Buffer::of<std::uint64_t>(filter_words_);
    filter_.data<std::uint64_t>()[filter_words_ - 1] = 0;
    return job_over_blocks(capacity_, [this](std::size_t begin, std::size_t end) {
      std::fill(entries_.data<KeyCode>() + begin, entries_.data<KeyCode>() + end, kNoCode);
      auto* filter = filter_.data<std::uint64_t>();
      std::fill(filter + begin / kSlotsPerFilterWord, filter + end / kSlotsPerFilterWord, 0);
    });
  }

  void insert(std::span<const KeyCode> codes) override {
    auto* filter = filter_.data<std::uint64_t>();
    std::size_t added = 0;
    for (std::size_t row = 0; row < codes.size(); ++row) {
      const std::size_t ahead = home_of(mix(codes[std::min(row + kLookAhead, codes.size() - 1)]), capacity_);
      __builtin_prefetch(entries_.data<KeyCode>() + ahead, 1);
      __builtin_prefetch(filter + ahead / kSlotsPerFilterWord, 1);
      if (codes[row] == kNoCode) continue;
      const std::uint64_t hash = mix(codes[row]);
      const std::size_t home = home_of(hash, capacity_);
      if (!add(codes[row], home)) continue;
      set_shared_bits(filter[home / kSlotsPerFilterWord], filter_bits(hash));
      ++added;
    }
    distinct_ += added;
  }

  void add_numbering(JobQueue& /*jobs*/) override {}
  [[nodiscard]] std::size_t distinct_codes() const override { return distinct_; }
  [[nodiscard]] std::size_t slot_count() const override { return capacity_; }

 private:
  /// A table this small can afford to be sparse, which saves mispredicted collisions.
  static constexpr std::size_t kCachedSlots = std::size_t{1} << 15;
  static constexpr std::size_t kSlotsPerFilterWord = 8;
  static constexpr std::size_t kLookAhead = 48;

  /// Salted, because the rows of one shuffle or spill partition share bits of their plain hash.
  static std::uint64_t mix(KeyCode code) { return hash_word(code ^ kNullHash); }
  static std::size_t home_of(std::uint64_t hash, std::size_t capacity) {
    return partition_of(hash, capacity);
  }
  static std::uint64_t filter_bits(std::uint64_t hash) {
    return 1ULL << (hash % 64) | 1ULL << (hash / 64 % 64) | 1ULL << (hash / 4096 % 64);
  }

  /// False if it was there already.
  bool add(KeyCode code, std::size_t slot) {
    for (;; slot = slot + 1 == capacity_ ? 0 : slot + 1) {
      const std::atomic_ref entry(entries_.data<KeyCode>()[slot]);
      KeyCode held = entry.load(std::memory_order_relaxed);
      if (held == kNoCode && entry.compare_exchange_strong(held, code, std::memory_order_relaxed))
        return true;
      if (held == code) return false;
    }
  }

  std::size_t find_rows(std::span<const KeyCode> codes, const Lookup& lookup) const override {
    const std::size_t candidates = lookup.found_most ? locate_all(codes, lookup.rows, lookup.slots)
                                                     : locate_likely(codes, lookup.rows, lookup.slots);
    return search(codes.data(), candidates, lookup.rows, lookup.slots);
  }

  std::size_t locate_all(std::span<const KeyCode> codes, RowId* rows, RowId* homes) const {
    const std::size_t capacity = capacity_;
    for (std::size_t row = 0; row < codes.size(); ++row) homes[row] = home_of(mix(codes[row]), capacity);
    std::iota(rows, rows + codes.size(), 0);
    return codes.size();
  }

  std::size_t locate_likely(std::span<const KeyCode> codes, RowId* rows, RowId* homes) const {
    const auto* filter = filter_.data<std::uint64_t>();
    const std::size_t capacity = capacity_;
    std::size_t count = 0;
    for (std::size_t row = 0; row < codes.size(); ++row) {
      const std::uint64_t hash = mix(codes[row]);
      const std::size_t home = home_of(hash, capacity);
      const bool is_likely = (filter_bits(hash) & ~filter[home / kSlotsPerFilterWord]) == 0;
      rows[count] = row;
      homes[count] = home;
      count += is_likely;
    }
    return count;
  }

  /// Keeps the rows whose code is at or after its home, and turns the homes into slots.
  std::size_t search(const KeyCode* codes, std::size_t candidates, RowId* rows, RowId* slots) const {
    const KeyCode* entries = entries_.data<KeyCode>();
    const std::size_t capacity = capacity_;
    std::size_t count = 0;
    for (const RowId home : RowIds(slots, std::min(kLookAhead, candidates)))
      __builtin_prefetch(entries + home);
    for (std::size_t candidate = 0; candidate < candidates; ++candidate) {
      __builtin_prefetch(entries + slots[std::min(candidate + kLookAhead, candidates - 1)]);
      const RowId row = rows[candidate];
      const KeyCode code = codes[row];
      std::size_t slot = slots[candidate];
      while (entries[slot] != code && entries[slot] != kNoCode) slot = slot + 1 == capacity ? 0 : slot + 1;
      const bool is_found = entries[slot] != kNoCode;
      rows[count] = row;
      slots[count] = slot;
      count += is_found;
    }
    return count;
  }

  std::size_t capacity_;
  std::size_t filter_words_;
  std::atomic<std::size_t> distinct_ = 0;
  Buffer entries_;
  Buffer filter_;
};

}  // namespace

std::unique_ptr<KeyDirectory> KeyDirectory::make(std::optional<KeyCode> range, std::size_t rows) {
  if (range) return std::make_unique<BitmapDirectory>(*range);
  return std::make_unique<HashDirectory>(rows);
}

}  // namespace jaldi
