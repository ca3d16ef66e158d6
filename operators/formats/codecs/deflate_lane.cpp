#include "operators/formats/codecs/deflate_lane.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace jaldi {
namespace {

constexpr std::uint32_t kEndOfBlock = 256;
constexpr std::uint32_t kLastLengthSymbol = 285;
constexpr std::uint32_t kDistanceSymbols = 30;
constexpr std::uint32_t kNoSymbol = UINT16_MAX;
constexpr std::int16_t kIrregular = 0x100;
/// With more, the branches of an ordinary decoder are easy to foresee.
constexpr float kLargestShareOfMatches = 0.7F;

/// A symbol stands for a range of numbers, among which the bits after it choose.
struct Range {
  std::uint32_t least;
  std::uint32_t extra_bits;
};

constexpr Range range_of_length(std::uint32_t symbol) {
  const std::uint32_t rank = symbol - kEndOfBlock - 1;
  if (symbol == kLastLengthSymbol) return {258, 0};
  return rank < 8 ? Range{rank + 3, 0} : Range{((rank % 4 + 4) << (rank / 4 - 1)) + 3, rank / 4 - 1};
}

constexpr Range range_of_distance(std::uint32_t symbol) {
  return symbol < 4 ? Range{symbol + 1, 0}
                    : Range{((symbol % 2 + 2) << (symbol / 2 - 1)) + 1, symbol / 2 - 1};
}

constexpr auto kMirroredBytes = [] {
  std::array<std::uint8_t, 256> mirrored{};
  for (std::size_t byte = 1; byte < mirrored.size(); ++byte)
    mirrored[byte] = mirrored[byte / 2] / 2 + byte % 2 * 128;
  return mirrored;
}();

/// Its lowest 16 bits in the other order.
std::uint32_t mirrored(std::uint64_t bits) {
  return kMirroredBytes[bits % 256] << 8 | kMirroredBytes[bits / 256 % 256];
}

const std::uint8_t* byte_at(std::uintptr_t bit) { return reinterpret_cast<const std::uint8_t*>(bit / 8); }

}  // namespace

bool DeflateCode::assign(std::span<const std::uint8_t> lengths) {
  counts_ = {};
  for (const std::uint8_t length : lengths) ++counts_[length];
  std::array<std::uint16_t, kLongest + 1> places{};
  std::uint32_t used = 0;
  std::uint32_t space = 0;
  for (std::uint32_t length = 1; length <= kLongest; ++length) {
    places[length] = used;
    used += counts_[length];
    space += counts_[length] << (kLongest - length);
    code_ends_[length] = space;
    symbol_ends_[length] = used;
  }
  places[0] = used;
  for (std::size_t symbol = 0; symbol < lengths.size(); ++symbol)
    symbols_[places[lengths[symbol]]++] = symbol;
  return space == 1U << kLongest || (used <= 1 && used == counts_[1]);
}

DeflateCode::Symbol DeflateCode::decode(std::uint64_t bits) const {
  const auto code = static_cast<std::uint16_t>(mirrored(bits) / 2);
  std::uint16_t length = 0;
  for (const std::uint16_t end : code_ends_) length += end <= code;
  if (length > kLongest) return {kNoSymbol, 0};
  return {symbols_[symbol_ends_[length] - 1 - ((code_ends_[length] - 1 - code) >> (kLongest - length))],
          length};
}

/// The table for codes of up to one length is two copies of that for the length before, and the new codes.
template <typename T, std::size_t kSize, typename EntryOf>
void DeflateCode::tabulate(std::array<T, kSize>& table, std::uint32_t missing, EntryOf entry_of) const {
  table[0] = missing;
  const std::uint16_t* symbol = symbols_.data();
  for (std::uint32_t length = 1, code = 0; 1U << length <= kSize; ++length) {
    std::copy_n(table.begin(), 1 << (length - 1), table.begin() + (1 << (length - 1)));
    for (std::uint32_t i = 0; i < counts_[length]; ++i, code += 1U << (16 - length)) {
      const std::uint32_t index = mirrored(code);
      table[index] = entry_of(Symbol{*symbol++, length}, index);
    }
  }
}

