#include "runtime/sort/word_sort.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace jaldi {
namespace {

using Word = std::uint64_t;
using Words = std::span<Word>;

constexpr std::size_t kLeastSimdWords = 16;
/// Each level tells at least a few bytes apart, so only keys that are made to agree go deeper.
constexpr int kMaxDepth = 48;

int bit_width(UInt128 number) {
  const auto high = static_cast<Word>(number >> 64);
  return high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<Word>(number));
}

/// An unsigned number that rises with the value.
template <typename T>
auto code_of(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return code_of(ordered_bits(value));
  } else if constexpr (std::is_same_v<T, Int128>) {
    return static_cast<UInt128>(value) ^ UInt128 { 1 } << 127;
  } else {
    return static_cast<Word>(std::int64_t{value}) ^ Word { 1 } << 63;
  }
}

/// Bytes past the end of a string can be read, as it lies in a Buffer.
Word word_at(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// The 8 bytes from `offset` on, with zeros past the end. `offset` is not past it.
[[gnu::always_inline]] inline Word code_of(const StringRef& text, std::size_t offset) {
  const std::size_t half_of_bits = 4 * std::min(text.size() - offset, sizeof(Word));
  return __builtin_bswap64(word_at(text.data() + offset)) & ~(~Word{0} >> half_of_bits >> half_of_bits);
}

/// How many of the first `most` bytes the texts share.
std::size_t shared_bytes(const char* left, const char* right, std::size_t most) {
  for (std::size_t at = 0; at < most; at += sizeof(Word)) {
    if (const Word difference = word_at(left + at) ^ word_at(right + at))
      return std::min(most, at + std::countr_zero(difference) / 8);
  }
  return most;
}

class WordSorter {
 public:
  WordSorter(const Batch& batch, std::span<const SortKey> keys)
      : keys_(keys), row_bits_(std::bit_width(batch.rows - 1)), row_mask_((Word{1} << row_bits_) - 1) {
    for (const SortKey& key : keys) columns_.push_back(batch.columns[key.column].flatten_keeping_width());
  }

  [[nodiscard]] RowId row_of(Word word) const { return word & row_mask_; }

  /// `words` are ascending row numbers that agree in the keys before `key`. Only the first `limit` matter.
  void sort(Words words, std::size_t key, std::size_t limit, int depth) const {
    Packing packing{words, 64 - row_bits_};
    while (key < keys_.size() && depth < kMaxDepth && pack_key(packing, key)) ++key;
    if (packing.free_bits == 64 - row_bits_) {
      if (key < keys_.size()) sort_by_comparing(words, key);
      return;
    }
    sort_words(words);
    if (key == keys_.size()) return;
    const auto are_tied = [row_mask = row_mask_](Word left, Word right) {
      return (left ^ right) <= row_mask;
    };
    const Words starts = words.first(std::min(limit + 1, words.size()));
    for (std::size_t begin = 0, end = 0; end < starts.size();) {
      begin = std::adjacent_find(starts.begin() + end, starts.end(), are_tied) - starts.begin();
      if (begin == starts.size()) break;
      for (end = begin + 2; end < words.size() && are_tied(words[begin], words[end]);) ++end;
      const Words ties = words.subspan(begin, end - begin);
      for (Word& word : ties) word &= row_mask_;
      sort(ties, key, limit - begin, depth + 1);
    }
  }

 private:
  /// Words that are being filled from the top.
  struct Packing {
    Words words;
    int free_bits;
  };

  static void sort_words(Words words) {
    if (words.size() < kLeastSimdWords) {
      std::ranges::sort(words);
    } else if (!std::ranges::is_sorted(words)) {
      hwy::VQSort(words.data(), words.size(), hwy::SortAscending());
    }
  }

  /// Returns whether all of the key went in.
  bool pack_key(Packing& packing, std::size_t key) const {
    const Column& column = columns_[key];
    if (packing.free_bits == 0 || column.type().is_nested()) return false;
    const std::size_t nulls = pack_nulls(packing, key);
    if (nulls == packing.words.size()) return true;
    const std::uint64_t* validity = nulls > 0 ? column.validity() : nullptr;
    return visit_primitive(column.storage(), [&]<typename T>() {
      const T* values = column.values<T>();
      if constexpr (std::is_same_v<T, StringRef>) {
        return pack_strings(packing, key, validity);
      } else {
        return pack_codes(packing, key, validity, [values](RowId row) { return code_of(values[row]); });
      }
    });
  }

  /// Takes a bit only if some rows are NULL and some are not. Returns how many are.
  std::size_t pack_nulls(Packing& packing, std::size_t key) const {
    const std::uint64_t* validity = columns_[key].validity();
    if (!validity) return 0;
    const std::size_t nulls =
        std::ranges::count_if(packing.words, [&](Word word) { return !test_bit(validity, row_of(word)); });
    if (nulls == 0 || nulls == packing.words.size()) return nulls;
    const int shift = row_bits_ + --packing.free_bits;
    const bool nulls_first = keys_[key].nulls_first;
    for (Word& word : packing.words) word |= Word{test_bit(validity, row_of(word)) == nulls_first} << shift;
    return nulls;
  }

  template <typename CodeOf>
  bool pack_codes(Packing& packing, std::size_t key, const std::uint64_t* validity,
                  CodeOf code_of_row) const {
    using Code = decltype(code_of_row(0));
    const Word row_mask = row_mask_;
    const Code flip = keys_[key].descending ? ~Code{0} : 0;
    Code least = ~Code{0};
    Code most = 0;
    for (const Word word : packing.words) {
      if (validity && !test_bit(validity, word & row_mask)) continue;
      const Code code = code_of_row(word & row_mask) ^ flip;
      least = std::min(least, code);
      most = std::max(most, code);
    }
    const int needed = bit_width(most - least);
    const int taken = std::min(needed, packing.free_bits);
    if (taken == 0) return needed == 0;
    packing.free_bits -= taken;
    const int shift = row_bits_ + packing.free_bits;
    for (Word& word : packing.words) {
      if (validity && !test_bit(validity, word & row_mask)) continue;
      word |= static_cast<Word>(((code_of_row(word & row_mask) ^ flip) - least) >> (needed - taken)) << shift;
    }
    return taken == needed;
  }

  /// Packs the bytes after those that all share. The lengths settle it if no string goes on past them.
  bool pack_strings(Packing& packing, std::size_t key, const std::uint64_t* validity) const {
    const StringRef* texts = columns_[key].values<StringRef>();
    const char* first = nullptr;
    std::size_t offset = SIZE_MAX;
    std::size_t longest = 0;
    for (const Word word : packing.words) {
      if (validity && !test_bit(validity, row_of(word))) continue;
      const std::string_view text = texts[row_of(word)].view();
      longest = std::max(longest, text.size());
      if (first == nullptr) first = text.data();
      offset = shared_bytes(first, text.data(), std::min(offset, text.size()));
    }
    if (offset == longest) return true;
    const int unused_bits = 8 * static_cast<int>(sizeof(Word) - std::min(sizeof(Word), longest - offset));
    return pack_codes(packing, key, validity,
                      [=](RowId row) { return code_of(texts[row], offset) >> unused_bits; }) &&
           longest <= offset + sizeof(Word) &&
           pack_codes(packing, key, validity, [=](RowId row) { return Word{texts[row].size()}; });
  }

  void sort_by_comparing(Words rows, std::size_t first_key) const {
    std::ranges::sort(rows, [&](Word left, Word right) {
      for (std::size_t key = first_key; key < keys_.size(); ++key) {
        const std::weak_ordering order = compare_by(keys_[key], columns_[key], left, columns_[key], right);
        if (order != 0) return order < 0;
      }
      return left < right;
    });
  }

  std::span<const SortKey> keys_;
  std::vector<Column> columns_;
  int row_bits_;
  Word row_mask_;
};

template <typename T>
Column sorted_integers(const Column& flat, bool descending) {
  FlatParts parts{.values = Buffer::copy_of(std::span(flat.values<T>(), flat.size())),
                  .narrow = flat.parts().narrow};
  const std::span values(parts.values.data<T>(), flat.size());
  if (!std::ranges::is_sorted(values)) hwy::VQSort(values.data(), values.size(), hwy::SortAscending());
  if (descending) std::ranges::reverse(values);
  return Column::flat(flat.type(), flat.size(), std::move(parts));
}

}  // namespace

