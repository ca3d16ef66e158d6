#include "operators/formats/codecs/zstd_tables.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace jaldi::zstd_frame {
namespace {

/// How many of 2 ^ `bits` states each symbol has. -1 stands for one that is rarer than that says.
struct Shares {
  std::uint32_t bits = 0;
  std::size_t symbols = 0;
  std::array<std::int16_t, 64> counts{};
};

bool read_shares(Input& input, std::uint32_t most_bits, std::size_t most_symbols, Shares& shares) {
  std::size_t place = 0;
  const auto peek = [&] {
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < 3 && place / 8 + i < input.size(); ++i) bits |= input[place / 8 + i] << 8 * i;
    return bits >> place % 8;
  };
  shares.bits = peek() % 16 + 5;
  place += 4;
  if (shares.bits > most_bits) return false;
  for (std::uint32_t left = 1 << shares.bits; left > 0;) {
    if (shares.symbols >= most_symbols) return false;
    // A count is at most what is left, and the spare values of its width make the lowest a bit shorter.
    const std::uint32_t width = std::bit_width(left + 1), half = 1 << (width - 1),
                        spare = 2 * half - (left + 2);
    std::uint32_t value = peek() % (2 * half);
    const bool is_short = value % half < spare;
    value = is_short ? value % half : value >= half ? value - spare : value;
    place += width - is_short;
    shares.counts[shares.symbols++] = static_cast<std::int16_t>(value - 1);
    left -= value == 0 ? 1 : value - 1;
    for (std::uint32_t zeros = 3; value == 1 && zeros == 3; place += 2) shares.symbols += zeros = peek() % 4;
  }
  if (place > 8 * input.size()) return false;
  input = input.subspan((place + 7) / 8);
  return true;
}

/// Calls `on_state(state, symbol, next, state_bits)` for each.
template <typename OnState>
void lay_out_states(const Shares& shares, OnState on_state) {
  const std::uint32_t states = 1 << shares.bits, step = states / 2 + states / 8 + 3;
  std::array<std::uint8_t, SequenceTables::kStatesOfPart> symbols;
  std::array<std::uint32_t, 64> ranks;
  std::uint32_t common_states = states;
  for (std::size_t symbol = 0; symbol < shares.symbols; ++symbol) {
    ranks[symbol] = std::abs(shares.counts[symbol]);
    if (shares.counts[symbol] < 0) symbols[--common_states] = symbol;
  }
  for (std::uint32_t symbol = 0, state = 0; symbol < shares.symbols; ++symbol) {
    for (int left = shares.counts[symbol]; left > 0; --left) {
      symbols[state] = symbol;
      do state = (state + step) & (states - 1);
      while (state >= common_states);
    }
  }
  for (std::uint32_t state = 0; state < states; ++state) {
    const std::uint32_t rank = ranks[symbols[state]]++, bits = shares.bits + 1 - std::bit_width(rank);
    on_state(state, symbols[state], (rank << bits) - states, bits);
  }
}

/// What the symbols of one part of a sequence stand for.
struct Alphabet {
  std::size_t symbols;
  std::uint32_t most_bits;
  Shares predefined;
  std::array<std::uint8_t, 64> extra_bits{};
  std::array<std::uint32_t, 64> bases{};
};

/// The last symbols have `extra_bits`, and each begins where the one before it ends.
constexpr Alphabet with_values(Alphabet alphabet, std::uint32_t base,
                               std::initializer_list<std::uint8_t> extra_bits) {
  std::ranges::copy(extra_bits, alphabet.extra_bits.begin() + (alphabet.symbols - extra_bits.size()));
  for (std::size_t symbol = 0; symbol < alphabet.symbols; base += 1U << alphabet.extra_bits[symbol++])
    alphabet.bases[symbol] = base;
  return alphabet;
}

constexpr std::array kAlphabets{
    with_values({36, 9, {6, 36, {4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1,  1,  2,  2,
                                 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1}}},
                0, {1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}),
    with_values({32, 8, {5, 29, {1, 1, 1, 1, 1, 1, 2, 2, 2, 1,  1,  1,  1,  1, 1,
                                 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1}}},
                1, {1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                    17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31}),
    with_values({53, 9, {6, 53, {1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1,  1,  1,  1,  1,  1,  1, 1,
                                 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  1,  1,  1,  1,  1,  1, 1,
                                 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1}}},
                3, {1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}),
};