void DeflateLane::open(CompressedBlock& stream) {
  block = &stream;
  bit = reinterpret_cast<std::uintptr_t>(stream.input.data()) * 8;
  bit_end = bit + stream.input.size() * 8;
  out = out_begin = stream.output.data();
  out_end = out + stream.output.size();
  checked_steps_ = 0;
  is_last_block_ = false;
  state = State::kInflating;
  open_block();
}

/// Zeros follow the end, and whoever has taken any gives up.
inline std::uint64_t DeflateLane::peek() const {
  std::uint64_t word = 0;
  if (bit + 64 <= bit_end) [[likely]] {
    std::memcpy(&word, byte_at(bit), sizeof word);
  } else if (bit < bit_end) {
    std::memcpy(&word, byte_at(bit), bit_end / 8 - bit / 8);
  }
  return word >> bit % 8;
}

inline std::uint32_t DeflateLane::take(std::uint32_t bits) {
  const auto value = static_cast<std::uint32_t>(peek() & ((1ULL << bits) - 1));
  bit += bits;
  return value;
}

std::uint32_t DeflateLane::take(const DeflateCode& code) {
  const DeflateCode::Symbol symbol = code.decode(peek());
  bit += symbol.bits;
  return symbol.value;
}

void DeflateLane::open_block() {
  enum BlockKind { kStored, kFixed, kDynamic };
  bool is_sound = true;
  while (!is_last_block_ && is_sound && bit <= bit_end) {
    is_last_block_ = take(1) != 0;
    const std::uint32_t kind = take(2);
    if (kind == kStored) {
      is_sound = copy_stored_block();
      continue;
    }
    std::array<std::uint8_t, DeflateCode::kMostSymbols + 32> room{};
    const std::size_t symbol_count = kind == kFixed ? DeflateCode::kMostSymbols : take(5) + 257;
    const std::span lengths(room.data(), symbol_count + (kind == kFixed ? 32 : take(5) + 1));
    for (std::size_t i = 0; kind == kFixed && i < lengths.size(); ++i)
      lengths[i] = i < 144 ? 8 : i < 256 ? 9 : i < 280 ? 7 : i < symbol_count ? 8 : 5;
    is_sound = (kind == kFixed || (kind == kDynamic && read_lengths(lengths, take(4) + 4))) &&
               make_tables(lengths.first(symbol_count), lengths.subspan(symbol_count));
    if (is_sound && bit <= bit_end) return;
  }
  state = is_sound && bit <= bit_end ? State::kFinished : State::kGivenUp;
}

bool DeflateLane::copy_stored_block() {
  bit += -bit % 8;
  const std::size_t size = take(16);
  if (take(16) + size != UINT16_MAX || bit + size * 8 > bit_end || std::cmp_greater(size, out_end - out))
    return false;
  out = std::copy_n(byte_at(bit), size, out);
  bit += size * 8;
  return true;
}

/// The lengths of a block's codes have a code of their own, in which three symbols stand for repeats.
bool DeflateLane::read_lengths(std::span<std::uint8_t> lengths, std::uint32_t length_codes) {
  constexpr std::array<std::uint8_t, 19> kOrder{16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                11, 4,  12, 3, 13, 2, 14, 1, 15};
  std::array<std::uint8_t, kOrder.size()> own_lengths{};
  for (std::size_t i = 0; i < length_codes; ++i) own_lengths[kOrder[i]] = take(3);
  if (!symbol_code_.assign(own_lengths)) return false;
  std::array<std::uint32_t, 128> table;
  symbol_code_.tabulate(
      table, 0, [](DeflateCode::Symbol symbol, std::uint32_t) { return symbol.value << 8 | symbol.bits; });
  for (std::size_t done = 0; done < lengths.size();) {
    const std::uint32_t entry = table[peek() % table.size()];
    const std::uint32_t symbol = entry >> 8;
    bit += entry % 256;
    if (entry == 0 || (symbol == 16 && done == 0)) return false;
    if (symbol < 16) {
      lengths[done++] = symbol;
      continue;
    }
    const std::size_t count = symbol == 18 ? take(7) + 11 : take(symbol - 14) + 3;
    if (count > lengths.size() - done) return false;
    if (symbol == 16) std::fill_n(&lengths[done], count, lengths[done - 1]);
    done += count;
  }
  return true;
}

