#include "operators/formats/codecs/zstd_loops.h"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/formats/codecs/zstd_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jaldi::zstd_frame::HWY_NAMESPACE {
namespace {

using namespace wide_moves;
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kLiteralsPerLoad = BackwardBits::kWindow / HuffmanTable::kBits;

HWY_INLINE std::uint64_t decode_literal(const HuffmanTable& table, std::uint64_t bits, std::uint8_t* out) {
  const std::uint32_t entry = table.entries[bits >> (64 - HuffmanTable::kBits)];
  *out = entry >> 8;
  bits <<= entry % 64;
  asm volatile("" : "+r"(bits));  // Else the compiler reorders the streams until it runs out of registers.
  return bits;
}

/// Each stream has the bits for that many loads. It is apart from the rest so that it keeps all in registers.
template <std::size_t... kStream>
HWY_NOINLINE void decode_loads(const HuffmanTable& table, BackwardBits* streams, std::size_t loads,
                               std::uint8_t* out, std::size_t stride) {
  for (const std::uint8_t* end = out + loads * kLiteralsPerLoad; out != end; out += kLiteralsPerLoad) {
    // The lowest bit moves up with the others, and so counts them.
    std::uint64_t bits[] = {(streams[kStream].peek() | 1)...};
#pragma GCC unroll 5
    for (std::size_t i = 0; i < kLiteralsPerLoad; ++i)
      ((bits[kStream] = decode_literal(table, bits[kStream], out + kStream * stride + i)), ...);
    (streams[kStream].drop(__builtin_ctzll(bits[kStream])), ...);
  }
}

/// The streams take turns. Each fills `stride` bytes, but the last one only the rest.
template <std::size_t... kStream>
bool decode_streams(const HuffmanTable& table, const Input* inputs, std::size_t stride,
                    std::span<std::uint8_t> out, std::index_sequence<kStream...> /*streams*/) {
  constexpr std::size_t kLast = sizeof...(kStream) - 1;
  if (!(BackwardBits::are_marked(inputs[kStream]) && ...) || kLast * stride > out.size()) return false;
  const std::size_t shortest = out.size() - kLast * stride;
  BackwardBits streams[] = {BackwardBits(inputs[kStream])...};
  std::size_t done = 0;
  while (std::size_t loads =
             std::min({(shortest - done) / kLiteralsPerLoad,
                       static_cast<std::size_t>(streams[kStream].left()) / BackwardBits::kWindow...})) {
    decode_loads<kStream...>(table, streams, loads, out.data() + done, stride);
    done += loads * kLiteralsPerLoad;
  }
  const auto finish = [&](BackwardBits stream, std::uint8_t* first, std::size_t size) HWY_ATTR {
    for (std::size_t i = done; i < size; ++i) {
      if (stream.left() <= 0) return false;
      stream.drop(__builtin_ctzll(decode_literal(table, stream.peek() | 1, first + i)));
    }
    return stream.left() == 0;
  };
  return (finish(streams[kStream], out.data() + kStream * stride, kStream == kLast ? shortest : stride) &&
          ...);
}

struct Sequence {
  std::size_t literals;
  std::size_t offset;
  std::size_t match;
};

struct States {
  std::size_t literals;
  std::size_t offset;
  std::size_t match;
};

/// Takes the lowest `count` bits.
HWY_INLINE std::uint32_t take_field(std::uint64_t& fields, std::uint32_t count) {
#if HWY_TARGET == HWY_AVX2
  return _bzhi_u32(std::exchange(fields, fields >> count), count);  // The compiler does not find this.
#else
  return std::exchange(fields, fields >> count) & ((1ULL << count) - 1);
#endif
}

/// From all of a sequence's bits. They come last first, so that the states, which the next sequence waits
/// for, are there soonest.
HWY_INLINE Sequence decode_fields(const SequenceTables& tables, std::uint64_t fields, States& states) {
  const States now = states;
  states.offset = tables.next[now.offset] + take_field(fields, tables.state_bits[now.offset]);
  states.match = tables.next[now.match] + take_field(fields, tables.state_bits[now.match]);
  states.literals = tables.next[now.literals] + take_field(fields, tables.state_bits[now.literals]);
  // Else the compiler puts these off until after the copies, and spills what they are made of.
  asm volatile("" : "+r"(states.offset), "+r"(states.match), "+r"(states.literals));
  Sequence sequence;
  sequence.literals = tables.base[now.literals] + take_field(fields, tables.extra_bits[now.literals]);
  sequence.match = tables.base[now.match] + take_field(fields, tables.extra_bits[now.match]);
  sequence.offset = tables.base[now.offset] + take_field(fields, tables.extra_bits[now.offset]);
  return sequence;
}

/// For a sequence of more bits than one load gives, and for the last, which has no states.
HWY_INLINE Sequence decode_field_by_field(const SequenceTables& tables, BackwardBits& bits, States& states,
                                          bool is_last) {
  Sequence sequence;
  sequence.offset = tables.base[states.offset] + bits.take(tables.extra_bits[states.offset]);
  sequence.match = tables.base[states.match] + bits.take(tables.extra_bits[states.match]);
  sequence.literals = tables.base[states.literals] + bits.take(tables.extra_bits[states.literals]);
  if (is_last) return sequence;
  states.literals = tables.next[states.literals] + bits.take(tables.state_bits[states.literals]);
  states.match = tables.next[states.match] + bits.take(tables.state_bits[states.match]);
  states.offset = tables.next[states.offset] + bits.take(tables.state_bits[states.offset]);
  return sequence;
}

/// Turns a sequence's offset value into its offset, which becomes the `first` of the three recent ones.
/// Columns of numbers reuse those in no order that a branch could foresee.
HWY_INLINE void choose_offset(const Sequence& sequence, std::size_t& first, std::size_t& second,
                              std::size_t& third) {
  // 2 names the first, 3 and 4 the second, 5 and 6 the third, and 7 one less than the first.
  const std::size_t choice = 2 * sequence.offset + (sequence.literals == 0);
  std::size_t offset = sequence.offset - 3;
#ifdef __x86_64__
  asm("cmp $7, %[choice]; cmove %[less], %[offset]; cmovb %[third], %[offset];"
      "cmp $5, %[choice]; cmovb %[second], %[offset]; cmovae %[second], %[third];"
      "cmp $3, %[choice]; cmovb %[first], %[offset]; cmovae %[first], %[second]"
      : [offset] "+&r"(offset), [second] "+&r"(second), [third] "+&r"(third)
      : [choice] "r"(choice), [first] "r"(first), [less] "r"(first - 1)
      : "cc");
#else
  offset = choice < 3 ? first : choice < 5 ? second : choice < 7 ? third : choice == 7 ? first - 1 : offset;
  third = choice < 5 ? third : second;
  second = choice < 3 ? second : first;
#endif
  first = offset;
}

constexpr std::size_t kShortMatch = 2 * kMoveWidth;

/// Any sequence whose literals exist.
HWY_INLINE bool copy_checked(const Sequence& sequence, const std::uint8_t* literals, std::uint8_t* out,
                             const FrameOutput& output) {
  const std::size_t room = output.end - out, size = sequence.literals + sequence.match;
  if (size > room || sequence.offset - 1 >= out - output.begin + sequence.literals) return false;
  std::uint8_t* match = out + sequence.literals;
  if (size + kMoveWidth > room) {
    std::copy_n(literals, sequence.literals, out);
    for (std::size_t i = 0; i < sequence.match; ++i) match[i] = (match - sequence.offset)[i];
  } else {
    for (std::size_t i = 0; i <= sequence.literals; i += kMoveWidth) move_bytes(out + i, literals + i);
    repeat_pattern(match, sequence.offset, sequence.match);
  }
  return true;
}

/// Where a block's sequences have got to.
struct Progress {
  BackwardBits bits;
  States states;
  std::size_t left;
  Input literals;
  FrameOutput output;
};

/// Carries out sequences up to the last, or to one of too many bits. It is apart from the rest so that what
/// it changes stays in registers.
HWY_NOINLINE bool run_usual_sequences(const SequenceTables& tables, Progress& progress) {
  BackwardBits bits = progress.bits;
  States states = progress.states;
  auto [offset, second, third] = progress.output.recent_offsets;
  const std::uint8_t* literal = progress.literals.data();
  const std::uint8_t* const literals_end = literal + progress.literals.size();
  std::uint8_t* out = progress.output.next;
  const auto last_roomy = reinterpret_cast<std::uintptr_t>(progress.output.end) - kMoveWidth - kShortMatch;
  const std::uint8_t* const begin = progress.output.begin;
  std::size_t left = progress.left;
  for (; left > 1 && bits.left() >= 0; --left) {
    const std::uint8_t all_bits =
        tables.all_bits[states.literals] + tables.all_bits[states.offset] + tables.all_bits[states.match];
    if (HWY_UNLIKELY(all_bits > BackwardBits::kWindow)) break;
    Sequence sequence = decode_fields(tables, bits.take_unmasked(all_bits), states);
    choose_offset(sequence, offset, second, third);
    sequence.offset = offset;

    if (HWY_UNLIKELY(literal + sequence.literals > literals_end)) return false;
    std::uint8_t* match = out + sequence.literals;
    if (HWY_LIKELY(sequence.literals <= kMoveWidth) && HWY_LIKELY(offset >= sequence.match) &&
        HWY_LIKELY(sequence.match <= kShortMatch) &&
        HWY_LIKELY(reinterpret_cast<std::uintptr_t>(out) <= last_roomy) &&
        HWY_LIKELY(offset <= static_cast<std::size_t>(match - begin))) {
      constexpr hn::CappedTag<std::uint8_t, kShortMatch> kBytes;
      move_bytes(out, literal);
      for (std::size_t i = 0; i < kShortMatch; i += hn::Lanes(kBytes))
        hn::StoreU(hn::LoadU(kBytes, match - offset + i), kBytes, match + i);
    } else if (!copy_checked(sequence, literal, out, progress.output)) {
      return false;
    }
    literal += sequence.literals;
    out = match + sequence.match;
  }
  progress.left = left;
  progress.bits = bits;
  progress.states = states;
  progress.literals = {literal, literals_end};
  progress.output.next = out;
  progress.output.recent_offsets = {offset, second, third};
  return bits.left() >= 0;
}

bool run_any_sequence(const SequenceTables& tables, Progress& progress) {
  Sequence sequence = decode_field_by_field(tables, progress.bits, progress.states, --progress.left == 0);
  auto& [first, second, third] = progress.output.recent_offsets;
  choose_offset(sequence, first, second, third);
  sequence.offset = first;
  if (sequence.literals > progress.literals.size() ||
      !copy_checked(sequence, progress.literals.data(), progress.output.next, progress.output))
    return false;
  progress.literals = progress.literals.subspan(sequence.literals);
  progress.output.next += sequence.literals + sequence.match;
  return true;
}

}  // namespace

