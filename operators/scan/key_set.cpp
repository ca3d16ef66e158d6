#include "operators/scan/key_set.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "operators/expression/bitmap_lookup.h"
#include "operators/expression/selection.h"
#include "runtime/columns/hash.h"

namespace jaldi {
namespace {

constexpr std::size_t kMostKeys = std::size_t{1} << 26;
/// Up to 8 MiB, a bitmap is tested faster than a hash is computed, however few its keys.
constexpr std::uint64_t kCheapBitmapBits = std::uint64_t{1} << 26;
constexpr std::uint64_t kMostBitmapBits = std::uint64_t{1} << 29;
constexpr std::uint64_t kMostBitmapBitsPerKey = 128;
/// With four bits set in one word for each key, about 1 stranger in 200 passes.
constexpr std::size_t kBloomBitsPerKey = 16;
constexpr std::size_t kKeysPerShare = 1 << 16;

void set_bits(std::uint64_t& word, std::uint64_t bits) {
  const std::atomic_ref shared(word);
  if ((shared.load(std::memory_order_relaxed) & bits) != bits)
    shared.fetch_or(bits, std::memory_order_relaxed);
}

class Bloom {
 public:
  explicit Bloom(const Buffer& bits)
      : words_(bits.data<std::uint64_t>()), word_mask_(bits.size() / sizeof(std::uint64_t) - 1) {}

  void add(std::uint64_t hash) const { set_bits(words_[hash & word_mask_], pattern(hash)); }
  [[nodiscard]] bool may_hold(std::uint64_t hash) const {
    return (pattern(hash) & ~words_[hash & word_mask_]) == 0;
  }

 private:
  /// Avoids the highest bits, which a task's keys share if a shuffle brought them.
  static std::uint64_t pattern(std::uint64_t hash) {
    return 1ULL << (hash >> 26 & 63) | 1ULL << (hash >> 32 & 63) | 1ULL << (hash >> 38 & 63) |
           1ULL << (hash >> 44 & 63);
  }