bool DeflateLane::make_tables(std::span<const std::uint8_t> symbol_lengths,
                              std::span<const std::uint8_t> distance_lengths) {
  if (!symbol_code_.assign(symbol_lengths) || !distance_code_.assign(distance_lengths)) return false;
  std::array<std::pair<DeflateCode::Symbol, std::uint32_t>, kLastLengthSymbol - kEndOfBlock> lengths;
  std::size_t length_count = 0;
  symbol_code_.tabulate(literals, 0, [&](DeflateCode::Symbol symbol, std::uint32_t index) {
    if (symbol.value < kEndOfBlock) [[likely]] {
      return symbol.value << 8 | kLiteral | symbol.bits;
    }
    if (symbol.value > kEndOfBlock && symbol.value <= kLastLengthSymbol)
      lengths[length_count++] = {symbol, index};
    return 0U;
  });
  for (std::size_t i = 0; i < matches.size(); ++i) matches[i] = literals[i] == 0 ? kIrregular : 0;
  std::size_t match_entries = 0;
  for (const auto& [symbol, first] : std::span(lengths).first(length_count)) {
    const auto [least, extra_bits] = range_of_length(symbol.value);
    const std::uint32_t bits = symbol.bits + extra_bits;
    match_entries += matches.size() >> symbol.bits;
    for (std::uint32_t index = first; bits <= kSymbolBits && index < matches.size();
         index += 1U << symbol.bits) {
      const std::uint32_t length = least + (index & ((1U << bits) - 1)) / (1U << symbol.bits);
      if (length <= kLongestQuickMatch)
        matches[index] = static_cast<std::int16_t>(0x8000 | length << 8 | bits);
    }
  }
  share_of_matches = static_cast<float>(match_entries) / static_cast<float>(matches.size());
  if (out == out_begin && share_of_matches > kLargestShareOfMatches) return false;
  // A distance of 0 fails the test for overlap.
  distance_code_.tabulate(distances, 0, [](DeflateCode::Symbol symbol, std::uint32_t) {
    const auto [least, extra_bits] = range_of_distance(symbol.value);
    return symbol.value < kDistanceSymbols ? least << 16 | symbol.bits << 8 | (symbol.bits + extra_bits) : 0;
  });
  return true;
}

void DeflateLane::step_checked() {
  // A stream that takes many of these steps is better left to a decoder that is made for it.
  constexpr std::size_t kFreeSteps = 256;
  constexpr std::size_t kBytesForStep = 24;
  const std::uint32_t symbol = take(symbol_code_);
  if (symbol == kEndOfBlock) return open_block();
  const bool is_literal = symbol < kEndOfBlock && out != out_end;
  if (is_literal) *out++ = symbol;
  const bool is_sound =
      is_literal || (symbol > kEndOfBlock && symbol <= kLastLengthSymbol && copy_match(symbol));
  if (!is_sound || bit > bit_end || ++checked_steps_ > kFreeSteps + (out - out_begin) / kBytesForStep)
    state = State::kGivenUp;
}

bool DeflateLane::copy_match(std::uint32_t symbol) {
  const auto take_from = [&](Range range) -> std::ptrdiff_t { return range.least + take(range.extra_bits); };
  const std::ptrdiff_t length = take_from(range_of_length(symbol));
  const std::uint32_t distance_symbol = take(distance_code_);
  if (distance_symbol >= kDistanceSymbols) return false;
  const std::ptrdiff_t distance = take_from(range_of_distance(distance_symbol));
  if (distance > out - out_begin || length > out_end - out) return false;
  // What overlaps repeats, so each copy can be as long as all before it.
  const std::uint8_t* source = out - distance;
  for (const std::uint8_t* end = out + length; out < end;)
    out = std::copy_n(source, std::min(out - source, end - out), out);
  return true;
}

}  // namespace jaldi