bool decode_literals(const HuffmanTable& table, Input input, bool has_four_streams,
                     std::span<std::uint8_t> out) {
  if (!has_four_streams) return decode_streams(table, &input, out.size(), out, std::make_index_sequence<1>());
  constexpr std::size_t kSizesBytes = 3 * sizeof(std::uint16_t);
  if (input.size() < kSizesBytes) return false;
  std::array<Input, 4> streams;
  streams[3] = input.subspan(kSizesBytes);
  for (std::size_t i = 0; i < 3; ++i) {
    const std::size_t size = load<std::uint16_t>(&input[2 * i]);
    if (size > streams[3].size()) return false;
    streams[i] = std::exchange(streams[3], streams[3].subspan(size)).first(size);
  }
  return decode_streams(table, streams.data(), (out.size() + 3) / 4, out, std::make_index_sequence<4>());
}

bool run_sequences(const SequenceTables& tables, Input input, std::size_t count, Input& literals,
                   FrameOutput& output) {
  if (!BackwardBits::are_marked(input)) return false;
  BackwardBits bits(input);
  const auto first_state = [&](SequenceTables::Part part) HWY_ATTR -> std::size_t {
    return part * SequenceTables::kStatesOfPart + bits.take(tables.first_state_bits[part]);
  };
  const States states{first_state(SequenceTables::kLiteralLength), first_state(SequenceTables::kOffset),
                      first_state(SequenceTables::kMatchLength)};
  Progress progress{bits, states, count, literals, output};
  while (progress.left > 0) {
    if (!run_usual_sequences(tables, progress) || !run_any_sequence(tables, progress)) return false;
  }
  literals = progress.literals;
  output = progress.output;
  return progress.bits.left() == 0;
}

}  // namespace jaldi::zstd_frame::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi::zstd_frame {

HWY_EXPORT(decode_literals);
HWY_EXPORT(run_sequences);

bool decode_literals(const HuffmanTable& table, Input input, bool has_four_streams,
                     std::span<std::uint8_t> out) {
  return HWY_DYNAMIC_DISPATCH(decode_literals)(table, input, has_four_streams, out);
}

bool run_sequences(const SequenceTables& tables, Input input, std::size_t count, Input& literals,
                   FrameOutput& output) {
  return HWY_DYNAMIC_DISPATCH(run_sequences)(tables, input, count, literals, output);
}

}  // namespace jaldi::zstd_frame
#endif