  std::uint64_t* words_;
  std::size_t word_mask_;
};

/// Calls `function(values)` with the values of a flat column of integers of up to 64 bits.
template <typename Function>
auto visit_integers(const Column& flat, Function function) {
  switch (flat.storage()) {
    case Storage::kInt8: return function(flat.values<std::int8_t>());
    case Storage::kInt16: return function(flat.values<std::int16_t>());
    case Storage::kInt32: return function(flat.values<std::int32_t>());
    default: return function(flat.values<std::int64_t>());
  }
}

}  // namespace

KeySet::KeySet(const Type& type, MemoryBudget& memory)
    : holds_integers_(type.storage() <= Storage::kInt64), reservation_(memory) {}

KeySet::Chunk KeySet::to_chunk(const Column& keys) const {
  Chunk chunk{Buffer::of<std::int64_t>(keys.size()), keys.size()};
  auto* words = chunk.words.data<std::int64_t>();
  if (holds_integers_) {
    visit_integers(keys.flatten(), [&](const auto* values) { std::copy_n(values, chunk.count, words); });
  } else {
    hash_columns({&keys, 1}, keys.size(), chunk.words.data<std::uint64_t>());
  }
  if (keys.may_have_nulls()) {
    chunk.count = 0;
    for (std::size_t row = 0; row < keys.size(); ++row) {
      words[chunk.count] = words[row];
      chunk.count += !keys.is_null(row);
    }
  }
  return chunk;
}

void KeySet::add(const Column& keys) {
  if (has_given_up_) return;
  Chunk chunk = to_chunk(keys);
  std::int64_t min = INT64_MAX;
  std::int64_t max = INT64_MIN;
  for (const std::int64_t key : std::span(chunk.words.data<std::int64_t>(), chunk.count)) {
    min = std::min(min, key);
    max = std::max(max, key);
  }
  const std::lock_guard lock(mutex_);
  count_ += chunk.count;
  if (has_given_up_ || count_ > kMostKeys ||
      !reservation_.try_resize(reservation_.size() + chunk.words.size())) {
    return give_up();
  }
  min_ = std::min(min_, min);
  max_ = std::max(max_, max);
  chunks_.push_back(std::move(chunk));
}

void KeySet::give_up() {
  has_given_up_ = true;
  chunks_ = {};
  reservation_.resize(0);
}

void KeySet::lay_out() {
  if (has_given_up_ || is_empty()) return;
  const auto try_allocate = [&](std::size_t words) {
    const std::size_t bytes = words * sizeof(std::uint64_t);
    if (reservation_.try_resize(reservation_.size() + bytes)) bits_ = Buffer::zeroed(bytes);
    return static_cast<bool>(bits_);
  };
  const std::uint64_t most_bits =
      std::clamp(count_ * kMostBitmapBitsPerKey, kCheapBitmapBits, kMostBitmapBits);
  is_exact_ = holds_integers_ && span() < most_bits && try_allocate(bitmap_words(span() + 2));
  if (!is_exact_ && !try_allocate(std::bit_ceil(bitmap_words(count_ * kBloomBitsPerKey)))) give_up();
}

bool KeySet::fill_some() {
  if (!bits_) return false;
  for (std::size_t done = 0; done < kKeysPerShare;) {
    const std::size_t index = next_chunk_++;
    if (index >= chunks_.size()) {
      const std::lock_guard lock(mutex_);
      reservation_.resize(bits_.size());
      return false;
    }
    const Chunk chunk = std::move(chunks_[index]);
    const std::span keys(chunk.words.data<const std::int64_t>(), chunk.count);
    is_exact_ ? fill_bitmap(keys) : fill_bloom(keys);
    done += chunk.count;
  }
  return true;
}

void KeySet::fill_bitmap(std::span<const std::int64_t> keys) {
  auto* words = bits_.data<std::uint64_t>();
  for (const std::int64_t key : keys) {
    const auto bit = static_cast<std::uint64_t>(key - min_);
    set_bits(words[bit / 64], 1ULL << bit % 64);
  }
}

void KeySet::fill_bloom(std::span<const std::int64_t> keys) {
  const Bloom bloom(bits_);
  for (const std::int64_t key : keys) bloom.add(holds_integers_ ? hash_key(key) : key);
}

bool KeySet::may_overlap(const Value& min, const Value& max) const {
  if (is_empty()) return false;
  if (!holds_integers_ || min.is_null() || max.is_null()) return true;
  const Int128 low = std::max<Int128>(min.as_integer(), min_);
  const Int128 high = std::min<Int128>(max.as_integer(), max_);
  if (low > high || !is_exact_) return low <= high;
  const auto* words = bits_.data<std::uint64_t>();
  const auto first = static_cast<std::size_t>(low - min_);
  const auto last = static_cast<std::size_t>(high - min_);
  std::size_t word = first / 64;
  std::uint64_t bits = words[word] & ~0ULL << first % 64;
  while (bits == 0 && word < last / 64) bits = words[++word];
  return bits != 0 && word * 64 + std::countr_zero(bits) <= last;
}

std::size_t KeySet::select(const Column& column, RowId* out) const {
  if (is_empty()) return 0;
  const Column flat = column.flatten_keeping_width();
  const auto select_values = [&](const auto* values) { return select_integers(values, flat.size(), out); };
  const std::size_t count = holds_integers_ ? visit_integers(flat, select_values) : select_hashed(flat, out);
  return drop_nulls(flat, out, count);
}

template <typename T>
std::size_t KeySet::select_integers(const T* values, std::size_t rows, RowId* out) const {
  if (!is_exact_) {
    return select_where(Selection::all(rows), out, [values, bloom = Bloom(bits_)](std::size_t row) {
      return bloom.may_hold(hash_key(values[row]));
    });
  }
  const auto* words = bits_.data<std::uint64_t>();
  if constexpr (sizeof(T) >= sizeof(std::int32_t)) {
    if (std::in_range<T>(min_) && std::in_range<T>(max_))
      return select_members(values, rows, {words, min_, static_cast<std::uint32_t>(span() + 1)}, out);
  }
  return select_where(
      Selection::all(rows), out, [values, words, min = min_, outside = span() + 1](std::size_t row) {
        return test_bit(words, std::min(static_cast<std::uint64_t>(values[row] - min), outside));
      });
}

std::size_t KeySet::select_hashed(const Column& column, RowId* out) const {
  const Buffer buffer = Buffer::of<std::uint64_t>(column.size());
  auto* hashes = buffer.data<std::uint64_t>();
  hash_columns({&column, 1}, column.size(), hashes);
  return select_where(Selection::all(column.size()), out, [hashes, bloom = Bloom(bits_)](std::size_t row) {
    return bloom.may_hold(hashes[row]);
  });
}

}  // namespace jaldi
