#include "operators/expression/plain_kernels.h"

#include "runtime/types/native.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/expression/plain_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "operators/expression/text_lanes.h"

// Each 64-bit lane reads one text, eight bytes at a time.

HWY_BEFORE_NAMESPACE();
namespace jaldi::HWY_NAMESPACE {
namespace {

constexpr hn::Repartition<std::uint8_t, WordTag> kBytes;
constexpr hn::Repartition<std::uint32_t, WordTag> kHalves;
constexpr hn::Rebind<double, WordTag> kDoubles;
constexpr std::uint64_t kZeros = word_of("00000000");

struct Texts {
  Words first, second, third, fourth;
  Words sizes;
};

struct Parsed {
  Words values;
  Flags is_plain;
};

HWY_INLINE Flags is_zero(Words words) { return hn::Eq(words, all(0)); }
HWY_INLINE Flags has_bits(Words words, std::uint64_t bits) { return hn::TestBit(words, all(bits)); }
HWY_INLINE auto bytes_of(Words words) { return hn::BitCast(kBytes, words); }

/// Of numbers below 2^32.
HWY_INLINE Words times(Words words, std::uint32_t factor) {
  return hn::MulEven(hn::BitCast(kHalves, words), hn::Set(kHalves, factor));
}

/// Zero if no byte is above the same byte of `limits`.
HWY_INLINE Words excess_over(Words words, std::uint64_t limits) {
  return hn::BitCast(kWords, hn::SaturatedSub(bytes_of(words), bytes_of(all(limits))));
}

/// Each half of a lane becomes a number: its bytes times those of `byte_weights`, summed in pairs, and these
/// times the 16-bit `pair_weights`.
HWY_INLINE Words weigh(Words digits, std::uint64_t byte_weights, std::uint64_t pair_weights) {
  constexpr hn::Repartition<std::int8_t, WordTag> kWeights;
  constexpr hn::Repartition<std::int16_t, WordTag> kPairs;
  const auto pairs =
      hn::SatWidenMulPairwiseAdd(kPairs, bytes_of(digits), hn::BitCast(kWeights, all(byte_weights)));
  return hn::BitCast(kWords, hn::WidenMulPairwiseAdd(hn::RebindToSigned<decltype(kHalves)>(), pairs,
                                                     hn::BitCast(kPairs, all(pair_weights))));
}

HWY_INLINE Words low_half(Words words) { return words & all(UINT32_MAX); }
HWY_INLINE Words high_half(Words words) { return hn::ShiftRight<32>(words); }
HWY_INLINE Words join_fours(Words digits) { return weigh(digits, 0x010A010A010A010A, 0x0001006400010064); }
HWY_INLINE Words join_digits(Words digits) {
  const Words fours = join_fours(digits);
  return times(fours, 10'000) + high_half(fours);
}

/// Exponents are below 32.
template <typename Tag>
HWY_INLINE auto times_power_of_ten(Tag tag, hn::Vec<Tag> numbers, Words exponents) {
  HWY_UNROLL(5)
  for (unsigned bit = 1; bit < 32; bit *= 2) {
    const Flags is_set = has_bits(exponents, bit);
    if (bit > 2 && hn::AllFalse(kWords, is_set)) continue;
    const auto factor = hn::Set(tag, static_cast<hn::TFromD<Tag>>(kPowersOfTen[bit]));
    numbers = hn::IfThenElse(hn::RebindMask(tag, is_set), numbers * factor, numbers);
  }
  return numbers;
}

/// Numbers without their signs and points, of under 2^63.
class Numbers {
 public:
  HWY_INLINE Numbers(const Texts& texts, const PlainSpelling& spelling) {
    Words first = texts.first ^ all(kZeros);
    if (!spelling.has_leading_zeros) {
      const Flags is_padded =
          hn::And(is_zero(excess_over(first, ~0xFFFFULL | 0x0900)), above(texts.sizes, 1));
      faults_ = hn::VecFromMask(kWords, is_padded);
    }
    is_negative = hn::Eq(first & all(0xFF), all('-' ^ '0'));
    first = hn::IfThenElse(is_negative, first & all(~0xFFULL), first);
    // The first word takes the odd bytes, so that the others are full.
    const Words shift = hn::ShiftLeft<3>(all(0) - texts.sizes) & all(63);
    const auto between = [&](Words before, Words after) {
      return (after << shift) | (hn::ShiftRight<1>(before) >> (all(63) - shift));
    };
    const auto point = hn::Set(kBytes, static_cast<std::uint8_t>(spelling.point ^ '0'));
    digits = join_digits(without_point(first << shift, point));
    if (const Flags has_second = above(texts.sizes, 8); !hn::AllFalse(kWords, has_second)) {
      const Words second = texts.second ^ all(kZeros);
      append(between(first, second), has_second, point);
      if (const Flags has_third = above(texts.sizes, 16); !hn::AllFalse(kWords, has_third))
        append_third(between(second, texts.third ^ all(kZeros)), has_third, texts.sizes, point);
    }
    const Words digit_count =
        texts.sizes + hn::VecFromMask(kWords, is_negative) + hn::VecFromMask(kWords, has_point);
    is_plain = hn::And(is_zero(faults_), above(digit_count, 0));
    if (spelling.point == 0) is_plain = hn::AndNot(has_point, is_plain);
    whole_digits = digit_count - places;
  }

  [[nodiscard]] HWY_INLINE Words with_sign(Words magnitudes) const {
    return hn::IfThenElse(is_negative, all(0) - magnitudes, magnitudes);
  }

  Words digits;
  Words whole_digits;
  Words places = all(0);
  Flags is_negative;
  Flags has_point = hn::MaskFalse(kWords);
  Flags is_plain;

 private:
  /// The digits before a point move up into its place.
  HWY_INLINE Words without_point(Words word, auto point) {
    const Words points = hn::BitCast(kWords, hn::VecFromMask(kBytes, hn::Eq(bytes_of(word), point)));
    const Words lowest = hn::IfThenZeroElse(has_point, points & (all(0) - points));
    const Words after = all(0) - hn::ShiftLeft<8>(lowest);
    found_point_ = hn::Not(is_zero(lowest));
    word = hn::IfThenElse(found_point_, (word & after) | hn::ShiftLeft<8>(word & (lowest - all(1))), word);
    places += hn::SumsOf8(bytes_of(after & all(0x0101010101010101)));
    has_point = hn::Or(has_point, found_point_);
    faults_ |= excess_over(word, 0x0909090909090909);
    return word;
  }

  HWY_INLINE void append(Words word, Flags is_there, auto point) {
    places += hn::IfThenElseZero(hn::And(has_point, is_there), all(8));
    const Words more = join_digits(without_point(hn::IfThenElseZero(is_there, word), point));
    const Words factor = hn::IfThenElse(found_point_, all(10'000'000), all(100'000'000));
    digits = hn::IfThenElse(is_there, digits * factor + more, digits);
  }

  HWY_INLINE void append_third(Words word, Flags is_there, Words sizes, auto point) {
    const Flags is_too_long = hn::Or(above(digits, INT64_MAX / 100'000'000 - 1), above(sizes, 24));
    faults_ |= hn::VecFromMask(kWords, hn::And(is_there, is_too_long));
    append(word, is_there, point);
  }

  Words faults_ = all(0);
  Flags found_point_;
};

HWY_INLINE Parsed read_integers(const Numbers& numbers, std::uint64_t largest) {
  return {numbers.with_sign(numbers.digits),
          hn::AndNot(hn::Or(numbers.has_point, above(numbers.digits, largest)), numbers.is_plain)};
}

/// `largest` has at most 18 digits.
HWY_INLINE Parsed read_decimals(const Numbers& numbers, int scale, std::int64_t largest) {
  const Words unscaled = times_power_of_ten(kWords, numbers.digits, all(scale) - numbers.places);
  const Flags is_too_long =
      hn::Or(above(numbers.places, scale), above(numbers.whole_digits, Type::kMaxInt64Precision - scale));
  return {numbers.with_sign(unscaled),
          hn::AndNot(hn::Or(is_too_long, above(unscaled, largest)), numbers.is_plain)};
}

/// A quotient of exact doubles is rounded correctly. Digits that no double holds leave a remainder, which
/// settles the last bit unless the number is all but halfway between two doubles.
HWY_INLINE Parsed read_doubles(const Numbers& numbers) {
  constexpr int kMostExactPlaces = 22;
  const auto digits = hn::BitCast(kSigned, numbers.digits);
  const auto rounded = hn::ConvertTo(kDoubles, digits);
  const auto divisor = times_power_of_ten(kDoubles, hn::Set(kDoubles, 1), numbers.places);
  auto quotient = rounded / divisor;
  Flags is_doubtful = above(numbers.digits, std::int64_t{1} << 53);
  if (HWY_NATIVE_FMA && !hn::AllFalse(kWords, is_doubtful)) {
    const auto lost = hn::ConvertTo(kDoubles, digits - hn::ConvertTo(kSigned, rounded));
    const auto correction = (hn::NegMulAdd(quotient, divisor, rounded) + lost) / divisor;
    const auto other = quotient + correction * hn::Set(kDoubles, 1 - 0x1p-40);
    quotient += correction * hn::Set(kDoubles, 1 + 0x1p-40);
    is_doubtful = hn::RebindMask(kWords, hn::Ne(quotient, other));
  }
  return {hn::BitCast(kWords, quotient) | hn::IfThenElseZero(numbers.is_negative, all(1ULL << 63)),
          hn::AndNot(hn::Or(is_doubtful, above(numbers.places, kMostExactPlaces)), numbers.is_plain)};
}

/// Rounding twice does harm only if the double is halfway between two floats.
HWY_INLINE Parsed read_floats(const Numbers& numbers) {
  const auto [doubles, is_plain] = read_doubles(numbers);
  return {doubles, hn::AndNot(hn::Eq(doubles & all((1 << 29) - 1), all(1 << 28)), is_plain)};
}

HWY_INLINE Parsed read_booleans(const Texts& texts) {
  const Words lower = texts.first | all(word_of("        "));
  const Flags is_true = WordTest("true")(lower, texts.sizes);
  return {hn::IfThenElseZero(is_true, all(1)), hn::Or(is_true, WordTest("false")(lower, texts.sizes))};
}

/// Days since 1970 of the first ten bytes, but for the 29th of February and the year 0.
HWY_INLINE Parsed read_days(const Texts& texts) {
  constexpr std::uint64_t kDaysOver28 = 0x3BBEECC;    // Two bits for each month.
  constexpr std::uint64_t kDaysBefore1970 = 719'468;  // From the 1st of March of the year 0.
  const Words head = texts.first ^ all(word_of("0000-00-"));
  const Words tail = (texts.second ^ all(kZeros)) & all(0xFFFF);
  const Words year_and_month = weigh(head, 0x00010A00010A010A, 0x0001000100010064);
  const Words year = low_half(year_and_month), month = high_half(year_and_month);
  const Words day = weigh(tail, 0x010A, 1);
  const Words length = all(28) + ((all(kDaysOver28) >> ((month + month) & all(63))) & all(3));
  const Words faults = excess_over(head, 0x0009090009090909) | excess_over(tail, 0x0909);
  const Flags is_absent = hn::Or(hn::Or(is_zero(year), is_zero(month)), is_zero(day));
  const Flags is_too_late = hn::Or(above(month, 12), above(day - length, 0));

  // Years begin in March, so that leap days come last.
  const Flags is_late = above(month, 2);
  const Words years = year - hn::IfThenZeroElse(is_late, all(1));
  const Words months = month + hn::IfThenZeroElse(is_late, all(12));
  const Words centuries = hn::ShiftRight<19>(times(years, 5243));
  const Words days = hn::ShiftRight<2>(times(years, 1461)) - centuries + hn::ShiftRight<2>(centuries) +
                     hn::ShiftRight<5>(times(months, 979) - all(2919)) + day - all(1 + kDaysBefore1970);
  return {days, hn::AndNot(hn::Or(is_absent, is_too_late), is_zero(faults))};
}

HWY_INLINE Parsed read_dates(const Texts& texts) {
  const auto [days, is_plain] = read_days(texts);
  return {days, hn::And(is_plain, hn::Eq(texts.sizes, all(10)))};
}

/// Those whose nanoseconds fit 64 bits.
HWY_INLINE Parsed read_timestamps(const Texts& texts) {
  constexpr std::int64_t kMostDays = INT64_MAX / kNanosPerDay - 1;
  const auto [days, has_date] = read_days(texts);
  Words clock = texts.second ^ all(word_of("00 00:00"));
  clock =
      hn::IfThenElse(hn::Eq(clock & all(0xFF0000), all(('T' ^ ' ') << 16)), clock & all(~0xFF0000ULL), clock);
  const Words seconds = first_bytes(texts.third ^ all(word_of(":00.0000")), texts.sizes - all(16));
  const Words last_places = first_bytes(texts.fourth ^ all(kZeros), texts.sizes - all(24));
  const Words faults = excess_over(clock, 0x0905000909000909) | excess_over(seconds, 0x0909090900090500) |
                       excess_over(last_places, 0x0909090909090909);
  const Words hour = weigh(hn::ShiftRight<24>(clock), 0x010A, 1);
  const Words minute = weigh(hn::ShiftRight<48>(clock), 0x010A, 1);
  const Words second_and_places = weigh(seconds, 0x010A010A00010A00, 0x0001006400010001);
  const Words second_of_day = times(hour, 3600) + times(minute, 60) + low_half(second_and_places);
  const Words nanos = times(second_of_day, kNanosPerSecond) + times(high_half(second_and_places), 100'000) +
                      join_digits(hn::ShiftLeft<24>(last_places));
  const Flags has_size =
      hn::Or(hn::Eq(texts.sizes, all(19)), hn::AndNot(above(texts.sizes, 29), above(texts.sizes, 20)));
  const Flags is_in_range =
      hn::AndNot(hn::Or(above(days, kMostDays), above(hour, 23)), above(days, -kMostDays));
  return {days * all(kNanosPerDay) + nanos,
          hn::And(hn::And(has_date, has_size), hn::And(is_in_range, is_zero(faults)))};
}

template <typename Read>
HWY_NOINLINE void read_all(const TextHeads& heads, std::size_t groups, std::string_view null_text,
                           PlainValues& out, const Read read) {
  const WordTest spells_null(null_text);
  for (std::size_t group = 0; group < groups; ++group) {
    std::uint64_t plain_rows = 0, null_rows = 0;
    for (std::size_t bit = 0; bit < 64; bit += hn::Lanes(kWords)) {
      const std::size_t row = 64 * group + bit;
      Texts texts{.sizes = hn::Load(kWords, &heads.sizes[row])};
      hn::LoadInterleaved4(kWords, &heads.words[row * TextHeads::kWords], texts.first, texts.second,
                           texts.third, texts.fourth);
      const Parsed parsed = read(texts);
      const Flags is_null = hn::Or(is_zero(texts.sizes), spells_null(texts.first, texts.sizes));
      const Flags is_plain = hn::AndNot(is_null, parsed.is_plain);
      hn::Store(hn::BitCast(kSigned, hn::IfThenElseZero(is_plain, parsed.values)), kSigned, &out.bits[row]);
      plain_rows |= hn::BitsFromMask(kWords, is_plain) << bit;
      null_rows |= hn::BitsFromMask(kWords, is_null) << bit;
    }
    out.is_plain[group] = plain_rows;
    out.is_null[group] = null_rows;
  }
}

void read_plain_values(const TextHeads& heads, std::size_t groups, const Type& type,
                       const PlainSpelling& given_spelling, PlainValues& out) {
  const PlainSpelling spelling = given_spelling;
  const auto read_by = [&](auto read) { read_all(heads, groups, spelling.null_text, out, read); };
  if (type.is_integer()) {
    const std::uint64_t largest = UINT64_MAX >> (65 - 8 * width_of(type.storage()));
    return read_by([=](const Texts& texts) HWY_ATTR { return read_integers({texts, spelling}, largest); });
  }
  switch (type.kind()) {
    case TypeKind::kDecimal: {
      const int scale = type.scale();
      const auto largest =
          static_cast<std::int64_t>(kPowersOfTen[std::min(type.precision(), Type::kMaxInt64Precision)] - 1);
      return read_by([=](const Texts& texts)
                         HWY_ATTR { return read_decimals({texts, spelling}, scale, largest); });
    }
    case TypeKind::kFloat:
      return read_by([=](const Texts& texts) HWY_ATTR { return read_floats({texts, spelling}); });
    case TypeKind::kDouble:
      return read_by([=](const Texts& texts) HWY_ATTR { return read_doubles({texts, spelling}); });
    case TypeKind::kBoolean: return read_by([](const Texts& texts) HWY_ATTR { return read_booleans(texts); });
    case TypeKind::kDate: return read_by([](const Texts& texts) HWY_ATTR { return read_dates(texts); });
    case TypeKind::kTimestamp:
    case TypeKind::kTimestampLocalTz:
      if (spelling.has_timestamps)
        return read_by([](const Texts& texts) HWY_ATTR { return read_timestamps(texts); });
      [[fallthrough]];
    default:
      return read_by([](const Texts& /*texts*/) HWY_ATTR { return Parsed{all(0), hn::MaskFalse(kWords)}; });
  }
}

}  // namespace
}  // namespace jaldi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi {

HWY_EXPORT(read_plain_values);

void read_plain_values(const TextHeads& heads, std::size_t groups, const Type& type,
                       const PlainSpelling& spelling, PlainValues& out) {
  HWY_DYNAMIC_DISPATCH(read_plain_values)(heads, groups, type, spelling, out);
}

}  // namespace jaldi
#endif