/// Those of all literals but the last. A weight w takes 2 ^ (w - 1) entries of the smallest table.
struct Weights {
  std::array<std::uint8_t, 256> of;
  std::size_t count = 0;
};

bool read_coded_weights(Input input, Weights& weights) {
  constexpr std::uint32_t kMostBits = 6;
  Shares shares;
  if (!read_shares(input, kMostBits, HuffmanTable::kBits + 1, shares) || !BackwardBits::are_marked(input))
    return false;
  std::array<std::array<std::uint8_t, 3>, 1 << kMostBits> table;
  lay_out_states(shares, [&](std::uint32_t state, std::uint8_t weight, std::uint8_t next, std::uint8_t bits) {
    table[state] = {weight, next, bits};
  });
  // Two states take turns, until one of them wants more bits than there are.
  BackwardBits bits(input);
  std::uint64_t state = bits.take(shares.bits), other = bits.take(shares.bits);
  if (bits.left() < 0) return false;
  while (weights.count + 2 < weights.of.size()) {
    const auto [weight, next, state_bits] = table[state];
    weights.of[weights.count++] = weight;
    state = std::exchange(other, next + bits.take(state_bits));
    if (bits.left() >= 0) continue;
    weights.of[weights.count++] = table[state][0];
    return true;
  }
  return false;
}

bool read_weights(Input& input, Weights& weights) {
  if (input.empty()) return false;
  const std::size_t header = input[0], size = header < 128 ? header : (header - 126) / 2;
  if (size >= input.size()) return false;
  const Input bytes = std::exchange(input, input.subspan(1 + size)).subspan(1, size);
  if (header < 128) return read_coded_weights(bytes, weights);
  for (std::size_t& i = weights.count; i < header - 127; ++i)
    weights.of[i] = i % 2 == 0 ? bytes[i / 2] / 16 : bytes[i / 2] % 16;
  return true;
}

}  // namespace

bool HuffmanTable::read(Input& input) {
  Weights weights;
  if (!read_weights(input, weights)) return false;
  std::array<std::uint32_t, 16> spans{};
  std::uint32_t total = 0;
  for (const std::uint8_t weight : std::span(weights.of).first(weights.count)) {
    spans[weight] += (1U << weight) / 2;
    total += (1U << weight) / 2;
  }
  const std::uint32_t longest = std::bit_width(total), rest = (1U << longest) - total;
  if (total == 0 || longest > kBits || !std::has_single_bit(rest)) return false;
  spans[weights.of[weights.count++] = std::bit_width(rest)] += rest;

  // The lightest come first.
  std::array<std::uint16_t*, 16> next{};
  next[1] = entries.data();
  for (std::uint32_t weight = 1; weight < longest; ++weight)
    next[weight + 1] = next[weight] + (spans[weight] << (kBits - longest));
  for (std::size_t literal = 0; literal < weights.count; ++literal) {
    const std::uint32_t weight = weights.of[literal], bits = longest + 1 - weight;
    if (weight == 0) continue;
    next[weight] = std::fill_n(next[weight], 1 << (kBits - bits), literal << 8 | bits);
  }
  return true;
}

bool SequenceTables::read(Part part, std::uint32_t mode, Input& input) {
  enum Mode { kPredefined, kOneSymbol, kDescribed, kRepeated };
  if (mode == kRepeated) return first_state_bits[part] != kNone;
  const Alphabet& alphabet = kAlphabets[part];
  Shares shares;
  if (mode == kPredefined) shares = alphabet.predefined;
  if (mode == kDescribed && !read_shares(input, alphabet.most_bits, alphabet.symbols, shares)) return false;
  if (mode == kOneSymbol) {
    if (input.empty() || input[0] >= alphabet.symbols) return false;
    shares.counts[input[0]] = 1;
    shares.symbols = input[0] + 1;
    input = input.subspan(1);
  }
  first_state_bits[part] = shares.bits;
  const std::size_t first = part * kStatesOfPart;
  lay_out_states(shares,
                 [&](std::size_t state, std::size_t symbol, std::uint32_t next_state, std::uint32_t bits) {
                   const std::uint32_t extra = alphabet.extra_bits[symbol];
                   state += first;
                   base[state] = alphabet.bases[symbol];
                   next[state] = first + next_state;
                   extra_bits[state] = extra;
                   state_bits[state] = bits;
                   all_bits[state] = extra + bits;
                 });
  return true;
}

}  // namespace jaldi::zstd_frame