std::vector<RowId> sort_by_words(const Batch& batch, std::span<const SortKey> keys, std::size_t limit) {
  if (batch.rows == 0) return {};
  const Buffer room = Buffer::of<Word>(batch.rows);
  const Words words(room.data<Word>(), batch.rows);
  std::iota(words.begin(), words.end(), 0);
  const WordSorter sorter(batch, keys);
  sorter.sort(words, 0, std::min(limit, batch.rows), 0);
  std::vector<RowId> rows(std::min(limit, batch.rows));
  std::ranges::transform(words.first(rows.size()), rows.begin(),
                         [&](Word word) { return sorter.row_of(word); });
  return rows;
}

Batch sorted_rows(const Batch& batch, std::span<const SortKey> keys, std::size_t limit) {
  // Rows that are just their key need no numbers.
  if (batch.columns.size() == 1 && keys.size() == 1 && limit >= batch.rows && batch.columns[0].is_flat() &&
      !batch.columns[0].may_have_nulls()) {
    const Column& column = batch.columns[0];
    if (column.storage() == Storage::kInt32)
      return {{sorted_integers<std::int32_t>(column, keys[0].descending)}, batch.rows};
    if (column.storage() == Storage::kInt64)
      return {{sorted_integers<std::int64_t>(column, keys[0].descending)}, batch.rows};
  }
  return take(batch, sort_by_words(batch, keys, limit));
}

}  // namespace jaldi
